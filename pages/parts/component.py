"""A piece of a page that is drawn by a script of our own."""

from pathlib import Path
from typing import Any

import streamlit as st


def mount(stem: Path, **arguments: Any) -> None:
    """From the files `stem`.html, .css and .js."""
    html, css, js = (stem.with_suffix(kind).read_text("utf-8") for kind in (".html", ".css", ".js"))
    # Each Streamlit runtime has its own register, so this cannot be done once at import.
    st.components.v2.component(stem.name, html=html, css=css, js=js)(**arguments)
