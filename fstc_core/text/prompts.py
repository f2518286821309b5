"""Prompts to token ids."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tokenizers import Tokenizer

from fstc_core.errors import FstcError
from fstc_core.task import MASK, TEXT, Prompt

# No tokenizer averages this many characters a token, so a huge text need not be read to its end.
_CHARACTERS_PER_TOKEN = 32
_LEAST_ROOM_FOR_TEXT = 16


@dataclass(frozen=True)
class Encoded:
    ids: tuple[int, ...]
    mask_index: int = 0

    def __len__(self) -> int:
        return len(self.ids)


class PromptEncoder:
    """Builds ids part by part, so that only the text is ever cut and the mask is never lost."""

    def __init__(
        self, tokenizer: Tokenizer, mask_id: int | None, max_tokens: int, prefix: str = ""
    ) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self._tokenizer = tokenizer
        self._mask_id, self._prefix = mask_id, prefix
        self.max_tokens = max_tokens

        framed = tokenizer.encode("a")
        start = framed.special_tokens_mask.index(0)
        end = len(framed.ids) - framed.special_tokens_mask[::-1].index(0)
        self._opening, self._closing = framed.ids[:start], framed.ids[end:]

        added = tokenizer.get_added_tokens_decoder()
        special = [token.content for id_, token in added.items() if token.special or id_ == mask_id]
        self._special = re.compile("|".join(map(re.escape, special)))

    def encode(self, prompts: Sequence[Prompt]) -> list[Encoded]:
        layouts = [self._spaced(prompt) for prompt in prompts]
        strings = list({string for layout in layouts for _, string in layout})
        encodings = self._tokenizer.encode_batch_fast(strings, add_special_tokens=False)
        ids = {string: encoding.ids for string, encoding in zip(strings, encodings, strict=True)}
        return [
            self._joined(prompt, [(part, ids[string]) for part, string in layout])
            for prompt, layout in zip(prompts, layouts, strict=True)
        ]

    def encode_plain(self, texts: Sequence[str]) -> list[Encoded]:
        """Texts in no template, for a sentence encoder."""
        strings = [self._prefix + self._defused(self._tidied(text)) for text in texts]
        room = self.max_tokens - len(self._opening) - len(self._closing)
        return [
            Encoded((*self._opening, *encoding.ids[:room], *self._closing))
            for encoding in self._tokenizer.encode_batch_fast(strings, add_special_tokens=False)
        ]

    def _tidied(self, text: str) -> str:
        spaced = " ".join(text[: self.max_tokens * _CHARACTERS_PER_TOKEN].split())
        return spaced.encode(errors="ignore").decode()  # half an emoji is no text

    def _spaced(self, prompt: Prompt) -> list[tuple[str, str]]:
        """Subword tokens carry the space before a word, so each piece takes the one before it."""
        layout, space = [], ""
        for part, filling in prompt.pieces:
            if part == TEXT:
                filling = self._tidied(filling)
            string = "" if part == MASK else space + self._defused(filling)
            space = " " if string.endswith(" ") else ""
            layout.append((part, string.rstrip(" ")))
        return layout

    def _defused(self, string: str) -> str:
        """A "<mask>" or "[SEP]" that someone typed is text, and must not become a control token."""
        return self._special.sub(lambda match: f"{match[0][0]} {match[0][1:]}", string)

    def _joined(self, prompt: Prompt, pieces: list[tuple[str, list[int]]]) -> Encoded:
        wording = sum(len(ids) for part, ids in pieces if part != TEXT)
        room = self.max_tokens - len(self._opening) - len(self._closing) - wording - 1
        if room < _LEAST_ROOM_FOR_TEXT:
            raise FstcError(
                f"The template {prompt.template.pattern[:60]!r} takes {wording} of the model's "
                f"{self.max_tokens} tokens and leaves no room for a text. Shorten it."
            )
        joined, mask_index = list(self._opening), 0
        for part, ids in pieces:
            if part == MASK:
                assert self._mask_id is not None
                mask_index = len(joined)
                joined.append(self._mask_id)
            else:
                joined += ids[:room] if part == TEXT else ids
        return Encoded(tuple(joined + self._closing), mask_index)
