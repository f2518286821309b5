import json

import pyarrow.json
import pytest

from fstc_core import FstcError
from fstc_core.files.read import parse_table
from fstc_core.files.table import Table
from fstc_core.files.write import write_table


def lines(*records):
    return "\n".join(map(json.dumps, records))


def studio(text, *annotations):
    guess = [{"result": [{"type": "choices", "value": {"choices": ["guess"]}}]}]
    return {"id": 1, "data": {"text": text}, "annotations": annotations, "predictions": guess}


def chose(label, **more):
    return {"result": [{"type": "choices", "value": {"choices": [label]}}], **more}


def argilla(text, *labels):
    responses = {"label": [{"value": label} for label in labels]} if labels else {}
    return {
        "fields": {"text": text},
        "responses": responses,
        "suggestions": {"label": {"value": "z"}},
    }


EXPORTS = {
    "doccano.jsonl": lines(
        *({"text": t, "label": own} for t, own in [("a", ["x"]), ("b", []), ("c", ["y"])])
    ),
    "older doccano.jsonl": lines(
        {"text": "a", "labels": ["x"]}, {"text": "b"}, {"text": "c", "labels": ["y"]}
    ),
    "doccano.csv": "id,text,label,Comments\n1,a,x,[]\n2,b,,[]\n3,c,y,[]\n",
    "label studio.json": json.dumps(
        [
            studio("a", chose("x"), chose("x")),
            studio("b", chose("x", was_cancelled=True)),
            studio("c", chose("y")),
        ]
    ),
    "prodigy.jsonl": lines(
        {"text": "a", "label": "x", "answer": "accept"},
        {"text": "b", "label": "x", "answer": "reject"},
        {"text": "c", "accept": [2], "options": [{"id": 2, "text": "y"}], "answer": "accept"},
    ),
    "argilla.json": json.dumps([argilla("a", "x", "x"), argilla("b"), argilla("c", "y")]),
    "flat argilla.jsonl": lines(
        *(
            {"text": t, "label.responses": own}
            for t, own in [("a", ["x"]), ("b", None), ("c", ["y"])]
        )
    ),
    "fasttext.txt": "__label__x a\nb\n\nc __label__y\n",
    "fasttext.train": "__label__x a\nb\n__label__y c\n",
}


@pytest.mark.parametrize("name", EXPORTS)
def test_another_tools_export_gives_its_peoples_labels_alone(name):
    table = parse_table(EXPORTS[name].encode(), name)
    assert (table.texts(), table.labels()) == (["a", "b", "c"], ["x", "", "y"])


def test_labels_joined_by_a_hash_are_several_only_if_each_is_a_label():
    table = parse_table(b"text,label\na,x\nb,y\nc,x#y\nd,C#\n", "a.csv")
    assert table.label_lists()[2:] == [["x", "y"], ["C#"]]
    with pytest.raises(FstcError, match=r"Row 4 .* several values"):
        table.labels()


def test_a_survey_with_a_column_of_answers_is_not_taken_for_prodigys():
    table = parse_table(lines({"text": "a", "answer": "reject"}).encode(), "a.jsonl")
    assert table.rows == [["a", "reject"]]


def test_json_lines_have_one_type_a_column_as_arrow_needs(tmp_path):
    rows = [["a", 1, 1, float("nan")], ["b", "", "two", 0.5]]
    write_table(Table("", ["text", "count", "mixed", "score"], rows), tmp_path / "a.jsonl")
    assert pyarrow.json.read_json(tmp_path / "a.jsonl").to_pydict() == {
        "text": ["a", "b"],
        "count": [1, None],
        "mixed": ["1", "two"],
        "score": [None, 0.5],
    }


def test_the_wordiest_column_is_the_guess_whatever_the_headers_say():
    rows = [
        [f"2026-03-1{n} 08:00:00", "North West England", f"Parcel {n} was late"] for n in range(3)
    ]
    assert Table("", ["When", "Where", "Q7"], rows).wordiest_column() == "Q7"
