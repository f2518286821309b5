"""Which method does a fit, and who teaches whom. Importing this imports torch."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fstc_core import model_folder
from fstc_core.amlda.model import AmldaModel
from fstc_core.amlda.training import fit_amlda
from fstc_core.cpcl.model import CpclModel
from fstc_core.cpcl.prototypes import Joiner
from fstc_core.cpcl.training import fit_cpcl
from fstc_core.errors import FstcError
from fstc_core.instant.fitting import fit_instant
from fstc_core.instant.model import InstantModel
from fstc_core.instant.teaching import teach
from fstc_core.instant.views import Networks
from fstc_core.lm.backbone import SentenceBackbone
from fstc_core.lm.sentence import SentenceEncoder
from fstc_core.observer import Model, Observer
from fstc_core.settings import CPCL_ENCODER, Training
from fstc_core.task import Example, Task

type Name = str | os.PathLike[str] | None

_LOADERS: dict[str, Callable[[Path, dict[str, Any], str], Model]] = {
    "instant": InstantModel.load,
    "amlda": AmldaModel.load,
    "cpcl": CpclModel.load,
}


@dataclass(frozen=True)
class Request:
    method: str
    backbone: Name
    encoder: Name
    device: str
    seed: int
    training: Training
    episodes: int | None
    cache: Path | None


def fit(request: Request, task: Task, observer: Observer) -> Model:
    backbone, encoder = (
        os.fspath(name) if name else None for name in (request.backbone, request.encoder)
    )

    def networks(backbone: str | None, encoder: str | None) -> Networks:
        return Networks(backbone, encoder, request.device, request.cache, observer.progress)

    def taught_by(teacher: Networks) -> Sequence[Example]:
        if not task.pool or task.sources or request.episodes == 0:
            return ()
        return teach(fit_instant(teacher, task, observer.progress), task)

    if request.method == "cpcl":
        start = _cpcl_start(encoder or backbone or CPCL_ENCODER, request, observer)
        taught = taught_by(networks(backbone if encoder else None, None))
        return fit_cpcl(*start, task, taught, request.episodes, request.seed, observer)
    frozen = networks(backbone, encoder)
    if request.method == "amlda":
        taught = taught_by(frozen)
        return fit_amlda(frozen.masked, task, request.training, request.seed, observer, taught)
    model = fit_instant(frozen, task, observer.progress)
    if observer.on_epoch:
        observer.on_epoch(0, model)
    return model


def load(folder: Path, manifest: dict[str, Any], device: str) -> Model:
    return _LOADERS[manifest["method"]](folder, manifest, device)


def _cpcl_start(
    name: str, request: Request, observer: Observer
) -> tuple[SentenceEncoder, Joiner | None]:
    """A pretrained encoder, or a CPCL model that has learned from other tasks."""
    if not (Path(name) / model_folder.MANIFEST).is_file():
        return SentenceBackbone.load(name, request.device, None, observer.progress).lm, None
    earlier = load(Path(name), model_folder.read_manifest(Path(name)), request.device)
    if not isinstance(earlier, CpclModel):
        raise FstcError(f"{name} was not trained with CPCL, so CPCL cannot start from it.")
    return earlier.lm, earlier.joiner
