from fstc_core import charts
from fstc_core.project import assistance
from fstc_core.project.exporting import export_table
from fstc_core.project.queue import Queue
from pages.parts import (
    activity,
    download,
    feedback,
    history,
    importer,
    labeller,
    navigation,
    session,
    text_table,
)

TABS = ONE_BY_ONE, TABLE, IMPORT, *_ = (
    *("One by one", "Table", "Import", "Type examples", "Test file", "History"),
)

project = session.begin("Label", "Label a few texts of each class. The model learns as you go.")
assistance.wake(project, review=False)
counts = project.examples.counts()


def has_pool() -> bool:
    return bool(Queue(project, is_check=False).upcoming())


first = ONE_BY_ONE if has_pool() else TABLE if any(counts.values()) else IMPORT
one_by_one, table, importing, typing, testing, past = navigation.tabs(TABS, first, "Label")

if one_by_one.open:
    with one_by_one:
        labeller.show(project, is_check=False)
elif table.open:
    with table, feedback.errors_shown():
        text_table.show(project)
        activity.show(project)
        download.table_download(
            project, export_table, "Download texts and labels", project.name, "texts"
        )
elif importing.open:
    with importing, feedback.errors_shown():
        if imported := importer.table_import(project):
            navigation.open_tab("Label", ONE_BY_ONE if has_pool() else TABLE)
            feedback.done(imported, clear="import")
elif typing.open:
    adding, counting = typing.columns([3, 2], gap="large")
    with adding:
        importer.typed_examples(project)
    if counts:
        with counting:
            named = {name: counts[class_id] for class_id, name in project.classes.names().items()}
            figure = charts.class_bars(named, "Examples in each class", "Examples", ",")
            feedback.chart(figure, "counts")
elif testing.open:
    with testing, feedback.errors_shown():
        importer.test_file(project)
else:
    with past:
        history.show(project)

if not table.open:
    text_table.forget()
navigation.next_step("Words", "check the label words", skip_to="Review")
