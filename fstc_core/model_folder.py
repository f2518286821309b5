"""A saved model: one folder of safetensors and JSON, with a format version."""

import json
import os
from pathlib import Path
from typing import Any

from fstc_core.errors import FstcError, listed

FORMAT = 1
MANIFEST, HEAD = "fstc_model.json", "head.safetensors"
BACKBONE, ENCODER, SECOND_ENCODER = "backbone", "encoder", "second_encoder"
_OWN_FILES = (MANIFEST, HEAD, BACKBONE, ENCODER, SECOND_ENCODER, ".DS_Store")


def check_destination(folder: Path) -> None:
    """Saving replaces the folder, so it must hold an earlier model and nothing else."""
    if not folder.exists():
        above = next(parent for parent in folder.resolve().parents if parent.exists())
        if not above.is_dir() or not os.access(above, os.W_OK):
            raise FstcError(f"No folder can be made in {above}. Choose another place.")
        return
    if not folder.is_dir():
        raise FstcError(
            f"{folder} is a file, and a model is saved as a folder. Choose another name."
        )
    own = _OWN_FILES if (folder / MANIFEST).is_file() else ()
    if others := sorted(path.name for path in folder.iterdir() if path.name not in own):
        raise FstcError(
            f"{folder} holds files that are not part of a model ({listed(others, 3)}), "
            "and saving there would delete them. Choose a new or empty folder."
        )


def write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    # A grid search hands over its settings as NumPy numbers.
    content = json.dumps(
        {"format": FORMAT, **manifest}, indent=1, default=lambda number: number.item()
    )
    (folder / MANIFEST).write_text(content, encoding="utf-8")


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        is_newer = manifest["format"] > FORMAT
    except (FileNotFoundError, NotADirectoryError) as error:
        raise FstcError(
            f"{folder} is not a model: it has no {MANIFEST}. Give the folder that `fstc fit` wrote."
        ) from error
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(folder, error) from error
    if is_newer:
        raise FstcError(f"{folder} was saved by a newer release of fstc. Upgrade fstc to use it.")
    return manifest


def damaged(folder: Path, cause: Exception) -> FstcError:
    return FstcError(
        f"The model in {folder} is damaged ({cause!r}). Copy it again, or train it again."
    )
