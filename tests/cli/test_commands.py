import json
import shlex

import pytest
from click.testing import CliRunner

from fstc_core import FewShotClassifier
from fstc_core.cli import main
from fstc_core.files.read import read_table
from tests import tiny


@pytest.fixture
def fstc(tmp_path, monkeypatch, fitted, tiny_model):
    monkeypatch.chdir(tmp_path)
    fitted.save("model")
    for name in ("examples.csv", "test.csv"):
        (tmp_path / name).write_bytes((tiny.SAMPLE / name).read_bytes())

    def run(line, status=0):
        models = {"TINY": tiny_model(), "HEADLESS": tiny_model("headless")}
        result = CliRunner().invoke(main, [models.get(word, word) for word in shlex.split(line)])
        assert result.exit_code == status, (result.output, result.exception)
        return result.stderr if status else result.stdout

    return run


def test_the_command_and_python_give_the_same_answers(fstc, tiny_model, news, tmp_path):
    fstc("fit examples.csv --out new --method amlda --model TINY --seed 3")
    fstc("predict new test.csv --out out.xlsx")
    texts, labels = tiny.sample("test.csv")
    answers = FewShotClassifier("amlda", model=tiny_model(), seed=3).fit(*news).answer(texts)
    assert [
        [t, c, a.label, round(a.confidence, 4)]
        for t, c, a in zip(texts, labels, answers, strict=True)
    ] == read_table(tmp_path / "out.xlsx").rows


def test_the_default_learns_from_a_pool_as_it_does_in_python(fstc, tiny_model, news):
    assert "40 unlabelled texts" in fstc(
        "fit examples.csv --unlabelled test.csv --out new --model TINY"
    )
    texts = tiny.sample("test.csv")[0]
    direct = FewShotClassifier(model=tiny_model()).fit(*news, unlabelled=texts)
    assert FewShotClassifier.load("new").answer(texts) == direct.answer(texts)


def test_cpcl_serves_class_names_after_source_tasks(fstc, tmp_path):
    (tmp_path / "tasks").mkdir()
    (tmp_path / "examples.csv").rename(tmp_path / "tasks" / "news.csv")
    said = fstc("fit --classes Yes,No --method cpcl --source-tasks tasks --episodes 2 --out new")
    assert "With no examples: 'No', 'Yes'" in said
    assert FewShotClassifier.load("new").model_.joiner.layers[-1].weight.any()
    assert "no label words" in fstc("words new", status=2)


def test_evaluate(fstc, fitted):
    scores = json.loads(fstc("evaluate model test.csv --json"))
    assert scores["accuracy"] == fitted.score(*tiny.sample("test.csv"))
    assert f"macro-F1 {scores['macro_f1']:.1%}, on 40 texts" in fstc("evaluate model test.csv")


def test_a_projects_word_choices_reach_the_saved_model(fstc, project):
    project.classes.pin(2, "cup final")
    project.classes.ban(2, "sports")
    fstc(f"fit '{project.folder}' --out new")
    words = json.loads(fstc("words new --json"))["Sports"]
    assert {"cup final", "sports"} & {word["word"] for word in words} == {"cup final"}
    assert words[0]["bmi"] > 0
    assert "cup final" in fstc("words new")


def test_import_then_export(fstc, tmp_path):
    assert "Imported 20 rows" in fstc("import news examples.csv")
    assert "40 texts" in fstc("import news test.csv --test")
    fstc("export news --out out.jsonl")
    assert read_table(tmp_path / "out.jsonl").examples() == tiny.sample("examples.csv")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit one.csv --out new", "at least two classes"),
        ("fit one.csv --out new --classes x,y --method amlda", "no examples for 'y'"),
        ("fit examples.csv --out new --classes x,y", "not among the classes"),
        ("fit examples.csv --out new --text-column body", "no column 'body'"),
        ("fit examples.csv --out new --template '{text} It was.'", "no {mask}"),
        ("fit examples.csv --out new --model HEADLESS", "no mask head"),
        ("fit examples.csv --out .", "would delete them"),
        ("fit examples.csv --out one.csv/model", "No folder can be made"),
        ("fit --out new", "name the classes"),
        ("fit examples.csv --out new --epochs 2", "only with --method amlda"),
        ("fit examples.csv --out new --unlabelled absent.csv", "Could not read"),
        ("fit examples.csv --out new --method cpcl --source-tasks .", "'one.csv' has fewer"),
        ("fit examples.csv --out new --method cpcl --model model", "not trained with CPCL"),
        ("fit absent.csv --out new", "Could not read"),
        ("predict model test.csv --out test.csv", "is the input"),
        ("predict model test.csv --out out.doc", "End it with"),
        ("predict absent test.csv --out out.csv", "not a model"),
        ("evaluate model one.csv", "not among the classes"),
        ("import new examples.csv --label-column kind", "no column 'kind'"),
        ("export absent --out out.csv", "not a project"),
    ],
)
def test_a_mistake_exits_2_with_advice_and_changes_nothing(fstc, tmp_path, line, message):
    (tmp_path / "one.csv").write_text("text,label\na,x\nb,x\n")
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    assert message in fstc(line, status=2)
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before
