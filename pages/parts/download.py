"""A table to download, in the format that the person picks."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import streamlit as st

from fstc_core.files.table import Table
from fstc_core.files.write import WRITABLE, write_table
from fstc_core.project.store import Project


def table_download(
    project: Project, build: Callable[[Project], Table], label: str, stem: str, key: str
) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kind = st.selectbox("Format", WRITABLE, key=f"format {key}", width=120)

        def content() -> bytes:
            # Streamlit calls this on a click, from a thread of its own.
            with Project(project.folder) as own, tempfile.TemporaryDirectory() as scratch:
                write_table(build(own), path := Path(scratch) / f"table.{kind}")
                return path.read_bytes()

        st.download_button(
            label,
            content,
            f"{stem}.{kind}",
            icon=":material/download:",
            on_click="ignore",
            key=f"download {key}",
        )
