"""The workbench's waits in Chromium, on a small pool and a large one, with the real models.

python -m benchmarks.workbench DATA
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import click
from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.data import RESULTS, Split, append_result, is_stored, stored_results
from benchmarks.timing import timed
from fstc_core.files.table import Table
from fstc_core.files.write import write_table
from fstc_core.project.jobs import Status, worker_lock
from fstc_core.project.runs import Runs
from fstc_core.project.store import Project
from tests.browser.conftest import QUIET, serving
from tests.browser.person import PATIENCE_MS, Person

FSTC = Path(sys.executable).with_name("fstc")
KEYS, SECONDS_BETWEEN_KEYS = 40, 0.3
# From the key's own time stamp until a frame with another text has been painted.
STOPWATCH = """text => {
    window.waits = [];
    addEventListener("keydown", ({ timeStamp }) => {
        const before = text.textContent;
        const look = () => text.textContent === before
            ? requestAnimationFrame(look)
            : setTimeout(() => waits.push(performance.now() - timeStamp));
        requestAnimationFrame(look);
    }, true);
}"""


def pool_of(news: Split, rows: int) -> dict[str, str]:
    """Texts with their labels. Past the file's own, each joins the halves of two."""
    pool: dict[str, str] = {}
    for shift in range(rows // len(news.texts) + 2):
        for place, (first, label) in enumerate(zip(news.texts, news.labels, strict=True)):
            second = news.texts[place - shift]
            pool[(first[: len(first) // 2] + second[len(second) // 2 :]).strip()] = label
    return dict(list(pool.items())[:rows])


def key_waits(page: Page, digit_for: Callable[[str], str]) -> dict[str, float]:
    page.evaluate("waits.length = 0")
    saves = []
    for _ in range(KEYS):
        page.keyboard.press(digit_for(page.locator("#text").text_content() or ""))
        saves.append(timed(partial(wait_for_text, page, "#saved", "All saved"))[1])
        time.sleep(SECONDS_BETWEEN_KEYS)
    waits = page.evaluate("waits")
    assert len(waits) == KEYS, "a key was dropped"
    return {"median ms": median(waits), "worst ms": max(waits), "saved ms": 1000 * median(saves)}


def wait_for_text(page: Page, selector: str, text: str) -> None:
    """Playwright's own checks come up to a second apart."""
    element = page.wait_for_selector(selector, state="attached")
    page.wait_for_function("([node, text]) => node.textContent.includes(text)", arg=[element, text])


def redraw(person: Person, act: Callable[[], object]) -> float:
    def state(name: str) -> None:
        person.page.wait_for_function(
            "name => document.querySelector('[data-testid=stApp]').dataset.testScriptState == name",
            arg=name,
        )

    person.settle()
    act()
    state("running")
    return timed(partial(state, "notRunning"))[1]


def in_the_app(
    person: Person, project: Project, file: Path, pool: dict[str, str]
) -> dict[str, Any]:
    page, digits = person.page, dict(zip(project.classes.names().values(), cycle("1234")))
    page.goto(f"http://localhost:{person.port}/label?project={project.name}")
    person.sees("Or paste texts")
    button = page.get_by_role("button", name="Import", exact=True)
    page.locator("input[type=file]").set_input_files(file)
    figures: dict[str, Any] = {"preview s": timed(button.wait_for)[1]}
    began = time.perf_counter()
    button.click()
    wait_for_text(page, "#saved", "All saved")
    figures["first text s"] = time.perf_counter() - began
    page.wait_for_selector("#choices .marked")
    figures["first suggestion s"] = time.perf_counter() - began

    page.locator("#text").evaluate(STOPWATCH)
    figures["while reading"] = key_waits(page, lambda text: digits[pool[text]])
    runs = Runs(project)
    run_id = runs.start("amlda", {"epochs": 1000})
    while runs.get(run_id).job.status is Status.QUEUED:
        time.sleep(0.1)
    figures["while a job runs"] = key_waits(page, lambda text: digits[pool[text]])
    assert runs.get(run_id).job.status is Status.RUNNING
    runs.jobs.cancel(run_id)

    figures["table s"] = redraw(person, page.get_by_role("tab", name="Table").click)
    person.type("Search", "oil prices")
    figures["search s"] = redraw(person, partial(page.keyboard.press, "Enter"))
    figures["review s"] = redraw(person, page.get_by_role("link", name="Review").first.click)
    figures["shares s"] = redraw(person, page.get_by_role("tab", name="Class shares").click)
    return figures


def measure(page: Page, news: Split, rows: int, folder: Path) -> dict[str, Any]:
    pool, file = pool_of(news, rows), folder / "pool.csv"
    cells = [[text, f"region {place % 5}"] for place, text in enumerate(pool)]
    write_table(Table("", ["text", "region"], cells), file)
    figures: dict[str, Any] = {
        f"fstc {command[0]} s": timed(
            partial(subprocess.check_output, [FSTC, *command], cwd=folder)
        )[1]
        for command in (["import", "other", "pool.csv"], ["export", "other", "--out", "out.csv"])
    }
    os.environ["FSTC_HOME"] = str(folder / "home")
    with Project.create(folder / "home" / "News") as project, serving([FSTC], folder) as port:
        project.classes.ensure(sorted(set(news.labels)))
        figures |= in_the_app(Person(page, port), project, file, pool)
    with worker_lock(project.folder):  # or its last work would slow the next measurement
        return figures


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), default=RESULTS / "workbench.jsonl")
def main(data: Path, out: Path) -> None:
    news = Split.read(data / "ag_news" / "test.csv")
    expect.set_options(timeout=PATIENCE_MS)
    for rows in (2000, 100_000):
        if not is_stored(out, {"rows": rows}):
            with (
                TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
                sync_playwright() as driver,
            ):
                page = driver.chromium.launch(
                    executable_path=shutil.which("chromium"), args=QUIET
                ).new_page()
                page.set_default_timeout(PATIENCE_MS)
                append_result(out, {"rows": rows} | measure(page, news, rows, Path(scratch)))
    for result in stored_results(out):
        click.echo(result)


if __name__ == "__main__":
    main()
