"""From a backbone's name to a folder on this machine. Only a first use touches the network."""

import threading
from concurrent.futures import Future, wait
from os.path import expanduser
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, constants, hf_hub_download, try_to_load_from_cache
from tqdm import tqdm

from fstc_core.errors import FstcError
from fstc_core.progress import Progress, silent

# Other tools' users know these by their short names; the hub files them under an owner.
_OWNERS = {
    "roberta-base": "FacebookAI",
    "roberta-large": "FacebookAI",
    "xlm-roberta-base": "FacebookAI",
    "distilroberta-base": "distilbert",
    "distilbert-base-uncased": "distilbert",
    "bert-base-uncased": "google-bert",
    "bert-base-cased": "google-bert",
    "bert-base-multilingual-cased": "google-bert",
    "all-MiniLM-L6-v2": "sentence-transformers",
    "all-MiniLM-L12-v2": "sentence-transformers",
    "all-mpnet-base-v2": "sentence-transformers",
    "paraphrase-mpnet-base-v2": "sentence-transformers",
    "e5-small-v2": "intfloat",
}
POOLING_FILE = "1_Pooling/config.json"
_SMALL_FILES = (".json", ".txt", ".model")
# transformers reads the older format with `weights_only`, which runs no code.
_WEIGHT_FILES = (".safetensors", ".bin")
_TOKENIZER_FILES = ("tokenizer.json", "vocab.*", "*.model")
_SECONDS_BETWEEN_REPORTS = 0.2


def locate(name: str, progress: Progress = silent) -> Path:
    """The folder that holds the backbone, downloaded if this is its first use."""
    folder = Path(expanduser(name))
    if (folder / "config.json").is_file():
        return folder.resolve()
    if folder.is_absolute() or name.startswith("."):
        raise FstcError(f"{name!r} is not a model folder: it has no config.json. Check the path.")
    repository = f"{_OWNERS[name]}/{name}" if name in _OWNERS else name
    try:
        return _cached(repository) or _download(repository, progress)
    except Exception as error:
        # Failures come from the hub client, its HTTP library and the disk, with no common base.
        if not isinstance(error, OSError | ValueError) and "http" not in type(error).__module__:
            raise
        reason = str(error).strip().partition("\n")[0]
        raise FstcError(
            f"Could not get the model {name!r}: {reason} Check its name on huggingface.co and "
            "your connection (only the first use needs one), or give a model's folder."
        ) from error


def _cached(repository: str) -> Path | None:
    config = try_to_load_from_cache(repository, "config.json")
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    has_weights = any(file.suffix in _WEIGHT_FILES for file in folder.iterdir())
    has_tokenizer = any(any(folder.glob(pattern)) for pattern in _TOKENIZER_FILES)
    return folder if has_weights and has_tokenizer else None


def _download(repository: str, progress: Progress) -> Path:
    if constants.HF_HUB_OFFLINE:
        raise OSError("it has not been downloaded, and HF_HUB_OFFLINE is set.")
    sizes = {
        entry.path: entry.size
        for entry in HfApi().list_repo_tree(repository, recursive=True)
        if hasattr(entry, "size") and ("/" not in entry.path or entry.path == POOLING_FILE)
    }
    weights = [file for file in sizes if file.endswith(".safetensors")] or [
        file for file in sizes if file.startswith("pytorch_model")
    ]
    if not weights or "config.json" not in sizes:
        raise OSError("it holds no model that transformers can read.")
    # The configuration comes last: its presence is what marks the download as whole.
    small = [file for file in sizes if file.endswith(_SMALL_FILES)]
    files = sorted({*small, *weights}, key=lambda file: (file == "config.json", file))
    total = sum(sizes[file] for file in files)
    stage, finished = f"Downloading {repository} ({total / 1e6:,.0f} MB)", 0
    for file in files:
        progress(stage, finished, total)
        transfer = _Transfer(repository, file)
        while not wait([transfer.path], _SECONDS_BETWEEN_REPORTS).done:
            progress(stage, finished + min(transfer.received, sizes[file]), total)
        folder = Path(transfer.path.result()).parent
        finished += sizes[file]
    progress(stage, total, total)
    return folder


class _Transfer:
    """One file on its way. The hub client reports from threads that can neither draw nor cancel."""

    def __init__(self, repository: str, file: str) -> None:
        self.received, self.path = 0, Future[str]()
        threading.Thread(target=self._fetch, args=(repository, file), daemon=True).start()

    def _fetch(self, repository: str, file: str) -> None:
        transfer = self

        class Counter(tqdm):  # type: ignore[misc]
            """The client reports to something shaped like tqdm, and may make two of them."""

            def __init__(self, *args: Any, **kwargs: Any) -> None:
                super().__init__(disable=True)
                self.n = kwargs.get("initial", 0)

            def update(self, n: float = 1) -> None:
                self.n += n
                transfer.received = max(transfer.received, int(self.n))

        try:
            self.path.set_result(hf_hub_download(repository, file, tqdm_class=Counter))
        except Exception as error:
            self.path.set_exception(error)
