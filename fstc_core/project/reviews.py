"""A person's verdicts on augmented candidates."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from sqlite_utils import Database

from fstc_core.project.database import transaction
from fstc_core.project.settings import Settings
from fstc_core.task import Example, Review, Template, pool_order


class Reviews:
    """Stored by text, class and template, so a relabelled text's verdicts wait for its return."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, sources: Mapping[tuple[int, int], Example]) -> tuple[Review, ...]:
        """The verdicts on the given examples, which are keyed by text id and class id."""
        # A class's own verdict comes last, and so outranks that of one merged into it.
        rows = self._db.query(
            "select * from reviews join heirs using (class_id) "
            "order by text_id, template, heir = class_id"
        )
        verdicts = {
            (row["text_id"], row["template"]): Review(
                sources[row["text_id"], row["heir"]],
                Template(row["template"]),
                bool(row["approved"]),
                Template(row["edited_template"]) if row["edited_template"] else None,
                row["edited_text"],
            )
            for row in rows
            if (row["text_id"], row["heir"]) in sources
        }
        return tuple(verdicts.values())

    def save(
        self, reviews: Iterable[Review], class_ids: list[int], templates: tuple[Template, ...]
    ) -> None:
        """`class_ids` and `templates` are those that the candidates were made with.

        The templates stop following the project's own, which would leave the verdicts behind.
        """
        with transaction(self._db):
            settings = Settings(self._db)
            if not settings.augmentation.templates:
                settings.augmentation = replace(settings.augmentation, templates=templates)
            for review in reviews:
                edited = review.edited_template and review.edited_template.pattern
                self._db.execute(
                    "insert or replace into reviews "
                    "select id, ?, ?, ?, ?, ? from texts where pool_order = ? and text = ?",
                    [
                        class_ids[review.source.label],
                        review.template.pattern,
                        review.approved,
                        edited,
                        review.edited_text,
                        pool_order(review.source.text),
                        review.source.text,
                    ],
                )

    def forget(self, class_ids: Iterable[int]) -> None:
        """Leave those classes' candidates to the selector again."""
        with transaction(self._db):
            self._db.conn.executemany(
                "delete from reviews where class_id in (select class_id from heirs where heir = ?)",
                [[id_] for id_ in class_ids],
            )
