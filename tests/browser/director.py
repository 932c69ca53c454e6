"""An art director at a browser, who finds everything by the words on the page."""

from uuid import uuid4

from playwright.sync_api import expect

from tests.support.review import picture
from tests.support.waiting import PATIENCE


class Director:
    def __init__(self, context, site):
        self.page, self.site, self.complaints = context.new_page(), site, []
        self.form, self.tray, self.viewer = (self.page.locator(name) for name in ("#form", "#tray", "#viewer"))
        self.page.set_default_timeout(PATIENCE * 1000)
        self.page.on("pageerror", lambda error: self.complaints.append(str(error)))
        # A browser also reports each refusal that the site sends on purpose.
        self.page.on("console", lambda line: "Failed to load" in line.text or self.complaints.append(line.text))
        self.page.goto(site.link)

    def visit(self, address):
        self.page.goto(self.site.url + address)
        return self.page

    def press(self, words, within=None):
        (within or self.page).get_by_role("button", name=words, exact=True).first.click()

    def set_called(self, name):
        return self.page.locator(".set", has=self.page.get_by_role("heading", name=name))

    def open_shot(self, name):
        self.page.locator(f"#{name} > .open").click()

    def reword(self, name, text):
        self.press("Edit look and furniture", self.set_called(name))
        self.form.get_by_label("Look:").fill(text)

    def choose_for_shot(self, name, button, choice):
        self.open_shot(name)
        self.press(button, self.viewer)
        self.form.get_by_role("radio", name=choice).check()

    def upload(self, content=None):
        file = self.site.folder / f"{uuid4()}.png"
        file.write_bytes(content or picture())
        self.form.locator("input[type=file]").set_input_files(file)

    def add(self):
        self.press("Add to corrections")
        expect(self.form).to_be_hidden()

    def review(self):
        self.press("Review and apply")
        expect(self.page.locator("#apply")).to_be_enabled()

    def apply(self):
        with self.page.expect_event("load"):
            self.press("Apply")
        expect(self.page.locator("#toast")).to_have_text("Applied. This is the new plan.")
