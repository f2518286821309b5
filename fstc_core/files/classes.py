"""Classes, descriptions and label words as one TOML file that a person can read and edit."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import tomli_w

from fstc_core.errors import FstcError, listed
from fstc_core.files.read import decode
from fstc_core.task import MAX_LABEL_WORDS, ClassSpec

_PREAMBLE = """\
# Classes and their label words.
#   pinned  always label words of the class
#   banned  never label words of the class
#   k       how many words to find in the examples; leave it out to let their scores decide
#   found   the words found when this file was written

"""
_TYPES = {"name": str, "description": str, "k": int, "pinned": list, "banned": list, "found": list}


@dataclass(frozen=True)
class ClassEntry:
    spec: ClassSpec
    found: tuple[str, ...] = ()


def dump_classes(entries: Sequence[ClassEntry]) -> str:
    def block(entry: ClassEntry) -> str:
        fields = {**vars(entry.spec), "found": entry.found}
        return "[[class]]\n" + tomli_w.dumps(
            {key: fields[key] for key in _TYPES if fields[key] is not None}
        )

    return _PREAMBLE + "\n".join(map(block, entries))


def parse_classes(data: bytes, name: str) -> list[ClassEntry]:
    try:
        blocks = tomllib.loads(decode(data, name)).get("class")
    except tomllib.TOMLDecodeError as error:
        raise FstcError(f"{name} is not valid TOML: {error}. Mend that line.") from error
    if not isinstance(blocks, list) or not all(isinstance(b, dict) and "name" in b for b in blocks):
        raise FstcError(f'{name} lists no classes. Start each with [[class]], then name = "...".')
    return [_entry(block, name) for block in blocks]


def _entry(block: dict[str, Any], name: str) -> ClassEntry:
    where = f"The class {block['name']!r} in {name}"
    for key, value in block.items():
        if key not in _TYPES:
            raise FstcError(f"{where} has the unknown key {key!r}. Use only {listed(_TYPES)}.")
        words = value if isinstance(value, list) else []
        if type(value) is not _TYPES[key] or not all(isinstance(word, str) for word in words):
            shape = {
                str: "text in quotes",
                int: "a whole number",
                list: "a list of words in quotes",
            }
            raise FstcError(f"{where} has {key} = {value!r}. Make it {shape[_TYPES[key]]}.")
    if not 0 <= block.get("k", 0) <= MAX_LABEL_WORDS:
        raise FstcError(f"{where} has k = {block['k']}. Make it between 0 and {MAX_LABEL_WORDS}.")
    pinned, banned, found = (tuple(block.get(key, ())) for key in ("pinned", "banned", "found"))
    spec = ClassSpec(block["name"], block.get("description", ""), pinned, banned, block.get("k"))
    return ClassEntry(spec, found)
