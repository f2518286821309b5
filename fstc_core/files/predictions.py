"""A table with a model's answers added: what the page downloads and the command writes."""

from collections.abc import Sequence

from fstc_core.decision import Answer
from fstc_core.files.table import Table


def with_predictions(table: Table, answers: Sequence[Answer | None]) -> Table:
    """A row without a text has no answer, and keeps its place."""
    return table.with_columns(
        {
            "predicted_label": [answer.label if answer else None for answer in answers],
            "confidence": [round(answer.confidence, 4) if answer else None for answer in answers],
        }
    )
