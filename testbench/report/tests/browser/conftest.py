"""Runs `mrc`, and opens its page in a browser that notes whatever the page tries to do."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Page, Route, sync_playwright


class Reader:
    """A user with an empty folder and a browser."""

    def __init__(self, browser: Browser, folder: Path) -> None:
        self.browser = browser
        self.folder = folder
        self.complaints: list[str] = []

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text, encoding="utf-8")
        return name

    def mrc(self, *words: str, status: int = 0) -> None:
        ended = subprocess.run(
            [os.environ["MRC"], *words], cwd=self.folder, capture_output=True, check=False
        )
        assert ended.returncode == status, ended

    def report(self, *words: str, status: int = 0, guarded: bool = True) -> Page:
        """Unless it is `guarded`, the page's own policy is off, and only escaping protects it."""
        self.mrc(*words, "--report", "report.html", status=status)
        address = (self.folder / "report.html").as_uri()

        def route(route: Route) -> None:
            if route.request.url == address:
                route.continue_()
            else:
                self.complaints.append(f"request: {route.request.url}")
                route.abort()

        page = self.browser.new_page(bypass_csp=not guarded, offline=True)
        page.route("**/*", route)
        page.on("console", lambda message: self.complaints.append(f"console: {message.text}"))
        page.on("pageerror", lambda error: self.complaints.append(f"error: {error}"))
        page.goto(address)
        return page


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or None)


@pytest.fixture
def reader(browser: Browser, tmp_path: Path) -> Iterator[Reader]:
    """Every test also requires that its pages logged nothing and fetched nothing."""
    reader = Reader(browser, tmp_path)
    yield reader
    for context in browser.contexts:
        context.close()
    assert reader.complaints == []
