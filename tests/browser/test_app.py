import http.client
import socket

import pytest
from playwright.sync_api import expect

from fstc_core.project.store import Project, home_folder

HOSTILE = "![x](http://localhost:9/x.png) <b>bold</b> **b** :smile: $x$"


def test_the_app_answers_this_machine_only(person):
    connection = http.client.HTTPConnection("127.0.0.1", person.port)
    connection.request("GET", "/", headers={"Host": "elsewhere.example"})
    assert connection.getresponse().status == 400
    # A server bound to every address would also answer at this one.
    with pytest.raises(OSError, match=r"refused|timed out"):
        socket.create_connection(("127.0.0.2", person.port), timeout=2)


def test_another_website_cannot_post_labels(person):
    connection = http.client.HTTPConnection("127.0.0.1", person.port)
    connection.request("POST", "/api/labeller", "{}", {"Origin": "http://elsewhere.example"})
    assert connection.getresponse().status == 403


def test_a_walk_through_the_sample_with_markup_in_a_name(person, tiny_model, tmp_path):
    page = person.page
    person.press("Open the sample")
    person.use_model(tiny_model("headless"), answer="no mask head")
    person.use_model(tiny_model())
    person.press("Edit")
    page.get_by_role("dialog").get_by_role("textbox", name="Name").fill(HOSTILE)
    person.press("Save")

    person.go("Label")
    (tmp_path / "more.csv").write_text(f"Body;Class\n{HOSTILE};sports\n")
    person.open_tab("Import")
    person.upload(tmp_path / "more.csv")
    person.press("Import")
    person.sees("Imported 1 row")
    person.open_tab("Type examples")
    assert person.wait_for_points("counts", 0, "x") == [5, 6, 5, 5]

    person.go("Words")
    page.get_by_text("Export or import").click()
    exported = person.download("Export classes and words").decode()
    (tmp_path / "classes.toml").write_text(exported.replace("pinned = []", 'pinned = ["un"]', 1))
    page.locator("input[type=file]").set_input_files(tmp_path / "classes.toml")
    person.press("Import classes and words")
    person.sees("un (pinned)")

    person.go("Augment")
    expect(page.locator("strong", has_text="<b>bold</b> **b**").first).to_be_visible()
    page.locator("[class*=st-key-edit-] button:visible").first.click()
    person.type("Wording", "{text} {words} or {mask}")
    person.press("Save and approve")
    person.sees("You approved it")

    person.go("Train")
    person.press("Train")
    expect(page.get_by_role("button", name="In use")).to_be_visible()
    person.go("Review")
    person.open_tab("Mix-ups")
    person.sees("The model says")
    person.go("Classify")
    person.type("Text", HOSTILE)
    person.press("Classify text")
    person.sees(HOSTILE)

    with Project(home_folder("Sample news")) as project:
        task = project.task()
    assert (task.names[0], task.counts) == (HOSTILE, [5, 6, 5, 5])
    assert task.reviews[0].edited_template.pattern == "{text} {words} or {mask}"
