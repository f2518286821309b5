"""What a person does in the app, in their words."""

from playwright.sync_api import expect

PATIENCE_MS = 300_000


class Person:
    def __init__(self, page, port):
        self.page, self.port = page, port

    def settle(self):
        """Wait for the run that an action starts to end."""
        self.page.wait_for_timeout(300)
        app = self.page.get_by_test_id("stApp")
        expect(app).to_have_attribute("data-test-script-state", "notRunning")
        expect(self.page.get_by_test_id("stException")).to_have_count(0, timeout=1)

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()
        self.settle()

    def go(self, title):
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
        expect(self.page.get_by_role("heading", name=title, exact=True)).to_be_visible()
        self.settle()

    def press(self, name):
        labelled = self.page.get_by_text(name, exact=True)
        self.page.get_by_role("button").filter(has=labelled).first.click()
        self.settle()

    def open_tab(self, name):
        self.page.get_by_role("tab", name=name).click()
        expect(self.page.get_by_role("tab", name=name)).to_have_attribute("aria-selected", "true")
        self.settle()

    def type(self, label, text):
        self.page.get_by_role("textbox", name=label).fill(text)

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label, exact=True)
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option).first.click()
        self.settle()

    def use_model(self, name, answer="Language model saved"):
        self.choose("Language model", name)
        self.press("Use this model")
        self.sees(answer)

    def upload(self, path):
        uploader = self.page.get_by_test_id("stFileUploader").filter(visible=True).first
        uploader.locator("input[type=file]").set_input_files(path)
        self.sees("Column of texts")

    def download(self, name):
        with self.page.expect_download() as started:
            self.press(name)
        return started.value.path().read_bytes()

    def plotted(self, key, axis="y"):
        """The first trace of a chart, or nothing while it is not drawn."""
        chart = f"document.querySelector('.st-key-{key} .js-plotly-plot')"
        return self.page.evaluate(f"Array.from({chart}?._fullData?.[0]?.{axis} ?? [])")

    def wait_for_points(self, key, more_than, axis="y"):
        for _ in range(PATIENCE_MS // 100):
            if len(points := self.plotted(key, axis)) > more_than:
                return points
            self.page.wait_for_timeout(100)
        raise AssertionError(f"The chart {key!r} stayed at {more_than} points.")
