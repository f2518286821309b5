import streamlit as st

from fstc_core.project.classes import StoredClass
from pages.parts import feedback, language_model, navigation, prompt_settings, session, word_choices

project = session.begin("Classes", "Name the groups that you want your texts sorted into.")
language_model.warm_up()
classes = project.classes.all()
counts = project.examples.counts()
WIDTHS = [3, 6, 2, 1.3, 1.5]


@st.dialog("Edit class")
def edit(stored: StoredClass) -> None:
    with st.form("edit class", border=False):
        name = st.text_input("Name", stored.name)
        description = st.text_input("Description", stored.spec.description)
        if st.form_submit_button("Save", type="primary"):
            with feedback.errors_shown():
                project.classes.update(stored.id, name, description)
                feedback.done()


@st.dialog("Delete class")
def delete(stored: StoredClass) -> None:
    st.text(f"{stored.name} has {counts[stored.id]} examples.")
    heir = st.selectbox(
        "Its examples",
        [None, *(other for other in classes if other.id != stored.id)],
        format_func=lambda other: (
            f"Move to {other.name}" if other else "Keep, in case it is restored"
        ),
    )
    if st.button("Delete class", type="primary"):
        with feedback.errors_shown():
            project.classes.delete(stored.id, heir.id if heir else None)
            feedback.done(f"Deleted {stored.name}.")


with st.form(feedback.fresh("class")):
    name_cell, description_cell, button_cell = st.columns([3, 6, 2], vertical_alignment="bottom")
    name = name_cell.text_input(
        "Class name",
        placeholder="Sports",
        help="The model reads the name, so a plain word works better than a code.",
    )
    description = description_cell.text_input(
        "Description (optional)",
        placeholder="Matches, athletes and teams",
        help="It steers the search for the class's label words.",
    )
    if button_cell.form_submit_button("Add class", type="primary", width="stretch"):
        with feedback.errors_shown():
            project.classes.add(name, description)
            feedback.done(clear="class")

for stored in classes:
    cells = st.columns(WIDTHS, vertical_alignment="center")
    cells[0].text(stored.name)
    cells[1].text(stored.spec.description)
    cells[2].text(f"{counts[stored.id]:,} examples")
    if cells[3].button("Edit", key=f"edit {stored.id}", type="tertiary", icon=":material/edit:"):
        edit(stored)
    if cells[4].button(
        "Delete", key=f"delete {stored.id}", type="tertiary", icon=":material/delete:"
    ):
        delete(stored)
if len(classes) < 2:
    st.info("Add at least two classes. A labelled file on the Label page brings its own.")

if deleted := project.classes.all(deleted=True):
    with st.expander("Deleted classes"):
        for stored in deleted:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(stored.name, width="stretch")
                if st.button("Restore", key=f"restore {stored.id}"):
                    with feedback.errors_shown():
                        project.classes.restore(stored.id)
                        feedback.done(f"Restored {stored.name}.")

with st.expander("Import classes from a file that the Words page exported"):
    word_choices.file_import(project)

template_cell, backbone_cell = st.columns([3, 2], border=True)
with template_cell:
    prompt_settings.template_settings(project)
with backbone_cell:
    prompt_settings.backbone_settings(project)

navigation.next_step("Label", "label some examples")
