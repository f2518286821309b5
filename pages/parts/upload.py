"""Choosing a table to upload, and its columns."""

from contextlib import suppress
from dataclasses import dataclass

import streamlit as st

from fstc_core.errors import FstcError
from fstc_core.files.read import READABLE, parse_table
from fstc_core.files.table import Table, cell_text

_PREVIEW_ROWS = 5


@dataclass(frozen=True)
class Upload:
    id: str
    data: bytes
    table: Table
    text_column: str
    label_column: str | None


def table_upload(
    label: str, key: str, *, with_labels: bool, or_pasted: bool = False
) -> Upload | None:
    """None until there is a file and its column of texts is known."""
    slot = f"parsed {label}"
    if file := st.file_uploader(label, key=key, help=f"Reads {', '.join(READABLE)} and fastText."):
        source, data, name = file.file_id, file.getvalue(), file.name
    elif or_pasted and (pasted := _pasted(key)).strip():
        source, data, name = str(hash(pasted)), pasted.encode("utf-8-sig"), "pasted.txt"
    else:
        st.session_state.pop(slot, None)
        return None
    # Parsed once a file, not at every click.
    if st.session_state.get(slot, ("",))[0] != source:
        st.session_state[slot] = (source, parse_table(data, name))
    table: Table = st.session_state[slot][1]

    text_guess, label_guess = table.wordiest_column(), None
    with suppress(FstcError):
        label_guess = table.label_column()
        text_guess = table.text_column()

    def pick(title: str, guess: str | None, nothing: str) -> str | None:
        options = [nothing, *table.columns]
        index = st.selectbox(
            title,
            range(len(options)),
            0 if guess is None else options.index(guess, 1),
            options.__getitem__,
            key=f"{title} {source}",
        )
        return options[index] if index else None

    with st.container(horizontal=True):
        text_column = pick("Column of texts", text_guess, "Choose one")
        label_column = pick("Column of labels", label_guess, "No labels") if with_labels else None
    if text_column and label_column:
        table.columns_to_learn_from(text_column, label_column)
    preview = {
        name: [cell_text(row[i]) for row in table.rows[:_PREVIEW_ROWS]]
        for i, name in enumerate(table.columns)
    }
    st.dataframe(preview, hide_index=True)
    st.caption(f"{len(table.rows):,} rows")
    return None if text_column is None else Upload(source, data, table, text_column, label_column)


def _pasted(key: str) -> str:
    with st.form(f"pasted {key}", border=False):
        text = st.text_area("Or paste texts, one a line, or cells from a spreadsheet", height=100)
        st.form_submit_button("Preview")
    return text
