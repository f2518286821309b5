import json
import subprocess

import pytest
from playwright.sync_api import expect

from benchmarks.data import Split
from fstc_core.files.read import parse_table, read_table
from fstc_core.files.table import Table
from fstc_core.files.write import write_table
from fstc_core.project.store import Project, home_folder


@pytest.mark.real_model
def test_from_class_names_to_a_classified_file(datasets, person, fstc, tmp_path):
    train = Split.read(datasets / "ag_news" / "train.csv")
    shots, spare = train.shots(seed=1).task(), train.shots(seed=0, count=2)
    rows = [list(row) for row in zip(spare.texts, spare.labels, strict=True)]
    write_table(Table("", ["text", "label"], rows), tmp_path / "spare.csv")
    unseen = Split.read(datasets / "ag_news" / "test.csv").head(500)
    write_table(Table("", ["text"], [[text] for text in unseen.texts]), tmp_path / "unseen.csv")

    person.type("Project name", "News")
    person.press("Make project")
    for name in shots.names:
        person.type("Class name", name)
        person.press("Add class")
        expect(person.page.get_by_test_id("stText").get_by_text(name)).to_be_visible()
    person.use_model("FacebookAI/roberta-base")

    person.go("Label")
    person.open_tab("Type examples")
    for label, name in enumerate(shots.names):
        person.choose("Class", name)
        person.type("Texts", "\n".join(e.text for e in shots.examples if e.label == label))
        person.press("Add examples")
        person.sees(f"Added 5 to {name}")
    assert person.plotted("counts", "x") == [5] * 4
    # With a test file a run trains once, not twice, which counts on a CPU without bfloat16.
    person.open_tab("Test file")
    person.upload(tmp_path / "spare.csv")
    person.press("Use as the test file")
    person.sees("scored on these 8 texts")

    person.go("Words")
    banned = person.page.locator(".st-key-words .ytick").nth(3).text_content()
    person.choose("Word", banned)
    person.press("Ban")
    person.sees("Banned:")

    person.go("Augment")
    person.page.locator("label:has(input[aria-label=Approved]:checked)").first.click()
    person.sees("You rejected it")

    person.go("Train")
    person.press("Train")
    before = person.wait_for_points("loss", more_than=0)
    before = person.wait_for_points("loss", more_than=len(before))
    person.page.reload()
    expect(person.page.get_by_role("button", name="Cancel")).to_be_visible()
    after = person.wait_for_points("loss", more_than=len(before))
    assert after[: len(before)] == before
    person.sees("Measured on")

    person.go("Classify")
    person.upload(tmp_path / "unseen.csv")
    person.press("Classify file")
    on_the_page = parse_table(person.download("Download"), "page.csv")

    with Project(home_folder("News")) as project:
        assert [review.approved for review in project.task().reviews] == [False]
    model = project.folder / "runs" / "1"
    words = json.loads(subprocess.check_output([*fstc, "words", model, "--json"]))
    assert banned not in [word["word"] for word in words[shots.names[0]]]
    write_table(Table("", ["text"], [[text] for text in unseen.texts[:50]]), tmp_path / "few.csv")
    subprocess.check_call([*fstc, "predict", model, "few.csv", "--out", "out.csv"], cwd=tmp_path)
    by_command = read_table(tmp_path / "out.csv").rows
    for (*answer, sure), (*same, as_sure) in zip(on_the_page.rows[:50], by_command, strict=True):
        assert (answer, float(sure)) == (same, pytest.approx(float(as_sure), abs=0.02))
    predicted = on_the_page.labels("predicted_label")
    assert sum(map(str.__eq__, predicted, unseen.labels, strict=True)) >= 0.78 * 500
