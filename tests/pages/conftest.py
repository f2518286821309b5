import pytest
from streamlit.testing.v1 import AppTest

from pages.parts import navigation, session


def entry():
    from app import main

    main()


class Screen:
    """A page as AppTest sees it, with widgets found by their labels."""

    def __init__(self, title, project, tab=None):
        self.app = AppTest.from_function(entry, default_timeout=120)
        self.app.session_state["project"] = project and project.name
        self.app.run()
        self.app.switch_page(str(navigation.PAGES / f"{title.lower()}.py"))
        self.title, self.tab = title, tab
        self.run()

    def run(self):
        if self.tab:
            self.app.session_state[f"{self.title} tab"] = self.tab
        self.app.run()
        assert not self.app.exception
        return self

    def widget(self, kind, label, index=0):
        return [found for found in self.app.get(kind) if found.label.startswith(label)][index]

    def set(self, kind, label, value, index=0):
        self.widget(kind, label, index).set_value(value)
        return self

    def press(self, label, index=0):
        self.widget("button", label, index).click()
        return self.run()

    def said(self, kind):
        return " ".join(element.value for element in self.app.get(kind)).replace("\\", "")


@pytest.fixture
def screen(monkeypatch):
    monkeypatch.setattr(session, "_elsewhere", set())
    return Screen
