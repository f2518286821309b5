"""The ready-made project of news texts."""

from pathlib import Path

from fstc_core.files.classes import parse_classes
from fstc_core.files.read import read_table
from fstc_core.project.importing import import_table, import_test_table
from fstc_core.project.store import Project, home_folder

SAMPLE_NAME = "Sample news"


def open_sample(files: Path) -> Path:
    """Make it on first use. After that it is the person's own, and opens as they left it."""
    with Project.open_or_create(home_folder(SAMPLE_NAME)) as project, project.transaction():
        if not project.db.table("classes").count:
            project.classes.merge_in(
                parse_classes((files / "classes.toml").read_bytes(), "classes.toml")
            )
            import_table(project, read_table(files / "examples.csv"), "text", "label")
            import_test_table(project, read_table(files / "test.csv"))
        return project.folder
