import threading
import zipfile
from io import BytesIO

import pytest
from playwright.sync_api import expect

from fstc_core import FewShotClassifier
from fstc_core.files.read import parse_table
from fstc_core.project import evidence, worker
from fstc_core.project.browsing import Filter, search
from fstc_core.project.predictions import LIVE
from tests.browser.conftest import serving

MARKUP = "<img src=http://localhost:9/x.png> **b**"
# Every text that reaches the screen, in order.
WATCH = """node => {
    window.painted = [];
    const look = () => {
        if (painted.at(-1) !== node.textContent) painted.push(node.textContent);
        requestAnimationFrame(look);
    };
    look();
}"""


@pytest.fixture
def assistant(project):
    """A worker in this process, which has torch imported and tiny models in place of real ones."""
    stopped = threading.Event()
    thread = threading.Thread(target=worker.serve, args=(project.folder, stopped.is_set))
    thread.start()
    yield
    stopped.set()
    thread.join()


@pytest.fixture
def visit(person, assistant):
    def go(title):
        person.page.goto(f"http://localhost:{person.port}/{title}?project=News")
        person.sees("Classifier in use")
        return person.page

    return go


def saved(page):
    expect(page.locator("#saved")).to_have_text("All saved")


def label_of(project):
    task = project.task()
    return {example.text: task.names[example.label] for example in task.examples}


def test_an_import_is_labelled_from_the_keyboard_and_undone(project, person, visit, tmp_path):
    rows = "".join(f"{MARKUP} {number},r{number % 3}\n" for number in range(120))
    (tmp_path / "pool.csv").write_text(f"Message,region\n,r0\n{rows}")
    page, keys, shown = visit("label"), person.page.keyboard, person.page.locator("#text")
    person.open_tab("Import")
    person.upload(tmp_path / "pool.csv")
    person.sees("Skipped for having no text: row 2")
    person.press("Import")
    expect(shown).to_contain_text(MARKUP)
    expect(page.locator("#columns")).to_contain_text("region")

    shown.evaluate(WATCH)
    keys.type(digits := "1234" * 12, delay=5)
    expect(page.locator("#progress")).to_have_text("68 labelled")
    painted, names = page.evaluate("painted"), project.task().names
    assert [label_of(project)[text] for text in painted[:48]] == [names[int(d) - 1] for d in digits]

    keys.down("2")
    keys.down("2")  # held, so it repeats
    keys.up("2")
    held = painted[48]
    expect(page.locator("#progress")).to_have_text("69 labelled")
    keys.press("ArrowLeft")
    expect(shown).to_have_text(held)
    keys.type("/Art and film\n")
    expect(page.locator("#choices")).to_contain_text("Art and film1 labelled")
    assert label_of(project)[held] == "Art and film"
    keys.press("z")
    expect(page.locator("#earlier")).to_contain_text("Sports")
    saved(page)
    assert label_of(project)[held] == "Sports"

    page.reload()
    expect(page.locator("#last")).to_contain_text(held)
    keys.press("z")
    expect(shown).to_have_text(held)
    expect(page.locator("#choices .marked")).to_be_visible()
    suggested = page.locator("#choices .marked .name").text_content()
    keys.press("Enter")
    keys.press("ArrowRight")
    expect(page.locator("#unskip")).to_have_text("Bring back 1 skipped")
    assert label_of(project)[held] == suggested
    assert project.examples.for_training()[-1].origin == "accepted suggestion"

    person.open_tab("Table")
    grid = page.get_by_test_id("stDataFrame").bounding_box()
    page.mouse.click(grid["x"] + 18, grid["y"] + 52, delay=100)
    person.sees("1 ticked")
    person.press("Delete")
    assert search(project, Filter())[0].id == 139
    person.press("Undo")
    assert search(project, Filter())[0].id == 140


def test_answers_outlive_a_restart_of_the_app(pooled, assistant, browser, fstc, tmp_path):
    for class_id in range(1, 5):
        pooled.classes.update(class_id, str(class_id - 1), "")
    with browser.new_page() as page:
        with serving(fstc, tmp_path) as port:
            page.goto(f"http://localhost:{port}/label?project=News")
            saved(page)
        page.keyboard.type("00")
        page.keyboard.press("ArrowLeft")
        page.keyboard.press("3")
        expect(page.locator("#saved")).to_have_text("3 not saved")
        with serving(fstc, tmp_path, port):
            saved(page)
            assert pooled.task().counts == [6, 5, 5, 6]
            page.reload()
            saved(page)
            page.keyboard.press("z")
            expect(page.locator("#earlier")).to_have_text("Earlier text · 0")
            saved(page)
    assert pooled.task().counts == [7, 5, 5, 5]


def test_many_classes_are_found_by_search_and_by_the_likeliest_digits(pooled, visit):
    pooled.classes.ensure(f"topic_{number}" for number in range(73))
    page = visit("label")
    expect(page.locator("#choices kbd")).to_have_count(9)
    first, third = page.locator("#text").text_content(), page.locator(".name").nth(2).text_content()
    second = page.locator("#next").text_content()
    page.keyboard.type("3/topic 7\n", delay=40)
    expect(page.locator("#progress")).to_have_text("22 labelled")
    assert (label_of(pooled)[first], label_of(pooled)[second]) == (third, "topic_7")


def test_a_cell_of_the_matrix_opens_its_texts_to_be_relabelled(pooled, person, visit):
    page = visit("review")
    person.sees("The model is up to date")
    person.open_tab("Mix-ups")
    (judged,) = filter(None, evidence.judged(pooled, LIVE).values())
    cell = max((each.label, each.predicted) for each in judged)
    target = next(each for each in judged if (each.label, each.predicted) == cell)
    page.get_by_role("button", name="of Science").last.click()
    row = page.locator(f".st-key-text-{target.text_id}")
    row.get_by_role("combobox").click()
    page.get_by_role("option", name="World").click()
    person.sees("Labelled it as World")
    assert pooled.task().counts == [6, 5, 5, 4]
    person.press("Undo")
    assert pooled.task().counts == [5] * 4

    person.open_tab("Spot check")
    saved(page)
    page.keyboard.type("123")
    expect(page.locator("#progress")).to_have_text("3 checked")
    expect(page.locator("#choices .marked")).to_have_count(0)
    assert pooled.task().counts == [5] * 4

    person.go("Classify")
    person.press("Use the instant model")
    table = parse_table(person.download("Download the labelled texts"), "a.csv")
    sources = table.texts("label_source")
    assert [sources.count(source) for source in ("import", "spot check", "model")] == [20, 3, 37]
    zipfile.ZipFile(BytesIO(person.download("Download the model"))).extractall(pooled.folder)
    predicted = FewShotClassifier.load(pooled.folder / "model").predict(table.texts("text"))
    pairs = zip(predicted, table.labels("label"), sources, strict=True)
    assert all(own == exported for own, exported, source in pairs if source == "model")
