from concurrent.futures import ThreadPoolExecutor

import pytest

from fstc_core import FstcError
from fstc_core.files.classes import ClassEntry
from fstc_core.files.read import parse_table
from fstc_core.project.browsing import Filter, search
from fstc_core.project.exporting import export_table
from fstc_core.project.importing import import_table
from fstc_core.project.sample import open_sample
from fstc_core.project.store import Project, home_folder, projects_home
from fstc_core.task import Augmentation, ClassSpec, Review, Template
from tests import tiny

TEMPLATE = Template("{words} {mask} {text}")


def imported(project, content):
    table = parse_table(content.encode(), "a.csv")
    return import_table(project, table, "text", table.label_column())


def reject_first(project):
    review = Review(project.task().examples[0], TEMPLATE, approved=False)
    project.reviews.save([review], [stored.id for stored in project.classes.all()], (TEMPLATE,))


def test_everything_is_there_after_reopening(project):
    project.classes.pin(1, "Foreign  Affairs")
    project.classes.ban(1, "world")
    project.classes.set_k(1, 7)
    project.classes.update(1, "Abroad", "Other countries")
    project.settings.template = Template("{text} {mask}")
    project.settings.augmentation = Augmentation(2, 1, (TEMPLATE,))
    reject_first(project)
    with Project(project.folder) as again:
        task = again.task()
    assert task.classes[0] == ClassSpec(
        "Abroad", "Other countries", ("foreign affairs",), ("world",), 7
    )
    assert task.counts == [5] * 4
    assert (task.template.pattern, task.augmentation) == (
        "{text} {mask}",
        Augmentation(2, 1, (TEMPLATE,)),
    )
    assert task.reviews == (Review(task.examples[0], TEMPLATE, approved=False),)


def test_a_deleted_class_comes_back_whole(project):
    project.classes.pin(1, "treaty")
    before = project.task()
    project.classes.delete(1)
    assert project.task().counts == [5] * 3
    project.classes.restore(1)
    assert project.task() == before


def test_a_deleted_class_can_hand_on_its_examples(project):
    project.classes.pin(1, "treaty")
    project.classes.delete(1, move_to=3)
    assert project.task().classes[1].pinned == ("treaty",)
    assert project.task().counts == [5, 10, 5]


@pytest.mark.parametrize(
    ("name", "message"), [(" sports ", "already a class"), (" ", "needs a name")]
)
def test_a_class_name_is_its_own(project, name, message):
    with pytest.raises(FstcError, match=message):
        project.classes.add(name)
    with pytest.raises(FstcError, match=message):
        project.classes.update(1, name, "")


def test_a_word_is_pinned_to_one_class(project):
    project.classes.pin(1, "goal")
    project.classes.pin(2, "Goal")
    assert [spec.pinned for spec in project.task().classes[:2]] == [(), ("goal",)]


def test_a_file_of_classes_adds_to_what_is_there(project):
    project.classes.ban(2, "old")
    entries = [
        ClassEntry(ClassSpec("sports", pinned=("goal",)), ("cup",)),
        ClassEntry(ClassSpec("Art")),
    ]
    project.classes.merge_in(entries, pin_found=True)
    classes = project.task().classes
    assert classes[1] == ClassSpec("Sports", "", ("goal", "cup"), ("old",))
    assert classes[4].name == "Art"


def test_editing_keeps_the_label_and_verdicts_and_deleting_can_be_undone(project):
    reject_first(project)
    project.examples.edit(1, "Reworded")
    before = project.task()
    assert (before.examples[0].text, before.reviews[0].source.text) == ("Reworded", "Reworded")
    deletion = project.examples.delete([1])
    assert (project.task().counts[0], project.task().reviews) == (4, ())
    project.history.undo(deletion)
    assert project.task() == before


def test_search_takes_its_words_literally(project):
    project.examples.add(["Up 5% ÉTÉ", "Up 50"], 3)
    found = [search(project, Filter(words)) for words in ("5%", "été up", "' or 1 --")]
    assert [[match.id for match in own] for own in found] == [[21], [21], []]


def test_export_gives_every_row_with_its_columns_and_todays_label(empty_project):
    imported(empty_project, "id,text,label\n01,a,x\n02,b,\n03,a,x\n04,c,y\n")
    assert empty_project.task().counts == [1, 1]
    empty_project.examples.label({1: 2})
    table = export_table(empty_project)
    assert table.columns == ["text", "label", "id"]
    assert table.rows == [["a", "y", "01"], ["b", None, "02"], ["a", "y", "03"], ["c", "y", "04"]]


def test_importing_a_file_twice_adds_it_once(empty_project):
    reports = [imported(empty_project, "text,label\na,x\n") for _ in range(2)]
    assert [len(report.rows) for report in reports] == [1, 0]
    assert len(export_table(empty_project).rows) == 1


def test_an_edited_export_brings_only_its_changes(empty_project):
    imported(empty_project, "text,label,id\na,x,1\nb,,2\nc,y,3\n")
    empty_project.examples.delete([3])
    imported(empty_project, "text,label,id\na,x,1\nb,y,2\nc,y,3\nd,x,4\ne,x,5\n")
    rows = export_table(empty_project).rows
    assert ["".join(row) for row in rows] == ["ax1", "by2", "cy3", "dx4", "ex5"]


def test_another_file_counts_in_full_though_it_shares_a_text(empty_project):
    imported(empty_project, "text\nThanks\nLate\n")
    assert len(imported(empty_project, "text\nThanks\nBroken\nRude\n").rows) == 3


def test_a_verdict_fixes_the_templates_that_it_was_given_on(project):
    reject_first(project)
    assert project.task().augmentation.templates == (TEMPLATE,)


def test_a_refused_import_changes_nothing(project):
    before = project.task()
    with pytest.raises(FstcError, match="at most 1,000 classes"):
        imported(project, "text,label\n" + "".join(f"t{n},c{n}\n" for n in range(1001)))
    assert project.task() == before


def test_writers_side_by_side_lose_nothing(project):
    def write(writer):
        with Project(project.folder) as own:
            for number in range(25):
                own.examples.add([f"text {number} of {writer}"], 1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    assert project.task().counts[0] == 105


def test_a_newer_project_is_refused(project):
    project.db.execute("pragma user_version = 99")
    with pytest.raises(FstcError, match="newer release"):
        Project(project.folder)


def test_no_name_leads_out_of_the_projects_home():
    assert home_folder("../../etc").parent == projects_home()


def test_the_sample_opens_as_it_was_left():
    with Project(open_sample(tiny.SAMPLE)) as project:
        assert (project.task().counts, len(project.test_examples())) == ([5] * 4, 40)
        project.examples.delete([1])
    with Project(open_sample(tiny.SAMPLE)) as project:
        assert sum(project.task().counts) == 19
