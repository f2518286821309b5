import pytest
from hypothesis import given
from hypothesis import strategies as st

from fstc_core import FstcError
from fstc_core.files.classes import ClassEntry, dump_classes, parse_classes
from fstc_core.task import ClassSpec

text = st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]))
words = st.lists(text, max_size=3).map(tuple)
specs = st.builds(ClassSpec, text, text, words, words, st.none() | st.integers(0, 100))


@given(st.lists(st.builds(ClassEntry, specs, words), min_size=1, max_size=3))
def test_we_read_what_we_wrote(entries):
    assert parse_classes(dump_classes(entries).encode(), "classes.toml") == entries


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name = ", "not valid TOML"),
        ("name = 'a'", "lists no classes"),
        ("[[class]]\nname = 'a'\npined = []", "unknown key 'pined'"),
        ("[[class]]\nname = 'a'\npinned = 'goal'", "a list of words"),
        ("[[class]]\nname = 'a'\nk = -1", "between 0 and 100"),
    ],
)
def test_a_faulty_file_gets_its_cause(content, message):
    with pytest.raises(FstcError, match=message):
        parse_classes(content.encode(), "classes.toml")
