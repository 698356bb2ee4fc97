import shutil

import pytest
from playwright.sync_api import sync_playwright

from wlc_verify.report import write_report

_WEBGL = ["--disable-gpu", "--disable-webgl", "--disable-webgl2"]


@pytest.fixture(scope="session")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.fail("there is no chromium on PATH; install it")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_WEBGL)


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens a record's report. Any request for another file, and any word on the console, fails the test."""
    complaints, contexts = [], []

    def open_(record, width=1200, fragment="", **options):
        address = write_report(record, tmp_path / str(len(contexts))).as_uri()
        contexts.append(
            browser.new_context(viewport={"width": width, "height": 900}, offline=True, **options)
        )
        page = contexts[-1].new_page()
        page.on("request", lambda request: request.url.startswith(address) or complaints.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.goto(address + fragment)
        page.wait_for_selector("html.ready")
        return page

    yield open_
    for context in contexts:
        context.close()
    assert complaints == []
