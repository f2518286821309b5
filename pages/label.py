import streamlit as st

from fstc_core import charts
from fstc_core.files.delimited import lines_of
from fstc_core.project import transfer
from pages.parts import download, feedback, language_model, navigation, session, text_list, upload

project = session.begin(
    "Label", "Give each class some example texts. About five each is enough to start."
)
language_model.warm_up()
names = {stored.id: stored.name for stored in project.classes.all()}
task = project.task(with_pool=False)

adding, counting = st.columns([3, 2], gap="large")
typing_tab, file_tab, test_tab = adding.tabs(["Type or paste", "Upload a file", "Test file"])

with typing_tab:
    if not names:
        st.info("Name your classes on the Classes page first, or upload a labelled file.")
    else:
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

with file_tab, feedback.errors_shown():
    file = upload.table_upload(
        "A table of texts, with or without labels", feedback.fresh("import"), with_labels=True
    )
    if file and st.button("Import", type="primary"):
        feedback.done(
            transfer.import_table(project, file.table, file.text_column, file.label_column),
            clear="import",
        )

with test_tab, feedback.errors_shown():
    st.caption("Optional. Runs are scored on these texts and never trained on them.")
    if tests := project.test_examples():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"The project has {len(tests):,} test texts.")
            if st.popover("Remove them").button("Yes, remove the test texts"):
                transfer.remove_test_table(project)
                feedback.done()
    file = upload.table_upload(
        "A table of texts with their right labels", feedback.fresh("test"), with_labels=True
    )
    if file and st.button(
        "Replace the test file" if tests else "Use as the test file", type="primary"
    ):
        count = transfer.import_test_table(project, file.table, file.text_column, file.label_column)
        feedback.done(f"Runs will be scored on these {count:,} texts.", clear="test")

with counting:
    if names:
        counts = dict(zip(task.names, task.counts, strict=True))
        feedback.chart(
            charts.class_bars(counts, "Examples in each class", "Examples", ","), "counts"
        )
        if empty := task.counts.count(0):
            st.warning(f"Classes with no example yet: {empty}. Names alone are a weak start.")

if text_list.show(project, names):
    download.table_download(
        project, transfer.export_table, "Download texts and labels", project.name, "texts"
    )
navigation.next_step("Words", "check the label words")
