"""Pinning, banning and moving label words, and the file that carries them."""

from typing import TYPE_CHECKING

import streamlit as st

from fstc_core.files.classes import ClassEntry, dump_classes, parse_classes
from fstc_core.project.classes import StoredClass
from fstc_core.project.store import Project
from pages.parts import feedback
from pages.parts.markup import literal, shortened

if TYPE_CHECKING:
    from fstc_core.amlda.groundwork import Groundwork

_EXAMPLES_SHOWN = 5


def word_actions(
    project: Project, classes: list[StoredClass], label: int, ground: Groundwork
) -> None:
    stored, own = classes[label], ground.verbalizer[label]
    used = [word.word for word in own.words]
    options = list(dict.fromkeys([*used, *(word for word, _ in own.ranking)]))
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            word = st.selectbox(
                "Word",
                options,
                format_func=lambda word: word if word in used else f"{word} (below the cut)",
                key=f"word {stored.id}",
            )
            pinned = word in stored.spec.pinned
            st.button(
                "Pin",
                on_click=project.classes.pin,
                args=(stored.id, word),
                disabled=pinned,
                help="Keep it, with extra weight",
            )
            st.button(
                "Ban",
                on_click=project.classes.ban,
                args=(stored.id, word),
                disabled=used == [word],
                help="Never use it for this class",
            )
            with st.popover("Move"):
                others = {other.id: other.name for other in classes if other.id != stored.id}
                target = st.selectbox("To the class", others, format_func=others.__getitem__)
                st.button(
                    "Move it",
                    on_click=project.classes.pin,
                    args=(target, word),
                    disabled=used == [word],
                )
        st.markdown(
            "**Examples behind the word**",
            help="Each has the chance that the model puts this word in its blank.",
        )
        with st.container(height=170, border=False, gap="xsmall"):
            for example, chance in ground.examples_behind(word, _EXAMPLES_SHOWN):
                name, text = classes[example.label].name, shortened(example.text, 200)
                st.caption(f"**{chance:.2%} · {literal(name)}** · {literal(text)}")


def chosen_by_hand(project: Project, stored: StoredClass) -> None:
    for title, words in (("Pinned", stored.spec.pinned), ("Banned", stored.spec.banned)):
        if words:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"{title}:")
                for word in words:
                    st.button(
                        literal(word),
                        icon=":material/close:",
                        key=f"release {stored.id} {word}",
                        help="Take back this choice",
                        on_click=project.classes.release,
                        args=(stored.id, word),
                    )


def file_exchange(project: Project, ground: Groundwork) -> None:
    entries = [
        ClassEntry(spec, tuple(word.word for word in own.words if word.origin == "found"))
        for spec, own in zip(ground.task.classes, ground.verbalizer, strict=True)
    ]
    st.download_button(
        "Export classes and words",
        dump_classes(entries),
        "classes.toml",
        icon=":material/download:",
        on_click="ignore",
    )
    file_import(project)


def file_import(project: Project) -> None:
    file = st.file_uploader(
        "A file of classes and words", type=["toml"], key=feedback.fresh("classes file")
    )
    if file:
        pin_found = st.checkbox("Also pin the words that were found automatically")
        if st.button("Import classes and words", type="primary"):
            with feedback.errors_shown():
                entries = parse_classes(file.getvalue(), file.name)
                project.classes.merge_in(entries, pin_found=pin_found)
                feedback.done(f"Imported {len(entries)} classes.", clear="classes file")
