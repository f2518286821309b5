"""What a person leaves with: their texts with one label each, and the model."""

import io
import zipfile
from functools import partial

import streamlit as st

from fstc_core.project import assistance
from fstc_core.project.exporting import final_table
from fstc_core.project.runs import Run
from fstc_core.project.store import Project
from pages.parts import activity, download


def labelled_pool(project: Project, run: Run) -> None:
    if not (ids := project.examples.in_pool_order()):
        st.caption("The project has no texts. Import some on the Label page.")
        return
    st.markdown(
        f"Every row with its own columns and one label: yours, or else {run.name}'s. The model's "
        f"labels need a look below {project.settings.threshold:.0%} confidence, as set on Review."
    )

    def unread() -> int:
        """It asks each time, as another tab may have asked for another run since."""
        if left := project.predictions.lacking(run.job.id, 0, ids):
            assistance.wake(project, run=run.job.id)
        return len(left)

    if left := unread():
        st.caption(f"{run.name} has yet to classify {left:,} of the {len(ids):,} texts.")
        activity.show(project, lambda: not unread())
        return
    final = partial(final_table, run_id=run.job.id)
    download.table_download(project, final, "Download the labelled texts", project.name, "pool")


def model(run: Run) -> None:
    def zipped() -> bytes:
        # Weights hardly compress, so they are only stored.
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for file in run.folder.rglob("*"):
                archive.write(file, "model" / file.relative_to(run.folder))
        return content.getvalue()

    st.download_button(
        "Download the model", zipped, "model.zip", icon=":material/download:", on_click="ignore"
    )
    st.markdown("Unzip it wherever fstc is installed. It needs no other download.")
    st.code(
        "from fstc_core import FewShotClassifier\n\n"
        'model = FewShotClassifier.load("model")\n'
        'print(model.predict(["A text to classify"]))'
    )
    st.code("fstc predict model texts.csv --out classified.csv", language="bash")
    st.caption("On this machine it is already in this folder:")
    st.code(str(run.folder), language=None)
