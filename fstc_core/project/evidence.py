"""The labels that a model can fairly be scored on, and those that look wrong."""

from collections import defaultdict
from collections.abc import Mapping, Sized
from dataclasses import dataclass

from fstc_core.evaluation.advice import CurvePoint
from fstc_core.evaluation.holdout import Basis
from fstc_core.evaluation.judged import Judged
from fstc_core.files.table import name_key
from fstc_core.project.examples import Origin
from fstc_core.project.predictions import HELD_OUT, LIVE
from fstc_core.project.spot_check import spot_check
from fstc_core.project.store import Project

ENOUGH_TO_PREFER = 20


@dataclass(frozen=True)
class Conflict:
    """One text under several labels, or texts that differ only in case or spacing."""

    text_ids: list[int]
    class_ids: list[int]


def labels(project: Project) -> dict[Basis, list[tuple[int, int]]]:
    """Text ids with their classes, the most telling kind first."""
    examples = project.examples.for_training()
    tests = project.db.execute("select text_id, text, class_id from current_tests order by id")
    trained = {name_key(example.text) for example in examples}
    return {
        Basis.SPOT_CHECK: [
            (text_id, class_id) for _, text_id, class_id in spot_check(project).rows
        ],
        Basis.TEST_FILE: [(i, own) for i, text, own in tests if name_key(text) not in trained],
        Basis.HELD_OUT: [(example.id, example.class_id) for example in examples],
    }


def best[T: Sized](options: Mapping[Basis, T]) -> tuple[Basis, T]:
    """The first with enough texts, or else the largest."""
    return max(options.items(), key=lambda option: min(len(option[1]), ENOUGH_TO_PREFER))


def judged(project: Project, model: int) -> dict[Basis, list[Judged]]:
    """As far as they have been predicted. Only the live model can hold its examples out."""
    found = {}
    for basis, own in labels(project).items():
        if basis is not Basis.HELD_OUT or model == LIVE:
            found[basis] = _judged(project, HELD_OUT if basis is Basis.HELD_OUT else model, own)
    return found


def suspects(project: Project) -> list[Judged]:
    """The most suspicious first, less the labels that were changed or kept since."""
    standing = {(e.id, e.class_id) for e in project.examples.for_training() if not e.confirmed}
    found = map(tuple, (project.computed.get("audit") or {}).get("suspects", ()))
    judged = _judged(project, HELD_OUT, [pair for pair in found if pair in standing])
    return [each for each in judged if not each.is_right]


def _judged(project: Project, model: int, labelled: list[tuple[int, int]]) -> list[Judged]:
    guesses = project.predictions.of(model, (text_id for text_id, _ in labelled))
    return [
        Judged(text_id, class_id, guess.class_id, guess.confidence)
        for text_id, class_id in labelled
        if (guess := guesses.get(text_id))
    ]


def conflicts(project: Project) -> list[Conflict]:
    """A file's label against another, until a person has had the last word; and near twins."""
    disputed = project.db.execute(
        "select last.text_id, group_concat(distinct heir) from last_labels as last "
        "join standing_labels as given on given.text_id = last.text_id "
        "join heirs on heirs.class_id = given.class_id "
        "where last.origin = ? and given.origin != ? "
        "and exists (select 1 from present_rows where text_id = last.text_id) "
        "group by last.text_id having count(distinct heir) > 1",
        [Origin.IMPORT, Origin.BULK],
    )
    found = [Conflict([i], sorted(map(int, classes.split(",")))) for i, classes in disputed]
    twins = defaultdict(list)
    for example in project.examples.for_training():
        twins[name_key(example.text)].append(example)
    for own in twins.values():
        if len(class_ids := sorted({example.class_id for example in own})) > 1:
            found.append(Conflict([example.id for example in own], class_ids))
    return found


def learning_curve(project: Project) -> tuple[Basis, list[CurvePoint]]:
    """The live model's, as last worked out."""
    found = project.computed.get("audit") or {"basis": Basis.HELD_OUT, "curve": []}
    return Basis(found["basis"]), [CurvePoint(**point) for point in found["curve"]]


def progress(project: Project) -> object:
    """Changes when the assistant has more to show."""
    audited = (project.computed.get("audit") or {}).get("of")
    return audited, project.computed.get("scored"), project.computed.get("finished")
