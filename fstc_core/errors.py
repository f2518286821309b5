"""The one error that a user can fix."""

from collections.abc import Iterable


class FstcError(ValueError):
    """Says what happened, shows the value and says what to do.

    It is a ValueError because that is what scikit-learn's callers expect of bad input.
    """


def listed(values: Iterable[object], most: int = 8) -> str:
    """The first few values, quoted, for use in a message."""
    quoted = [repr(str(value)[:60]) for value in values]
    more = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more
