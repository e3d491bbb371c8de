"""Drives the analyst's pages as a person would: by the words on them."""

from playwright.sync_api import expect

from benchmarks.running_server import ADMIN_TOKEN

DESKTOP = {"width": 1360, "height": 860}


class Desk:
    def __init__(self, context, server, check_accessibility):
        self.page, self.server, self._check = context.new_page(), server, check_accessibility
        self.page.set_viewport_size(DESKTOP)
        self.page.emulate_media(reduced_motion="reduce")  # Spinners are costly to draw with no GPU.
        self.main, self.dialog = self.page.locator("main"), self.page.locator("dialog[open]").last
        self.requested = []
        self.page.on("request", lambda request: self.requested.append(request.url))

    def sign_in(self, token=ADMIN_TOKEN):
        self._go(f"{self.server.url}/#token={token}")
        return self

    def open(self, lake, path=""):
        self._go(f"{self.server.url}/#/{lake.slug}/{path}")

    def _go(self, address):
        if self.main.count():
            self._replacing(lambda: self.page.goto(address))
        else:
            self.page.goto(address)
            self.settle()

    def settle(self):
        self.page.locator("body:not(:has([aria-busy])) h1").wait_for()

    def wait_for_jobs(self):
        expect(self.main.get_by_role("progressbar")).to_have_count(0)

    def menu(self, label):
        self._replacing(self.page.get_by_role("navigation").get_by_role("link", name=label).click)

    def follow(self, name):
        link = self.main.get_by_role("link", name=name, exact=True).first
        link.wait_for()  # A job that ends draws the page afresh, and may bring the link.
        self._replacing(link.click)

    def _replacing(self, navigate):
        """Waits until the view that is there now has been replaced."""
        old = self.main.element_handle()
        navigate()
        old.wait_for_element_state("hidden")
        self.settle()

    def press(self, name, within=None):
        (within or self.main).get_by_role("button", name=name, exact=True).click()

    def answer(self, submit, **fields):
        """Fills in the open dialog by its labels, sends it, and waits for it to close."""
        dialog = self.dialog.element_handle()
        self.fill(self.dialog, **fields)
        self.press(submit, self.dialog)
        dialog.wait_for_element_state("hidden")
        self.settle()

    def fill(self, within, **fields):
        for label, value in fields.items():
            control = within.get_by_label(
                label if " " in label else label.replace("_", " "), exact=True
            )
            if isinstance(value, bool):
                control.set_checked(value)
            elif control.evaluate("control => control.tagName") == "SELECT":
                control.select_option(value)
            else:
                control.fill(value)

    def choose(self, name, files):
        with self.page.expect_file_chooser() as chooser:
            self.press(name)
        chooser.value.set_files(files)

    def download(self, name, within=None):
        with self.page.expect_download() as download:
            self.press(name, within)
        return download.value.path().read_bytes()

    def card(self, title):
        heading = self.page.get_by_role("heading", name=title, exact=True)
        return self.main.locator(".card").filter(has=heading)

    def row(self, text):
        return self.main.get_by_role("row").filter(has_text=text)

    def sees(self, text):
        expect(self.main).to_contain_text(text)

    def is_accessible(self):
        self.settle()
        self._check(self.page)


def text_file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def signed_in(server):
    """A browser's storage once the server's admin has signed in."""
    token = {"name": "limnolens.analyst.token", "value": ADMIN_TOKEN}
    return {"cookies": [], "origins": [{"origin": server.url, "localStorage": [token]}]}
