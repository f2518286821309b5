from os.path import expanduser
from pathlib import Path

import streamlit as st

from fstc_core.project.sample import open_sample
from fstc_core.project.store import Project, home_folder, projects_home
from pages.parts import feedback, navigation, session
from pages.parts.markup import literal

st.title("fstc", anchor=False)
st.markdown(
    "Name your classes, label about five texts for each, and leave with a classifier. "
    "Your texts stay on this machine."
)

new, sample = st.columns(2, border=True)
with new, st.form("new project", border=False):
    st.subheader("New project", anchor=False)
    name = st.text_input("Project name", placeholder="Support tickets")
    if st.form_submit_button("Make project", type="primary"):
        with feedback.errors_shown(), Project.create(home_folder(name)) as project:
            session.open_project(project.folder, "Classes")

with sample:
    st.subheader("Look around first", anchor=False)
    st.markdown(
        "A ready project with four news topics, five examples of each and a test set. "
        "Its texts are model-written and model-labelled, and the events in them are made up."
    )
    if st.button("Open the sample"):
        with feedback.errors_shown():
            session.open_project(open_sample(navigation.ASSETS / "sample_news"), "Classes")

st.subheader("Your projects", anchor=False)
for folder in session.known_projects():
    with st.container(horizontal=True, border=True, vertical_alignment="center"):
        st.text(folder.name, width="stretch")
        if st.button("Open", key=f"open {folder}"):
            with feedback.errors_shown():
                session.open_project(folder, "Classes")
st.caption(f"Each is a folder that you can copy or zip. New ones go in {literal(projects_home())}.")

with st.expander("Open a project from another folder"), st.form("open folder", border=False):
    path = st.text_input("Folder")
    if st.form_submit_button("Open folder"):
        with feedback.errors_shown():
            session.open_project(Path(expanduser(path.strip().strip('"'))), "Classes")
