"""A project's classes, and the label words that a person chose for them."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlite_utils import Database

from fstc_core.errors import FstcError
from fstc_core.files.classes import ClassEntry
from fstc_core.files.table import name_key
from fstc_core.project.database import transaction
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
        for row in self._db.query("select * from word_choices order by id"):
            key = (row["class_id"], row["choice"])
            words[key] = (*words.get(key, ()), row["word"])
        rows = self._db.execute(
            "select id, name, description, k from classes where deleted = ? order by id", [deleted]
        )
        return [
            StoredClass(
                id_,
                ClassSpec(name, about, words.get((id_, "pin"), ()), words.get((id_, "ban"), ()), k),
            )
            for id_, name, about, k in rows
        ]

    def add(self, name: str, description: str = "") -> int:
        with transaction(self._db):
            return self._insert(self._free_name(name), description)

    def ensure(self, names: Sequence[str]) -> dict[str, int]:
        """Each name's class id, adding the classes that are new."""
        with transaction(self._db):
            ids = {name_key(stored.name): stored.id for stored in self.all()}
            for name in dict.fromkeys(names):
                if name_key(name) not in ids:
                    ids[name_key(name)] = self.add(name)
        return {name: ids[name_key(name)] for name in names}

    def update(self, class_id: int, name: str, description: str) -> None:
        with transaction(self._db):
            fields = {"name": self._free_name(name, class_id), "description": description.strip()}
            self._db.table("classes").update(class_id, fields)

    def delete(self, class_id: int, move_to: int | None = None) -> None:
        """Its labels and pinned words go to `move_to`, or else wait for it to be restored."""
        with transaction(self._db):
            if move_to is not None:
                current = "from labels where class_id = :old and not removed"
                names = {"old": class_id, "new": move_to}
                self._db.execute(
                    f"insert into labels (text_id, class_id, origin) "
                    f"select text_id, :new, origin {current}",
                    names,
                )
                self._db.execute("update labels set removed = 1 where class_id = :old", names)
                self._db.execute(
                    "update test_examples set class_id = :new where class_id = :old", names
                )
                for table, which in (("reviews", ""), ("word_choices", "and choice = 'pin'")):
                    self._db.execute(
                        f"update or ignore {table} set class_id = :new "
                        f"where class_id = :old {which}",
                        names,
                    )
            self._db.table("classes").update(class_id, {"deleted": 1})

    def restore(self, class_id: int) -> None:
        with transaction(self._db):
            self._free_name(self._db.table("classes").get(class_id)["name"], class_id)
            self._db.table("classes").update(class_id, {"deleted": 0})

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
                    "delete from word_choices where class_id = ? and word = ?",
                    [class_id, normal_word(word)],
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
        self._db.execute(
            "insert or replace into word_choices (class_id, word, choice) values (?, ?, ?)",
            [class_id, normal_word(word), choice],
        )

    def _insert(self, name: str, description: str) -> int:
        if self._db.table("classes").count_where("not deleted") >= MAX_CLASSES:
            raise FstcError(
                f"A project holds at most {MAX_CLASSES:,} classes. "
                "If they come from a file, check that its label column is the right one."
            )
        sql = "insert into classes (name, description) values (?, ?) returning id"
        return int(self._db.execute(sql, [name, description.strip()]).fetchone()[0])

    def _free_name(self, name: str, own_id: int | None = None) -> str:
        if not name_key(name):
            raise FstcError("A class needs a name. Type one, such as 'Sports'.")
        for id_, other in self._db.execute(
            "select id, name from classes where not deleted"
        ).fetchall():
            if id_ != own_id and name_key(other) == name_key(name):
                raise FstcError(
                    f"There is already a class called {other!r}. Rename one of the two."
                )
        return " ".join(name.split())
