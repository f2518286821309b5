"""Bringing texts into a project: from a file, pasted, typed, or as a test file."""

import streamlit as st

from fstc_core.files.delimited import lines_of
from fstc_core.project import importing
from fstc_core.project.store import Project
from pages.parts import feedback, upload
from pages.parts.markup import literal


def table_import(project: Project) -> importing.ImportPlan | None:
    """What was imported, on the click that does it."""
    file = upload.table_upload(
        "A table of texts, with or without labels, or another labelling tool's export",
        feedback.fresh("import"),
        with_labels=True,
        or_pasted=True,
    )
    if file is None:
        return None
    columns = (file.table, file.text_column, file.label_column)
    place, button = st.container(), st.empty()
    # Planned once a choice of columns, not at every click.
    wanted = (file.id, columns[1:], project.stamp())
    if st.session_state.get("plan of") != wanted:
        st.session_state["plan"] = importing.plan_import(project, *columns)
        st.session_state["plan of"] = wanted
    plan: importing.ImportPlan = st.session_state["plan"]
    headline = "There is nothing new in it." if plan.changes_nothing else f"It adds {plan.counts}."
    place.markdown("\n".join([f"**{headline}**\n", *(f"- {literal(n)}" for n in plan.notes)]))
    if not button.button("Import", type="primary", disabled=plan.changes_nothing):
        return None
    with st.spinner("Importing…"):
        del st.session_state["plan"], st.session_state["plan of"]
        return importing.import_table(project, *columns)


def typed_examples(project: Project) -> None:
    if not (names := project.classes.names()):
        st.info("Name your classes on the Classes page first, or import a labelled file.")
        return
    class_id = st.selectbox(
        "Class", names, format_func=names.__getitem__, key=f"class {project.folder}"
    )
    with st.form(feedback.fresh("examples"), border=False):
        typed = st.text_area("Texts, one a line", height=140)
        with st.container(horizontal=True, vertical_alignment="center"):
            submitted = st.form_submit_button("Add examples", type="primary")
            is_one = st.checkbox("These lines are one text")
        if submitted:
            with feedback.errors_shown():
                added = project.examples.add([typed] if is_one else lines_of(typed), class_id)
                feedback.done(f"Added {added} to {names[class_id]}.", clear="examples")


def test_file(project: Project) -> None:
    st.caption("Optional. Models are scored on these texts and never trained on them.")
    if tests := project.test_examples():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"The project has {len(tests):,} test texts.")
            if st.popover("Remove them").button("Yes, remove the test texts"):
                importing.remove_test_table(project)
                feedback.done()
    file = upload.table_upload(
        "A table of texts with their right labels", feedback.fresh("test"), with_labels=True
    )
    if file and st.button(
        "Replace the test file" if tests else "Use as the test file", type="primary"
    ):
        count = importing.import_test_table(
            project, file.table, file.text_column, file.label_column
        )
        feedback.done(f"Runs will be scored on these {count:,} texts.", clear="test")
