"""A project's classes, and the label words that a person chose for them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlite_utils import Database

from fstc_core.errors import FstcError
from fstc_core.files.classes import ClassEntry
from fstc_core.files.table import name_key
from fstc_core.project.database import transaction
from fstc_core.project.history import History
from fstc_core.task import ClassSpec, normal_word

MAX_CLASSES = 1000


@dataclass(frozen=True)
class StoredClass:
    id: int
    spec: ClassSpec

    @property
    def name(self) -> str:
        return self.spec.name


class Classes:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self, *, deleted: bool = False) -> list[StoredClass]:
        """In the order in which they were added."""
        words: dict[tuple[int, str], tuple[str, ...]] = {}
        for class_id, choice, word in self._db.execute(
            "select heir, choice, word from word_choices join heirs using (class_id) "
            "where choice = 'pin' or heir = class_id order by id"
        ):
            words[class_id, choice] = (*words.get((class_id, choice), ()), word)
        rows = self._db.execute(
            "select id, name, description, k from class_states where deleted = ? order by id",
            [deleted],
        )
        return [
            StoredClass(
                id_,
                ClassSpec(name, about, words.get((id_, "pin"), ()), words.get((id_, "ban"), ()), k),
            )
            for id_, name, about, k in rows
        ]

    def names(self) -> dict[int, str]:
        return dict(
            self._db.execute("select id, name from class_states where not deleted order by id")
        )

    def name_of(self, class_id: int) -> str:
        if (name := self.names().get(class_id)) is None:
            raise FstcError(
                "That class has been deleted. Restore it on the Classes page, or pick another."
            )
        return name

    def add(self, name: str, description: str = "") -> int:
        with transaction(self._db):
            self.check_room(1)
            return self._insert(self._free_name(name), description, None)

    def ensure(self, names: Iterable[str], made_by: int | None = None) -> dict[str, int]:
        """Each name's class id, adding the classes that are new."""
        with transaction(self._db):
            keys = {name: name_key(name) for name in names}
            ids = {name_key(name): class_id for class_id, name in self.names().items()}
            self.check_room(len(set(keys.values()) - set(ids)))
            for name, key in keys.items():
                if key not in ids:
                    ids[key] = self._insert(_tidy(name), "", made_by)
        return {name: ids[key] for name, key in keys.items()}

    def check_room(self, count: int) -> None:
        if len(self.names()) + count > MAX_CLASSES:
            raise FstcError(
                f"A project holds at most {MAX_CLASSES:,} classes. "
                "If they come from a file, check that its label column is the right one."
            )

    def update(self, class_id: int, name: str, description: str) -> None:
        with transaction(self._db):
            fields = {"name": self._free_name(name, class_id), "description": description.strip()}
            self._db.table("classes").update(class_id, fields)

    def delete(self, class_id: int, move_to: int | None = None) -> int:
        """Its labels and pinned words go to `move_to`, or else wait for it. Returns the action."""
        if move_to == class_id:
            raise FstcError("A class cannot be merged into itself. Pick two different classes.")
        with transaction(self._db):
            name, heir = self.name_of(class_id), move_to and self.name_of(move_to)
            summary = f"Merged {name} into {heir}" if heir else f"Deleted the class {name}"
            action = History(self._db).record(summary)
            self._db.table("classes").update(class_id, {"removed_by": action, "heir": move_to})
        return action

    def restore(self, class_id: int) -> None:
        History(self._db).undo(self._db.table("classes").get(class_id)["removed_by"])

    def set_k(self, class_id: int, k: int | None) -> None:
        with transaction(self._db):
            self._db.table("classes").update(class_id, {"k": k})

    def pin(self, class_id: int, *words: str) -> None:
        """A word belongs to one class, so pinning it here also moves it from any other."""
        with transaction(self._db):
            for word in words:
                self._db.execute(
                    "delete from word_choices where word = ? and choice = 'pin'",
                    [normal_word(word)],
                )
                self._choose(class_id, word, "pin")

    def ban(self, class_id: int, *words: str) -> None:
        with transaction(self._db):
            for word in words:
                self._choose(class_id, word, "ban")

    def release(self, class_id: int, *words: str) -> None:
        """Leave the words to their scores again."""
        with transaction(self._db):
            for word in words:
                self._db.execute(
                    "delete from word_choices where word = ? "
                    "and class_id in (select class_id from heirs where heir = ?)",
                    [normal_word(word), class_id],
                )

    def merge_in(self, entries: Sequence[ClassEntry], *, pin_found: bool = False) -> None:
        """Add what a file says to what is here. Classes and choices that it leaves out stay."""
        with transaction(self._db):
            ids = self.ensure([entry.spec.name for entry in entries])
            for entry in entries:
                spec, class_id = entry.spec, ids[entry.spec.name]
                given = {"description": spec.description or None, "k": spec.k}
                self._db.table("classes").update(
                    class_id, {k: v for k, v in given.items() if v is not None}
                )
                self.pin(class_id, *spec.pinned, *(entry.found if pin_found else ()))
                self.ban(class_id, *spec.banned)

    def _choose(self, class_id: int, word: str, choice: str) -> None:
        if not normal_word(word):
            raise FstcError("A label word cannot be empty. Type a word or a short phrase.")
        self.release(class_id, word)
        self._db.execute(
            "insert into word_choices (class_id, word, choice) values (?, ?, ?)",
            [class_id, normal_word(word), choice],
        )

    def _insert(self, name: str, description: str, made_by: int | None) -> int:
        sql = "insert into classes (name, description, made_by) values (?, ?, ?) returning id"
        return int(self._db.execute(sql, [name, description.strip(), made_by]).fetchone()[0])

    def _free_name(self, name: str, own_id: int | None = None) -> str:
        for id_, other in self.names().items():
            if id_ != own_id and name_key(other) == name_key(name):
                raise FstcError(
                    f"There is already a class called {other!r}. Rename one of the two."
                )
        return _tidy(name)


def _tidy(name: str) -> str:
    if not name_key(name):
        raise FstcError("A class needs a name. Type one, such as 'Sports'.")
    return " ".join(name.split())
