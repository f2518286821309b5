from fstc_core.project.browsing import Filter, search
from fstc_core.project.examples import Origin
from fstc_core.project.queue import Keystroke, Queue
from fstc_core.project.runs import Runs


def test_typed_examples_are_added_and_undone_from_the_history(screen, project):
    page = screen("Label", project, "Type examples")
    page.set("text_area", "Texts", "One\n\nTwo").press("Add examples")
    assert project.task().counts == [7, 5, 5, 5]
    page = screen("Label", project, "History")
    assert "Added 2 texts to World" in page.said("text")
    page.press("Undo")
    assert project.task().counts == [5] * 4


def test_pasted_cells_are_previewed_and_then_imported(screen, project):
    page = screen("Label", project, "Import")
    page.set("text_area", "Or paste", "text\tlabel\nGoal\tsports\n\tsports\nRain\t").press(
        "Preview"
    )
    assert "adds 2 rows, 1 of them labelled" in page.said("markdown")
    assert "no text: row 3" in page.said("markdown")
    assert project.task().pool == ()
    page.tab = None
    page.app.session_state["Label tab"] = "Import"
    page.press("Import")
    assert (project.task().counts, project.task().pool) == ([5, 6, 5, 5], ("Rain",))


def test_what_a_filter_finds_is_labelled_at_once_and_undone(screen, pooled):
    page = screen("Label", pooled, "Table").set("selectbox", "Label", 0).run()
    assert "40 found" in page.said("markdown")
    page.set("selectbox", "As", 2).press("Label 40 texts")
    assert pooled.task().counts == [5, 45, 5, 5]
    page.press("Undo")
    assert pooled.task().counts == [5] * 4


def test_suggestions_accepted_in_bulk_are_marked_and_not_learned_from(screen, pooled, work):
    page = screen("Label", pooled, "Table")
    work(pooled)
    page.press("Refresh").press("Accept 40 suggestions")
    matches = search(pooled, Filter())[:40]
    assert {(m.origin, m.class_id == m.predicted) for m in matches} == {(Origin.BULK, True)}
    assert pooled.task().counts == [5] * 4


def test_a_search_by_likeness_finds_the_same_text_first(screen, pooled, work):
    page, text = screen("Label", pooled, "Table"), pooled.task().pool[7]
    work(pooled)
    page.set("selectbox", "By", "Likeness").set("text_input", "Search", text).run()
    assert page.app.dataframe[0].value["Text"][0] == text


def test_review_turns_from_biased_examples_to_a_spot_check(screen, pooled, work):
    page = screen("Review", pooled)
    assert "no score yet" in page.said("info")
    work(pooled)
    assert "On 20 held-out examples" in page.run().said("caption")
    assert "biased" in page.said("caption")

    queue = Queue(pooled, is_check=True)
    for text_id in queue.upcoming()[:25]:
        queue.apply(Keystroke(str(text_id), "label", text_id, 1))
    work(pooled)
    page = screen("Review", pooled)
    right = sum(m.predicted == 1 for m in search(pooled, Filter()) if m.origin == Origin.CHECK)
    assert "On 25 spot checks" in page.said("caption")
    assert page.widget("metric", "Accuracy").value == f"{right / 25:.0%}"
    assert "corrected by 25 spot checks" in screen("Review", pooled, "Class shares").said("caption")

    screen("Review", pooled, "Threshold").set("slider", "Threshold", 35).run()
    assert pooled.settings.threshold == 0.35


def test_a_kept_label_leaves_the_doubtful_ones_and_a_merge_is_undone(screen, project, work):
    page = screen("Review", project, "Doubtful labels")
    work(project)
    first = page.run().app.text[0].value
    assert first not in page.press("Keep").said("text")
    assert project.task().counts == [5] * 4

    page = screen("Review", project, "Mix-ups")
    page.set("selectbox", "Merge", 3).set("selectbox", "Into", 4).press("Merge them")
    assert project.task().counts == [5, 5, 10]
    page.press("Undo")
    assert project.task().counts == [5] * 4


def test_classify_makes_a_first_model_and_takes_a_correction(screen, pooled, work):
    page = screen("Classify", pooled).press("Use the instant model")
    work(pooled)
    assert "yet to classify 60" in page.run().said("caption")
    work(pooled)
    example = pooled.task().examples[3].text
    page.run().set("text_area", "Text", f"{example}!").press("Classify text")
    assert page.app.dataframe[0].value["Example"][0] == example
    page.press("Business")
    assert pooled.task().counts == [5, 5, 6, 5]
    assert Runs(pooled).out_of_date() == {1}
