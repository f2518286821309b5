"""The pages, in the order in which a person walks them."""

from pathlib import Path
from typing import NoReturn

import streamlit as st
from streamlit.navigation.page import StreamlitPage

PAGES = Path(__file__).parents[1]
ASSETS = PAGES.parent / "assets"
ICONS = {
    "Start": "home",
    "Classes": "category",
    "Label": "label",
    "Words": "match_word",
    "Augment": "auto_awesome",
    "Train": "model_training",
    "Classify": "done_all",
}


def page(title: str) -> StreamlitPage:
    return st.Page(PAGES / f"{title.lower()}.py", title=title, icon=f":material/{ICONS[title]}:")


def next_step(title: str, label: str) -> None:
    st.divider()
    st.page_link(page(title), label=f"Next: {label}", icon=":material/arrow_forward:")


def send_back(title: str, missing: str) -> NoReturn:
    """End the page, saying what it lacks and where to get it. `missing` is Markdown."""
    st.info(missing)
    st.page_link(page(title), label=f"Go to {title}", icon=":material/arrow_back:")
    st.stop()
