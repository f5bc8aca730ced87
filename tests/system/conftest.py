import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"


def executable(name, variable):
    path = os.environ.get(variable) or shutil.which(name)
    assert path, f"install {name}, or name it in {variable}"
    return path


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def chromium(playwright):
    return playwright.chromium.launch(executable_path=executable("chromium", "CHROMIUM"))


@pytest.fixture(scope="module")
def firefox(playwright):
    """An ordinary Firefox, driven by WebDriver BiDi."""
    return playwright.firefox.launch(channel="moz-firefox", executable_path=executable("firefox-esr", "FIREFOX"))


@contextmanager
def watched_page(browser):
    page = browser.new_page()
    page.errors, page.asked = [], []
    page.on("pageerror", lambda error: page.errors.append(error))
    page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
    page.on("request", lambda request: page.asked.append(request.url))
    yield page
    page.context.close()


@pytest.fixture(params=["chromium", "firefox"])
def page(request):
    """A page in each real browser, with lists of its errors and of the addresses that it asks for."""
    with watched_page(request.getfixturevalue(request.param)) as page:
        yield page


@pytest.fixture
def chromium_page(chromium):
    """The same in Chromium alone, for dark mode and print: Firefox ignores `emulate_media`."""
    with watched_page(chromium) as page:
        yield page


@pytest.fixture(scope="session")
def accessible():
    """Asserts that axe-core finds no violation in a page as it stands."""
    assert AXE.exists(), "run `npm ci`"
    source = AXE.read_text()

    def check(page):
        # A script element would be refused by the page's security policy.
        page.evaluate(f"() => {{ {source}\n }}")
        violations = page.evaluate("async () => (await axe.run({ preload: false })).violations")
        found = [(rule["id"], node["html"], node["failureSummary"]) for rule in violations for node in rule["nodes"]]
        assert found == []

    return check
