import pytest

from fstc_core.files.read import read_table
from fstc_core.project.importing import import_table
from fstc_core.project.runs import Runs
from fstc_core.project.store import home_projects
from fstc_core.task import Template
from tests import tiny


@pytest.mark.parametrize(
    ("title", "missing"),
    [
        ("Words", "at least two classes"),
        ("Augment", "at least two classes"),
        ("Train", "at least two classes"),
        ("Review", "at least two classes"),
        ("Classify", "at least two classes"),
    ],
)
def test_a_page_says_what_it_lacks(screen, empty_project, title, missing):
    assert "No project is open" in screen(title, None).said("info")
    assert missing in screen(title, empty_project).said("info")


def test_an_empty_class_is_named(screen, project):
    project.classes.add("Art")
    assert "no examples for 'Art'" in screen("Words", project).said("info")


def test_a_project_name_is_not_used_twice(screen, project):
    start = screen("Start", None).set("text_input", "Project name", "News").press("Make project")
    assert "already exists" in start.said("error")
    assert (home_projects(), project.task().counts) == ([project.folder], [5] * 4)


def test_a_refused_class_stays_in_its_box(screen, project):
    page = screen("Classes", project).set("text_input", "Class name", "sports").press("Add class")
    assert "already a class" in page.said("error")
    assert page.widget("text_input", "Class name").value == "sports"
    page.set("text_input", "Class name", "Art").press("Add class")
    assert project.task().names[-1] == "Art"
    assert page.widget("text_input", "Class name").value == ""


def test_a_written_template_is_checked_previewed_and_saved(screen, project):
    page = screen("Classes", project).set("selectbox", "Template", "Write my own…").run()
    page.set("text_input", "Your template", "{text} So.").press("Use this template")
    assert "no {mask}" in page.said("error")
    page.set("text_input", "Your template", "{text} So {mask}.").press("Preview")
    assert len(page.app.get("plotly_chart")) == 1
    assert project.settings.template is None
    page.press("Use this template")
    assert project.settings.template == Template("{text} So {mask}.")


def test_words_are_pinned_banned_moved_added_and_cut(screen, project):
    page = screen("Words", project)
    pinned, banned, moved = page.widget("selectbox", "Word").options[1:4]
    for word, action in ((pinned, "Pin"), (banned, "Ban"), (moved, "Move it")):
        page.set("selectbox", "Word", word).run().press(action)
    page.set("text_input", "Add words", "Peace talks, treaty").press("Add")
    page.set("slider", "How many", 2).run()

    world, sports, *_ = project.task().classes
    assert (world.pinned, world.banned) == ((pinned, "peace talks", "treaty"), (banned,))
    assert (world.k, sports.pinned) == (2, (moved,))
    assert not {banned, moved} & set(page.widget("selectbox", "Word").options)
    page.press("Adaptive")
    assert project.task().classes[0].k is None


def test_candidates_are_judged_singly_by_class_and_by_threshold(screen, project):
    page = screen("Augment", project).press("Reject all")
    assert "0 of 80 candidates approved" in page.said("markdown")
    page.set("checkbox", "Approved", True).run()
    assert "1 of 80 candidates approved" in page.said("markdown")
    page.set("selectbox", "Show and change", 1).run().press("Approve all")
    approved = [review.source.label for review in project.task().reviews if review.approved]
    assert sorted(approved) == [0] + [1] * 20
    page.set("slider", "Entropy threshold", 1.39).run().press("Reject below (20)")
    assert sum(review.approved for review in project.task().reviews) == 1


def test_the_settings_of_augmentation_are_checked_and_saved(screen, project):
    page = screen("Augment", project).set("text_area", "Templates", "{words} {text}").press("Apply")
    assert "no {mask}" in page.said("error")
    page.set("text_area", "Templates", "{words} {text} {mask}")
    page.set("number_input", "Candidates to keep", 0).press("Apply")
    assert "0 of 20 candidates approved" in page.said("markdown")


def test_runs_are_cancelled_compared_picked_and_marked_out_of_date(screen, project, work):
    page = screen("Train", project).press("Train").press("Cancel")
    assert "cancelled" in page.said("info")
    for epochs in (1, 2):
        page.run().set("number_input", "Epochs", epochs).press("Train")
        work(project)
    assert page.run().widget("metric", "Measured on").value == "8 held-out examples"
    page.set("selectbox", "Run", 2).run().press("Use this run")
    table = page.app.dataframe[0].value
    assert list(table["State"]) == ["done", "in use", "cancelled"]
    assert list(table["Changed settings"]) == ["epochs 2", "epochs 1", ""]

    project.examples.add(["A new text"], 1)
    page = (
        screen("Classify", project).set("text_area", "Text", "Shares fell").press("Classify text")
    )
    assert "has changed since Run 2" in page.said("warning")
    assert f"#### {Runs(project).get(2).load().predict(['Shares fell'])[0]}" in page.said(
        "markdown"
    )


def test_an_edit_of_the_words_shows_which_texts_it_moved(screen, project):
    import_table(project, read_table(tiny.SAMPLE / "test.csv"), "text", None)
    page = screen("Words", project)
    assert "Measured on 20 held-out examples" in page.said("caption")
    assert not page.app.dataframe
    page.set("slider", "How many", 0).run()
    moved = page.app.dataframe[0].value
    assert len(moved) > 0
    assert all(moved["Was"] != moved["Now"])


def test_cpcl_runs_with_a_persons_prompts_and_shows_its_weights(screen, project, work):
    page = screen("Train", project).set("radio", "Method", "cpcl").run()
    page.set("text_area", "Prompts", "No name here").press("Save prompts")
    assert "no {label}" in page.said("error")
    page.set("text_area", "Prompts", "News of {label}\n").press("Save prompts")
    assert project.task().concepts.prompts == ("News of {label}",)
    page.press("Train")
    work(project)
    assert page.run().widget("metric", "Accuracy").delta.startswith("Instant model")
    weights = page.app.dataframe[0].value.groupby("Class")["Weight"].sum()
    assert list(weights) == pytest.approx([1] * 4)


def test_class_names_alone_make_a_classifier(screen, empty_project, tiny_model, work):
    empty_project.settings.backbone = tiny_model()
    for name in ("Sports", "World"):
        empty_project.classes.add(name)
    page = screen("Train", empty_project).press("Train")
    work(empty_project)
    assert "nothing to score it on" in page.run().said("caption")
    page = screen("Classify", empty_project).set("text_area", "Text", "Goal")
    assert "sure" in page.press("Classify text").said("markdown")
