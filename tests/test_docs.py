"""The examples in the docs, run as they are written."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from fstc_core.cli import main
from fstc_core.files.classes import parse_classes
from fstc_core.files.read import read_table
from fstc_core.lm import device

ROOT = Path(__file__).parents[1]


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)[1]


@pytest.mark.real_model
def test_the_python_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(example("docs/python.md", "python"), names := {})
    assert names["why"].label == "Sports"


def test_the_commands_example(tmp_path, monkeypatch, tiny_model):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(device.Device, "default_backbone", tiny_model())
    shutil.copytree(ROOT / "assets", "assets")
    for line in example("docs/commands.md", "sh").splitlines():
        assert CliRunner().invoke(main, shlex.split(line)[1:]).exit_code == 0, line
    assert len(read_table(tmp_path / "classified.xlsx").rows) == 40


def test_the_classes_example():
    (entry,) = parse_classes(example("docs/files.md", "toml").encode(), "classes.toml")
    assert (entry.spec.pinned, entry.spec.k) == (("world cup",), 20)
