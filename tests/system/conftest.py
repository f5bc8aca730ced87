import os
import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture
def page():
    """A page in real Chromium, with lists of its errors and of the addresses that it asks for."""
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert chromium, "install chromium, or name it in CHROMIUM"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.errors, page.asked = [], []
        page.on("pageerror", lambda error: page.errors.append(error))
        page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
        page.on("request", lambda request: page.asked.append(request.url))
        yield page
