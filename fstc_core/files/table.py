"""A user's table, and which of its columns hold the texts and the labels."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from fstc_core.errors import FstcError, listed

TEXT_HEADERS = (
    *("text", "texts", "sentence", "content", "body", "message", "review", "comment", "tweet"),
    *("utterance", "document", "question", "query", "answer", "response", "feedback"),
    "description",
)
# In order of preference.
LABEL_HEADERS = (
    *("label", "labels", "class", "category", "intent", "sentiment", "topic", "target", "tag"),
    *("classname", "labelname", "labeltext", "labelresponses"),
)
_ROWS_TO_GUESS_FROM = 100


def header_key(header: str) -> str:
    return re.sub(r"[\W_]+", "", header).casefold()


def name_key(name: str) -> str:
    """Labels that differ only in case, spacing, width or a closing full stop name one class."""
    key = " ".join(unicodedata.normalize("NFKC", name).split()).casefold()
    return key.removesuffix(".") or key


def cell_text(cell: Any) -> str:
    """A cell as a person sees it: Excel and JSON hold the label 1 as the number 1.0."""
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


@dataclass(frozen=True)
class Table:
    """Cells keep the type that the file gave them. `numbers` are the rows' places in the file."""

    name: str
    columns: list[str]
    rows: list[list[Any]]
    numbers: Sequence[int] = ()
    has_header: bool = True

    def headed_by(self, names: Iterable[str | None]) -> Table:
        """A first row that was taken for data is the header after all, if it has such a name."""
        first = list(map(cell_text, self.rows[0]))
        named = {header_key(name) for name in names if name and name not in self.columns}
        if self.has_header or not named & set(map(header_key, first)):
            return self
        return Table(self.name, first, self.rows[1:], self.numbers[1:])

    def number(self, row: int) -> int:
        return self.numbers[row] if self.numbers else row + 1

    def text_column(self, chosen: str | None = None, label_column: str | None = None) -> str:
        if len(self.columns) == 1 and chosen is None:
            return self.columns[0]
        if column := self._column(chosen, TEXT_HEADERS[:1]):
            return column
        usual = [name for name in self.columns if header_key(name) in TEXT_HEADERS]
        if len(usual := [name for name in usual if name != label_column]) == 1:
            return usual[0]
        if usual:
            raise FstcError(
                f"The texts of {self.name} could be in any of {listed(usual)}. "
                "Name one with --text-column."
            )
        labels = self.label_column(label_column)
        others = [name for name in self.columns if name.strip() and name != labels]
        if len(others) == 1:
            return others[0]
        raise self._missing("text")

    def wordiest_column(self) -> str:
        """A guess at the column of texts, for where a person will see it and can change it."""
        sample = self.rows[:: max(1, len(self.rows) // _ROWS_TO_GUESS_FROM)]

        def letters(index: int) -> int:
            return sum(map(str.isalpha, "".join({cell_text(row[index]) for row in sample})))

        return self.columns[max(range(len(self.columns)), key=letters)]

    def label_column(self, chosen: str | None = None) -> str | None:
        return self._column(chosen, LABEL_HEADERS)

    def columns_to_learn_from(
        self, text_column: str | None, label_column: str | None
    ) -> tuple[str, str | None]:
        """The column of texts, and that of labels if there is one."""
        texts, labels = self.text_column(text_column, label_column), self.label_column(label_column)
        if texts == labels:
            raise FstcError(
                f"The column {texts!r} of {self.name} cannot be both the texts and the labels. "
                "Give a column of each."
            )
        return texts, labels

    def texts(self, column: str | None = None) -> list[str]:
        index = self.columns.index(self.text_column(column))
        for place, row in enumerate(self.rows):
            if isinstance(row[index], list | dict):
                raise self._several(place, "text", row[index])
        return [cell_text(row[index]) for row in self.rows]

    def labels(self, column: str | None = None, known: Iterable[str] = ()) -> list[str]:
        """Each row's one label, or ""."""
        lists = self.label_lists(column, known)
        for place, labels in enumerate(lists):
            if len(labels) > 1:
                raise self._several(place, "label", labels)
        return ["".join(labels) for labels in lists]

    def label_lists(self, column: str | None = None, known: Iterable[str] = ()) -> list[list[str]]:
        """Each row's labels, spelled as in `known`, or else as most rows spell them."""
        if (found := self.label_column(column)) is None:
            raise self._missing("label")
        index, lists = self.columns.index(found), []
        for place, row in enumerate(self.rows):
            cells = row[index] if isinstance(row[index], list) else [row[index]]
            if any(isinstance(cell, list | dict) for cell in cells):
                raise self._several(place, "label", row[index])
            lists.append([label for cell in cells if (label := " ".join(cell_text(cell).split()))])
        counts = Counter(label for labels in lists for label in labels)
        spellings: dict[str, str] = {}
        for name in [*known, *(label for label, _ in counts.most_common())]:
            spellings.setdefault(name_key(name), name)

        def meant(label: str) -> list[str]:
            # doccano's CSV joins labels with #, but "C#" and "#1" are single names.
            parts = list(map(name_key, label.split("#")))
            keys = parts if all(part in spellings for part in parts) else [name_key(label)]
            return [spellings[key] for key in keys]

        meanings = {label: meant(label) for label in counts}
        return [list(dict.fromkeys(n for label in own for n in meanings[label])) for own in lists]

    def examples(
        self,
        text_column: str | None = None,
        label_column: str | None = None,
        known: Iterable[str] = (),
    ) -> tuple[list[str], list[str]]:
        """The texts and labels of the rows that have both."""
        text_column, _ = self.columns_to_learn_from(text_column, label_column)
        rows = zip(self.texts(text_column), self.labels(label_column, known), strict=True)
        pairs = [(text, label) for text, label in rows if text.strip() and label]
        if not pairs:
            raise FstcError(
                f"No row of {self.name} has both a text and a label. Check the columns."
            )
        return [text for text, _ in pairs], [label for _, label in pairs]

    def examples_of(
        self,
        classes: Sequence[str],
        text_column: str | None = None,
        label_column: str | None = None,
    ) -> tuple[list[str], list[str]]:
        """Like `examples`, where each label must be one of `classes`."""
        texts, labels = self.examples(text_column, label_column, classes)
        if unknown := sorted(set(labels) - set(classes)):
            raise FstcError(
                f"{self.name} has labels that are not among the classes: {listed(unknown)}. "
                f"The classes are {listed(classes)}. Correct or remove those rows."
            )
        return texts, labels

    def with_columns(self, added: dict[str, list[Any]]) -> Table:
        """Columns added at the right. One that is already there under such a name is kept."""
        rows = [[*row, *cells] for row, *cells in zip(self.rows, *added.values(), strict=True)]
        columns = list(self.columns)
        for name in added:
            if name in columns:
                columns[columns.index(name)] = unused_name(f"earlier_{name}", columns)
            columns.append(name)
        return Table(self.name, columns, rows)

    def _several(self, row: int, role: str, values: object) -> FstcError:
        return FstcError(
            f"Row {self.number(row)} of {self.name} has several values as its {role}: "
            f"{listed([values])}. Give each row one {role}, as in "
            '{"text": "...", "label": "..."}.'
        )

    def _column(self, chosen: str | None, usual: Sequence[str]) -> str | None:
        if chosen in self.columns:
            return chosen
        for key in usual if chosen is None else [header_key(chosen)]:
            matches = [column for column in self.columns if header_key(column) == key]
            if len(matches) > 1:
                raise FstcError(
                    f"{self.name} has the columns {listed(matches)}, and either could be meant. "
                    "Rename one of them."
                )
            if matches:
                return matches[0]
        if chosen is not None:
            raise FstcError(
                f"{self.name} has no column {chosen!r}. Its columns are {listed(self.columns, 20)}."
            )
        return None

    def _missing(self, role: str) -> FstcError:
        return FstcError(
            f"{self.name} has no column called {role!r}. "
            f"Its columns are {listed(self.columns, 20)}. "
            f"Rename the one with the {role}s, or name it with --{role}-column."
        )


def unused_name(name: str, taken: Iterable[str]) -> str:
    used = set(taken)
    options = (name if count == 1 else f"{name}_{count}" for count in range(1, len(used) + 2))
    return next(option for option in options if option not in used)
