from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fstc_core import FstcError
from fstc_core.files.table import Table
from fstc_core.project import importing
from fstc_core.project.exporting import export_table
from fstc_core.project.store import Project

numbers = st.integers(1, 4)
words = st.sampled_from("abcde")


def imported(project, rows):
    return importing.import_table(project, Table("a.csv", ["text", "label"], rows), "text", "label")


changes = st.one_of(
    st.tuples(st.just(imported), st.lists(st.tuples(words, st.sampled_from(["", *"xyz"])))),
    st.tuples(st.just(lambda p, i, c: p.examples.label({i: c})), numbers, numbers | st.none()),
    st.tuples(st.just(lambda p, text, c: p.examples.add([text], c)), words, numbers),
    st.tuples(st.just(lambda p, i, text: p.examples.edit(i, text)), numbers, words),
    st.tuples(st.just(lambda p, i: p.examples.delete([i])), numbers),
    st.tuples(st.just(lambda p, a, b: p.classes.delete(a, b)), numbers, numbers | st.none()),
)


@given(st.lists(changes, max_size=8))
def test_undoing_goes_back_through_every_state(steps):
    with TemporaryDirectory() as folder, Project.create(Path(folder)) as project:
        imported(project, [["a", "x"], ["b", "y"], ["c", ""], ["a", "x"]])
        states = {}
        for change, *arguments in steps:
            before = (project.task(), export_table(project))
            with suppress(FstcError):
                change(project, *arguments)
            states.setdefault(project.history.recent(1)[0].id, before)
        for action in project.history.recent(99)[:-1]:
            project.history.undo(action.id)
            assert (project.task(), export_table(project)) == states[action.id]


def test_an_undo_after_a_restart_spares_what_was_done_since(project):
    first, other = project.examples.label({1: 2}), project.examples.label({2: 2})
    project.examples.label({1: 3})
    with Project(project.folder) as again:
        again.history.undo(first)
        again.history.undo(other)
    assert project.task().counts == [4, 5, 6, 5]


def test_a_merge_takes_test_texts_and_later_undos_with_it(project):
    importing.import_test_table(project, Table("t", ["text", "label"], [["Talks", "World"]]))
    relabelled = project.examples.label({6: 1})
    merge = project.classes.delete(1, move_to=3)
    assert (project.task().counts, project.test_examples()[0].label) == ([4, 11, 5], 1)
    project.history.undo(relabelled)
    assert project.task().counts == [5, 10, 5]
    project.history.undo(merge)
    assert (project.task().counts, project.test_examples()[0].label) == ([5] * 4, 0)


def test_a_merge_is_not_undone_over_a_new_class_of_that_name(project):
    merge = project.classes.delete(1, move_to=3)
    project.classes.add("world")
    with pytest.raises(FstcError, match="already a class"):
        project.history.undo(merge)
    assert project.task().counts == [5, 10, 5, 0]


def test_an_undone_import_takes_only_the_classes_that_nothing_else_uses(project):
    imported(project, [["a", "Art"], ["b", "Food"]])
    (action,) = project.history.recent(1)
    project.examples.add(["A painting"], 5)
    project.history.undo(action.id)
    assert (project.task().names[4:], project.task().counts[4:]) == (["Art"], [1])
    assert len(imported(project, [["a", "Art"], ["b", "Food"]]).rows) == 2


def test_an_import_is_unseen_until_whole_and_a_killed_one_leaves_nothing(project, monkeypatch):
    rows, before = [[f"text {n}", "Art"] for n in range(4500)], export_table(project)

    def killed(*_):
        project.examples.label({1: 1})
        assert project.db.table("rows").count == 4520
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(importing, "_reveal", killed)
        imported(project, rows)
    assert export_table(project) == before
    imported(project, rows)
    assert (project.db.table("rows").count, project.task().counts[4]) == (4520, 4500)


def test_labels_and_edits_are_undone_in_any_order(pooled):
    labelled, edited = pooled.examples.label({30: 1}), pooled.examples.edit(30, "Reworded")
    pooled.history.undo(labelled)
    assert "Reworded" in pooled.task().pool
    pooled.examples.label({30: 2})
    pooled.history.undo(edited)
    assert (pooled.task().counts, "Reworded" in pooled.task().texts) == ([5, 6, 5, 5], False)


def test_a_test_text_keeps_its_wording_and_an_undo_spares_a_new_test_file(project):
    text = project.task().texts[0]
    importing.import_test_table(project, Table("t", ["text", "label"], [[text, "World"]]))
    project.examples.edit(1, "Reworded")
    assert project.test_examples()[0].text == text
    (text_id,) = project.db.execute("select text_id from test_examples").fetchone()
    relabelled = project.examples.relabel_test(text_id, 2)
    importing.import_test_table(project, Table("t", ["text", "label"], [["Goal", "Sports"]]))
    with pytest.raises(FstcError, match="changed again"):
        project.history.undo(relabelled)
    assert project.test_examples()[0].label == 1
