"""Other labelling tools' exports, as plain records of a text, a label and other columns."""

import re
from typing import Any

type Record = dict[str, Any]

_FASTTEXT_LABEL = re.compile(r"(?:^|\s)__label__(\S+)")


def plain_records(records: list[Record]) -> list[Record]:
    """Records that no known tool wrote stay as they are."""
    for wrote, plain in (
        (_is_label_studio, _label_studio),
        (_is_argilla, _argilla),
        (_is_prodigy, _prodigy),
    ):
        if all(map(wrote, records)):
            return list(map(plain, records))
    return records


def fasttext_records(lines: list[str]) -> list[Record] | None:
    """None unless the first line starts or ends with a label."""
    words = lines[0].split() if lines else [""]
    if not any(word.startswith("__label__") for word in (words[0], words[-1])):
        return None
    return [
        {"text": _FASTTEXT_LABEL.sub("", line).strip(), "label": _FASTTEXT_LABEL.findall(line)}
        for line in lines
    ]


def _is_label_studio(record: Record) -> bool:
    return isinstance(record.get("data"), dict) and (
        "annotations" in record or record.keys() <= {"id", "data", "predictions", "meta"}
    )


def _label_studio(record: Record) -> Record:
    """Its `predictions` are a model's, and so are no labels."""
    labels = [
        choice
        for annotation in _objects(record.get("annotations"))
        if not annotation.get("was_cancelled")
        for result in _objects(annotation.get("result"))
        for value in _objects(result.get("value"))
        for choice in _listed(value.get("choices"))
    ]
    return _labelled(_kept(record, "id") | record["data"], labels)


def _is_argilla(record: Record) -> bool:
    return isinstance(record.get("fields"), dict) and "responses" in record


def _argilla(record: Record) -> Record:
    questions = {
        name: [
            label
            for response in _objects(responses)
            if response.get("status") not in ("discarded", "draft")
            for label in _listed(response.get("value"))
        ]
        for answers in _objects(record.get("responses"))
        for name, responses in answers.items()
    }
    # Each question is a column, so that a person can pick the one with the classes.
    return _kept(record, "id") | _inner(record, "metadata") | _inner(record, "fields") | questions


def _is_prodigy(record: Record) -> bool:
    # A survey may have a column of answers too, but not these three beside a label.
    is_judged = record.get("answer") in ("accept", "reject", "ignore")
    return "_task_hash" in record or (is_judged and bool({"label", "accept"} & record.keys()))


def _prodigy(record: Record) -> Record:
    chosen = _listed(record["accept"] if "accept" in record else record.get("label"))
    options = {str(each.get("id")): each.get("text") for each in _objects(record.get("options"))}
    # An option's id is its name, unless it is a mere number.
    names = [(options.get(str(id_)) or id_) if isinstance(id_, int) else id_ for id_ in chosen]
    own = ("label", "accept", "answer", "options", "config", "meta", "tokens", "spans")
    others = {k: v for k, v in record.items() if k not in own and not k.startswith("_")}
    labels = names if record.get("answer") == "accept" else []
    return _labelled(_inner(record, "meta") | others, labels)


def _labelled(columns: Record, labels: list[Any]) -> Record:
    earlier = {"earlier_label": columns["label"]} if "label" in columns else {}
    return columns | earlier | {"label": labels}


def _kept(record: Record, key: str) -> Record:
    return {key: record[key]} if key in record else {}


def _inner(record: Record, key: str) -> Record:
    return dict(record[key]) if isinstance(record.get(key), dict) else {}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _objects(value: Any) -> list[Record]:
    return [each for each in _listed(value) if isinstance(each, dict)]
