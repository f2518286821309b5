from datetime import date

import numpy as np
import pytest
from click.testing import CliRunner

from fstc_core import FstcError
from fstc_core.cli import main
from fstc_core.evaluation.holdout import Basis
from fstc_core.files.read import parse_table, read_table
from fstc_core.files.table import Table
from fstc_core.files.write import write_table
from fstc_core.instant.fitting import fit_instant
from fstc_core.instant.views import Networks
from fstc_core.project import assistance, evidence, spot_check
from fstc_core.project.census import Census
from fstc_core.project.examples import Origin
from fstc_core.project.exporting import export_table, final_table
from fstc_core.project.importing import import_table
from fstc_core.project.predictions import LIVE
from fstc_core.project.queue import Keystroke, Queue
from fstc_core.project.runs import Runs
from fstc_core.project.store import Project
from fstc_core.task import pool_sample


def imported(project, content, name="a.csv"):
    table = parse_table(content.encode(), name)
    return import_table(project, table, "text", table.label_column())


def check(project, count, class_id=1):
    queue = Queue(project, is_check=True)
    ids = queue.upcoming()[:count]
    for text_id in ids:
        queue.apply(Keystroke(f"check {text_id}", "label", text_id, class_id))
    return ids


def assisted(project, work, **wishes):
    assistance.wake(project, **wishes)
    work(project)
    assert assistance.activity(project) is None


def test_a_keystroke_sent_twice_counts_once_and_is_undone_by_name(pooled):
    queue = Queue(pooled, is_check=False)
    first, second, third, *_ = queue.upcoming()
    strokes = [
        Keystroke("a", "accept", first, 2),
        Keystroke("b", "skip", second),
        Keystroke("c", "label", third, new_class="Art"),
        Keystroke("d", "undo", undoes="a"),
    ]
    for stroke in strokes * 2:
        queue.apply(stroke)
    assert pooled.task().counts == [5, 5, 5, 5, 1]
    assert [step["key"] for step in queue.trail(9)] == ["b", "c"]
    assert {first, second, third} & set(queue.upcoming()) == {first}
    queue.apply(Keystroke("e", "unskip"))
    assert queue.upcoming()[:2] == [first, second]


def test_a_label_never_lands_on_a_text_that_was_reworded_meanwhile(pooled):
    queue = Queue(pooled, is_check=False)
    (card,) = queue.cards([30])
    pooled.examples.edit(30, "Another text altogether")
    with pytest.raises(FstcError, match="edited meanwhile"):
        queue.apply(Keystroke("a", "label", 30, 1, checksum=card["checksum"]))
    assert pooled.task().counts == [5] * 4


def test_a_suggestion_never_replaces_another_tabs_label(pooled):
    pooled.examples.label({30: 2})
    with pytest.raises(FstcError, match="labelled elsewhere"):
        Queue(pooled, is_check=False).apply(Keystroke("a", "accept", 30, 1))
    assert pooled.task().counts == [5, 6, 5, 5]


def test_the_stored_pool_is_the_one_that_python_samples(empty_project):
    texts = [f"text {number}" for number in range(2500)]
    imported(empty_project, "text\n" + "\n".join(texts))
    assert empty_project.task().pool == pool_sample(texts)


def test_suggestions_are_the_instant_models_and_follow_the_labels(pooled, work):
    for _ in range(2):
        assisted(pooled, work)
        task, pool = pooled.task(), pooled.examples.pool()
        model = fit_instant(Networks(pooled.settings.backbone), task)
        stored = pooled.predictions.of(LIVE, pool.values())
        np.testing.assert_allclose(
            [stored[i].confidence for i in pool.values()],
            model.cached_probabilities(task.pool).max(1),
            atol=1e-3,
        )
        picks = Queue(pooled, is_check=False).upcoming()
        assert picks == pooled.computed.get("picks") != list(pool.values())
        pooled.examples.label(dict.fromkeys(picks[:6], 2))
        assert assistance.activity(pooled)


def test_without_classes_it_still_picks_texts(empty_project, work):
    imported(empty_project, "text\nRain today\nRain again\nShares fell")
    assisted(empty_project, work)
    assert sorted(empty_project.computed.get("picks")) == [1, 2, 3]
    assert Queue(empty_project, is_check=False).cards([1])[0]["guess"] is None


def test_a_model_that_cannot_load_is_reported_and_labelling_goes_on(pooled, work, tiny_model):
    pooled.settings.backbone = tiny_model("headless")
    assistance.wake(pooled)
    work(pooled)
    assert "no mask head" in assistance.activity(pooled).error
    assert len(Queue(pooled, is_check=False).upcoming()) == 40


def test_a_pause_leaves_the_texts_beyond_the_sample_unread(pooled, work):
    pooled.settings.paused = True
    assisted(pooled, work)
    assert len(pooled.predictions.of(LIVE, range(61))) == 40
    pooled.settings.paused = False
    assisted(pooled, work)
    assert len(pooled.predictions.of(LIVE, range(61))) == 60


def test_a_spot_check_hides_suggestions_and_stays_out_of_training(pooled, work):
    assisted(pooled, work)
    before, ids = pooled.task(), check(pooled, 10)
    assert [card["guess"] for card in Queue(pooled, is_check=True).cards(ids)] == [None] * 10
    pooled.examples.label({ids[0]: 3}, confirmed=True)
    assert pooled.task() == before
    assert evidence.labels(pooled)[Basis.SPOT_CHECK] == [(ids[0], 3), *((i, 1) for i in ids[1:])]


def test_a_spot_check_samples_rows_and_notices_new_ones(project):
    imported(project, "text\n" + "Thanks\n" * 3 + "Late\nRude\n")
    project.db.execute("update rows set draw = 10 * (id * 2 % 5) where id > 20")
    assert check(project, 2) == [23, 21]
    assert [text_id for _, text_id, _ in spot_check.spot_check(project).rows] == [23, 21]
    check(project, 1)
    assert len(spot_check.spot_check(project).rows) == 4

    imported(project, "text\nNew\nNewer\n")
    project.db.execute("update rows set draw = 1 + 99 * (id % 2) where id > 25")
    assert spot_check.spot_check(project).missing == 1


def test_the_export_has_one_label_a_row_and_comes_back_without_the_models(project, work):
    imported(project, "text,region\nShares fell,North\nGoal,South\nGoal,North\nRain,East\n")
    run_id = Runs(project).start("instant", {})
    work(project)
    with pytest.raises(FstcError, match="not classified every text"):
        final_table(project, run_id)
    assisted(project, work, run=run_id)
    project.examples.label({21: 3}, Origin.ACCEPTED)
    goal, rain = Runs(project).get(run_id).load().answer(["Goal", "Rain"])
    project.settings.threshold = (goal.confidence + rain.confidence) / 2

    table = final_table(project, run_id)
    assert table.columns == [
        "text",
        "label",
        "region",
        "label_source",
        "confidence",
        "needs_review",
    ]
    sure, is_lower = pytest.approx(goal.confidence, abs=1e-3), goal.confidence < rain.confidence
    assert table.rows[20:23] == [
        ["Shares fell", "Business", "North", "accepted suggestion", None, False],
        ["Goal", goal.label, "South", "model", sure, is_lower],
        ["Goal", goal.label, "North", "model", sure, is_lower],
    ]
    assert import_table(project, table, "text", "label").changes_nothing

    names = {name: class_id for class_id, name in project.classes.names().items()}
    project.classes.delete(names[goal.label])
    assert final_table(project, run_id).rows[21] == ["Goal", None, "South", "model", None, True]


def test_the_command_labels_the_rest_with_a_trained_run(pooled, work, tmp_path):
    command = ["export", str(pooled.folder), "--predict", "--out", str(tmp_path / "out.csv")]
    assert "no finished run" in CliRunner().invoke(main, command).output
    Runs(pooled).start("amlda", {"epochs": 1})
    work(pooled)
    assert CliRunner().invoke(main, command).exit_code == 0
    texts, labels = read_table(tmp_path / "out.csv").examples()
    assert labels[20:] == list(Runs(pooled).in_use().load().predict(texts[20:]))
    assert len(labels) == 60


def test_a_plain_export_marks_accepted_suggestions_and_bulk_ones_stay_out_of_a_copy(
    pooled, tmp_path
):
    pooled.examples.accept({21: 1}, Origin.BULK)
    pooled.examples.accept({22: 1}, Origin.ACCEPTED)
    table = export_table(pooled)
    assert table.texts("label_source")[19:23] == ["import", Origin.BULK, Origin.ACCEPTED, ""]
    with Project.create(tmp_path / "copy") as copy:
        import_table(copy, table, "text", "label")
        assert copy.task().counts == [6, 5, 5, 5]


@pytest.mark.parametrize("kind", ["csv", "xlsx", "jsonl", "parquet"])
def test_an_export_that_gained_a_column_adds_no_row(empty_project, tmp_path, kind):
    rows = [["a", "x", ["one"], date(2026, 3, 14)], ["b", "y", [], date(2026, 3, 15)]]
    table = Table("a", ["text", "label", "tags", "day"], rows)
    import_table(empty_project, table, "text", None)
    assert import_table(empty_project, table, "text", "label").rows == []
    exported = export_table(empty_project)
    assert [row[3:] for row in exported.rows] == [row[2:] for row in rows]
    write_table(exported.with_columns({"notes": ["p", "q"]}), path := tmp_path / f"a.{kind}")
    assert import_table(empty_project, read_table(path), "text", "label").changes_nothing


def test_two_labels_for_one_text_are_pointed_out_until_settled(empty_project):
    plan = imported(empty_project, "text,label\na,x\nb,x\na,y\nB,y\nc,x\n")
    assert "several labels: rows 2, 4" in str(plan)
    assert empty_project.task().texts == ["b", "B", "c"]
    assert [c.text_ids for c in evidence.conflicts(empty_project)] == [[1], [2, 3]]
    empty_project.examples.label({1: 2, 3: 1})
    assert evidence.conflicts(empty_project) == []
    assert imported(empty_project, "text,label\na,x\na,y\n").changes_nothing


def test_shares_count_rows_and_dates_are_split_by_month(empty_project):
    rows = [["a", "x", "2026-01-05"], ["a", "x", "2026-01-20 08:00"], ["b", "y", "2026-02-01"]]
    import_table(empty_project, Table("a", ["text", "label", "day"], rows), "text", "label")
    census = Census(empty_project, LIVE)
    assert [share.value for share in census.shares()] == pytest.approx([2 / 3, 1 / 3])
    groups = {name: (size, own[0].value) for name, (size, own) in census.shares_by("day").items()}
    assert groups == {"2026-01": (2, 1), "2026-02": (1, 0)}
