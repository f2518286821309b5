"""The ways in which the instant model reads a text, and the networks behind them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from torch import Tensor

from fstc_core.lm.backbone import Backbone, SentenceBackbone
from fstc_core.lm.cache import StateCache
from fstc_core.lm.scoring import Advance
from fstc_core.progress import Progress, silent
from fstc_core.settings import BASE_ENCODER, SMALL_ENCODER
from fstc_core.task import Prompt, Template


@dataclass(frozen=True)
class MaskView:
    """The state at a template's mask."""

    frozen: Backbone
    template: Template

    def read(self, texts: Sequence[str], progress: Progress = silent, stage: str = "") -> Tensor:
        return self.frozen.states(self._prompts(texts), progress, stage)

    def caching_in(self, file: Path) -> MaskView:
        return MaskView(Backbone(self.frozen.lm, StateCache(file)), self.template)

    def unread(self, texts: Sequence[str]) -> list[str]:
        return [prompt.text for prompt in self.frozen.unread(self._prompts(texts))]

    def read_uncached(self, texts: Sequence[str], advance: Advance) -> Tensor:
        lm = self.frozen.lm
        return lm.states(lm.encoder.encode(self._prompts(texts)), advance)

    def _prompts(self, texts: Sequence[str]) -> list[Prompt]:
        return [Prompt(self.template, text) for text in texts]


@dataclass(frozen=True)
class SentenceView:
    """A sentence encoder's vector."""

    frozen: SentenceBackbone

    def read(self, texts: Sequence[str], progress: Progress = silent, stage: str = "") -> Tensor:
        return self.frozen.states(texts, progress, stage)

    def caching_in(self, file: Path) -> SentenceView:
        return SentenceView(SentenceBackbone(self.frozen.lm, StateCache(file)))

    def unread(self, texts: Sequence[str]) -> list[str]:
        return self.frozen.unread(texts)

    def read_uncached(self, texts: Sequence[str], advance: Advance) -> Tensor:
        lm = self.frozen.lm
        return lm.states(lm.encoder.encode_plain(texts), advance)


type View = MaskView | SentenceView


@dataclass
class Networks:
    """Each loads when it is first needed, and keeps what it has read, so a refit reads nothing.

    An `encoder` of a person's choosing stands in for both of ours.
    """

    backbone_name: str | None = None
    encoder_name: str | None = None
    device: str = "auto"
    cache: Path | None = None
    progress: Progress = silent

    @cached_property
    def masked(self) -> Backbone:
        return Backbone.load(self.backbone_name, self.device, self.cache, self.progress)

    @cached_property
    def small(self) -> SentenceView:
        return self._sentence_view(self.encoder_name or SMALL_ENCODER)

    @cached_property
    def base(self) -> SentenceView | None:
        return None if self.encoder_name else self._sentence_view(BASE_ENCODER)

    def _sentence_view(self, name: str) -> SentenceView:
        return SentenceView(SentenceBackbone.load(name, self.device, self.cache, self.progress))
