import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fstc_core import FstcError
from fstc_core.files.read import parse_table, read_table
from fstc_core.files.table import Table
from fstc_core.files.write import WRITABLE, check_destination, write_table

TEXTS = ["Café prices rose, again", "Das Spiel war schön", "Très déçu par le résultat"]
LABELS = ["NA", "01", "NA"]
CLEAN = 'text,label\n"{}",NA\n{},01\n{},NA\n'.format(*TEXTS)
ROWS = list(zip(TEXTS, LABELS, strict=True))


def joined(separator, header="text{0}label\n", row="{1}{0}{2}\n"):
    return header.format(separator) + "".join(row.format(separator, *cells) for cells in ROWS)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", CLEAN.encode()),
        ("a.csv", CLEAN.encode("utf-8-sig")),
        ("a.csv", CLEAN.encode("cp1252")),
        ("a.csv", CLEAN.replace("\n", "\r\n").encode()),
        ("a.csv", CLEAN.replace("\n", "\r").encode()),
        ("a.csv", CLEAN.replace("\n", "\n\n,\n").encode()),
        ("a.csv", f"Survey of May,\n\n{CLEAN}".encode()),
        ("a.csv", CLEAN.removeprefix("text,label\n").encode()),
        ("a.csv", joined(";").encode()),
        ("a.csv", f"sep=|\n{joined('|')}".encode()),
        ("a.csv", joined(";", " Review ;CATEGORY\n").encode()),
        ("a.csv", joined(";", ";text;label;;\n", "7;{1};{2};;\n").encode()),
        ("a.txt", joined("\t").encode("utf-16")),
        ("a.jsonl", "\n".join(json.dumps({"text": t, "label": c}) for t, c in ROWS).encode()),
        ("a.json", json.dumps([{"text": t, "label": c} for t, c in ROWS]).encode()),
    ],
)
def test_files_as_people_save_them(name, data):
    assert parse_table(data, name).examples() == (TEXTS, LABELS)


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        (
            "a.csv",
            "How to reset,Question\nIt fails,Bug\nWhy,Question",
            ["How to reset", "It fails", "Why"],
        ),
        ("a.csv", "Feedback,,\n\nid,text,label\n1,a,x\n2,b,x", ["a", "b"]),
        ("a.csv", "Too slow\nIt never came", ["Too slow", "It never came"]),
        ("a.csv", ",review_body\n0,a\n1,b", ["a", "b"]),
        ("a.csv", "Comments\nSlow, and rude\nGood, thanks", ["Slow, and rude", "Good, thanks"]),
        ("a.csv", "text\nHi, question\nLate", ["Hi, question", "Late"]),
        ("a.csv", 'text\na\n""\n\nb\n""', ["a", "", "b"]),
        ("a.csv", 'label, text\nx, "Slow, and rude"', ["Slow, and rude"]),
        ("a.txt", "Hello, question, where is it\nLate", ["Hello, question, where is it", "Late"]),
        ("a.tsv", 'text\tlabel\n"I loved it\tx\n15"\ty', ['"I loved it', '15"']),
        ("a.tsv", 'text\tlabel\n"a\nb ""c"""\tx', ['a\nb "c"']),
    ],
)
def test_no_text_is_lost_split_or_taken_from_another_column(name, content, texts):
    table = parse_table(content.encode(), name)
    assert table.texts() == texts


def test_a_named_column_settles_whether_the_first_row_is_a_header(tmp_path):
    (path := tmp_path / "a.csv").write_text("What could we do better?\nOpen later\n")
    assert read_table(path, "what could we do better").texts() == ["Open later"]


def test_ids_and_times_pass_through_a_spreadsheet(tmp_path):
    row = ["a", 7, pd.Timestamp("2024-05-01 10:30")]
    write_table(Table("", ["text", "id", "at"], [row]), tmp_path / "a.xlsx")
    (read,) = read_table(tmp_path / "a.xlsx").rows
    assert (read, type(read[1])) == (row, int)


def test_parquet_takes_an_empty_object(tmp_path):
    write_table(Table("", ["text", "meta"], [["a", {}]]), tmp_path / "a.parquet")
    assert read_table(tmp_path / "a.parquet").rows == [["a", "{}"]]


def test_a_plain_text_file_is_one_text_a_line():
    lines = ['Great, "really", would buy', "Bad; late"]
    assert parse_table("\n\n".join(lines).encode(), "a.txt").texts() == lines


def test_labels_that_differ_in_case_or_spacing_are_one_class():
    table = parse_table("text,label\na,sports.\nb, Sports\nc,Sports \nd,Ｓports".encode(), "a.csv")
    assert table.labels() == ["Sports"] * 4


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", b"", "no rows"),
        ("a.csv", b"text,label\na,x\nb, c,y\n", "Row 3 of a.csv has 3 cells"),
        ("a.csv", b'text,label\n"open,x\nb,y\n', "Row 2 of a.csv has a quotation mark"),
        ("a.csv", b"id,words,label\n1,a,x\n", "no column called 'text'.*'words'.*--text-column"),
        ("a.csv", b"text,kind\na,x\n", "no column called 'label'"),
        ("a.csv", b"label\nx\ny\n", "both the texts and the labels"),
        ("a.jsonl", b'{"text": "a"}\n{oops', "Line 2"),
        ("a.jsonl", b'{"text": "a", "label": ["x", "y"]}', "one label"),
        ("a.json", b'{"text": ["a", "b"], "label": ["x", "y"]}', "several values as its text"),
        ("a.jsonl", rb'{"text": "cut \ud83d"}', "half an emoji"),
        ("a.csv", b"question,answer,label\na,b,x\n", "any of 'question', 'answer'"),
        ("a.xlsx", b"text,label", "not a readable spreadsheet"),
        ("a.parquet", b"text,label", "not a readable Parquet"),
    ],
)
def test_a_faulty_file_gets_its_cause(name, data, message):
    with pytest.raises(FstcError, match=message):
        parse_table(data, name).examples()


cells = st.sampled_from(["=1+1", "'=x", "-5", "+a", "@b", "01", "NA", 'a"b', "a\nb", "a;b,c"])
cells |= st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1)


@pytest.mark.parametrize("kind", WRITABLE)
@given(st.lists(st.lists(cells, min_size=2, max_size=2), min_size=1, max_size=4))
def test_we_read_what_we_wrote(tmp_path_factory, kind, rows):
    path = tmp_path_factory.getbasetemp() / f"table.{kind}"
    write_table(Table("", ["text", "other"], rows), path)
    assert read_table(path).rows == rows


def test_a_csv_holds_no_formula_and_keeps_numbers(tmp_path):
    write_table(Table("", ["text"], [["=SUM(A1)"], ["-1.5"]]), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == b"\xef\xbb\xbftext\r\n'=SUM(A1)\r\n-1.5\r\n"


def test_added_columns_replace_nothing():
    table = Table("", ["text", "confidence"], [["a", "mine"]]).with_columns({"confidence": [1]})
    assert dict(zip(table.columns, *table.rows, strict=True)) == {
        "text": "a",
        "earlier_confidence": "mine",
        "confidence": 1,
    }


def test_the_input_is_never_the_destination(tmp_path):
    (source := tmp_path / "a.csv").touch()
    with pytest.raises(FstcError, match="is the input"):
        check_destination(tmp_path / "." / "a.csv", source)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.xlsx").write_text("old")
    with pytest.raises(FstcError, match="does not fit in Excel"):
        write_table(Table("", ["text"], [["a" * 40_000]]), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
