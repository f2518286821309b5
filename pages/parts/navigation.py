"""The pages, in the order in which a person walks them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import streamlit as st
from streamlit.elements.lib.mutable_tab_container import TabContainer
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
    "Review": "fact_check",
    "Classify": "done_all",
}


def page(title: str) -> StreamlitPage:
    return st.Page(PAGES / f"{title.lower()}.py", title=title, icon=f":material/{ICONS[title]}:")


def next_step(title: str, label: str, skip_to: str = "") -> None:
    st.divider()
    with st.container(horizontal=True, gap="large"):
        st.page_link(page(title), label=f"Next: {label}", icon=":material/arrow_forward:")
        if skip_to:
            st.page_link(page(skip_to), label=f"Or go to {skip_to}", icon=":material/fast_forward:")


def tabs(titles: Sequence[str], first: str, page_title: str) -> Sequence[TabContainer]:
    """Only the open one is drawn. `first` is open on arrival."""
    key = f"{page_title} tab"
    # A widget's value can only be set before it is drawn.
    if wanted := st.session_state.pop(f"next {key}", None if key in st.session_state else first):
        st.session_state[key] = wanted
    return st.tabs(titles, key=key, on_change="rerun")


def open_tab(page_title: str, title: str) -> None:
    st.session_state[f"next {page_title} tab"] = title


def send_back(title: str, missing: str) -> NoReturn:
    """End the page, saying what it lacks and where to get it. `missing` is Markdown."""
    st.info(missing)
    st.page_link(page(title), label=f"Go to {title}", icon=":material/arrow_back:")
    st.stop()
