import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.person import PATIENCE_MS, Person

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="session")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Install chromium and put it on PATH to run the browser tests.")
    expect.set_options(timeout=PATIENCE_MS)
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=QUIET, chromium_sandbox=not is_root
        )


@contextmanager
def serving(command, folder, port=None):
    if port is None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
    env = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
    with subprocess.Popen([*command, "app", f"--port={port}"], cwd=folder, env=env) as server:
        try:
            while not _listens(port):
                assert server.poll() is None
                time.sleep(0.1)
            yield port
        finally:
            server.terminate()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def fstc():
    return [Path(sys.executable).with_name("fstc")]


@pytest.fixture
def person(browser, fstc, tmp_path):
    """At the first screen of an app of their own, which must ask no other host for anything."""
    with serving(fstc, tmp_path) as port, browser.new_context() as context:
        address, requested = f"http://localhost:{port}/", []
        context.on("request", lambda request: requested.append(request.url))
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.goto(address)
        yield Person(page, port)
    assert [url for url in requested if url.startswith("http") and address not in url] == []
