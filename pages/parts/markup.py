"""Users' text stays text. Streamlit reads Markdown, remote images included, in most labels."""

import html
import re
from collections.abc import Sequence

import streamlit as st

from fstc_core.task import MASK, TEXT, WORDS, Prompt

_SOURCE_CHARACTERS = 70
_FOR, _AGAINST = "0,114,178", "230,159,0"


def literal(text: object) -> str:
    """Markdown that shows as the text itself."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    # Emoji codes and bare links are found after unescaping; an invisible joiner breaks them up.
    return re.sub(r"(\\[:@]|www)(?=\S)", "\\1\u2060", escaped)


def shortened(text: str, characters: int) -> str:
    return text[:characters] + "…" * (len(text) > characters)


def _span(text: str, style: str) -> str:
    return f'<span style="border-radius:3px;{style}">{html.escape(text)}</span>'


def show_prompt(prompt: Prompt) -> None:
    """Inserted words marked, and the text itself shortened and faint."""
    pieces = []
    for part, filling in prompt.pieces:
        if part == MASK:
            pieces.append(_span("____", "opacity:.7"))
        elif part == WORDS:
            pieces.append(
                _span(filling, "background:rgba(230,159,0,.3);padding:0 3px;font-weight:600")
            )
        elif part == TEXT:
            pieces.append(_span(shortened(filling, _SOURCE_CHARACTERS), "opacity:.6"))
        else:
            pieces.append(html.escape(filling))
    st.html("".join(pieces))


def show_effects(pieces: Sequence[tuple[str, float]]) -> None:
    """Blue for what speaks for the answer, orange for what speaks against it."""
    strongest = max(abs(effect) for _, effect in pieces) or 1.0
    spans = []
    for piece, effect in pieces:
        colour, opacity = _FOR if effect > 0 else _AGAINST, 0.55 * abs(effect) / strongest
        spans.append(_span(piece, f"background:rgba({colour},{opacity:.2f})"))
    st.html(f'<p style="font-size:1.1rem;line-height:1.9">{"".join(spans)}</p>')
