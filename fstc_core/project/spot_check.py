"""A random sample of the rows that are left to the model, labelled without its suggestions.

Every row has a random draw, and the sample is the rows with the lowest. So a text that fills many
rows is likelier to be in it, as it is likelier to meet the model.
"""

from dataclasses import dataclass

from fstc_core.project.examples import FOR_TRAINING, Origin
from fstc_core.project.store import Project

LEFT_TO_MODEL = f"text_id not in (select text_id from current_labels where {FOR_TRAINING})"
_CHECKED = f"(select text_id from current_labels where origin = '{Origin.CHECK}')"
# A text that was too hard to label is still one that the model has to sort.
_PASSED = "(select text_id from standing_skips where in_check)"
_LAST_DRAW = f"""(
    select max(first) from (
        select min(draw) as first from present_rows where text_id in {_CHECKED} group by text_id
    )
)"""


@dataclass(frozen=True)
class SpotCheck:
    rows: list[tuple[int, int, int]]  # each one's id, its text's id and its class
    skipped: int
    missing: int  # rows that belong in the sample and came later, as with another import


def upcoming(project: Project, count: int) -> list[int]:
    """The next texts to check."""
    ids: dict[int, None] = {}
    for (text_id,) in project.db.execute(
        f"select text_id from present_rows where {LEFT_TO_MODEL} and text_id not in {_CHECKED} "
        f"and text_id not in {_PASSED} order by draw"
    ):
        if len(ids) == count:
            break
        ids[text_id] = None
    return list(ids)


def spot_check(project: Project) -> SpotCheck:
    drawn = project.db.execute(
        f"select id, text_id, text_id in {_PASSED} from present_rows "
        f"where draw <= {_LAST_DRAW} and {LEFT_TO_MODEL} order by draw"
    ).fetchall()
    labels = project.examples.labels_of(text_id for _, text_id, _ in drawn)
    checked = {i: class_id for i, (class_id, origin) in labels.items() if origin is Origin.CHECK}
    rows = [(row, text_id, checked[text_id]) for row, text_id, _ in drawn if text_id in checked]
    skipped = sum(is_passed for _, text_id, is_passed in drawn if text_id not in checked)
    return SpotCheck(rows, skipped, len(drawn) - len(rows) - skipped)
