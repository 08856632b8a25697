"""The system's Chromium, and the console as a person uses it."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
TIMEOUT_MS = 30_000


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    assert program, f"None of {', '.join(PROGRAMS)} is on PATH."
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-background-networking", "--disable-component-update"]
        )


class Console:
    """One tab. It finds things by role and name, as a screen reader does."""

    def __init__(self, context):
        self.page = page = context.new_page()
        page.set_default_timeout(TIMEOUT_MS)
        self.main = page.get_by_role("main")
        self.menu = page.get_by_role("navigation").get_by_role("link")
        self.dialog = page.get_by_role("dialog")
        self.alert = page.get_by_role("alert")
        self.goal = page.get_by_role("searchbox", name="Goal")
        self.hits = self.card("Hits").get_by_role("link")

    def open(self, url, key):
        self.page.goto(f"{url}/console/#key={key}")
        expect(self.page.get_by_role("heading", level=1)).to_be_visible()
        return self

    def visit(self, title):
        self.menu.get_by_text(title).click()
        expect(self.page.get_by_role("heading", level=1)).to_have_text(title)

    def card(self, title):
        return self.page.get_by_role("region", name=title)

    def block(self, name):
        return self.page.get_by_role("group", name=name)

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def press(self, name, within=None):
        self.button(name, within).click()

    def confirm(self, name):
        self.press(name, self.dialog)
        expect(self.dialog).to_have_count(0)

    def row(self, text):
        return self.page.get_by_role("row").filter(has_text=text)

    def search(self, goal):
        self.goal.fill(goal)
        self.goal.press("Enter")

    def upload(self, name, text):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": text.encode()}
        self.page.get_by_label("Choose a catalog file").set_input_files(file)

    def download(self, button):
        with self.page.expect_download() as started:
            self.press(button)
        return started.value.path().read_text()
