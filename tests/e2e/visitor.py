"""A person at a browser, who finds everything by its role and its label.

With OUTLIVE_TEST_SCREENSHOTS set to a folder, each page that a test inspects is saved there: light and
dark at a laptop's width, and at a tablet's.
"""

import os
import re
import secrets
from functools import cache
from pathlib import Path

from playwright.sync_api import expect

from tests.support.client import PASSWORD
from tests.support.paths import ROOT, unavailable

PATIENCE = int(os.environ.get("OUTLIVE_TEST_PATIENCE", 180)) * 1000
LAPTOP, TABLET = {"width": 1440, "height": 900}, {"width": 820, "height": 1100}
SCREENSHOTS = os.environ.get("OUTLIVE_TEST_SCREENSHOTS")

_SERIOUS_VIOLATIONS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(({impact}) => ["serious", "critical"].includes(impact))
    .map(({id, nodes: [node]}) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`)"""


@cache
def _axe():
    path = ROOT / "frontend/node_modules/axe-core/axe.min.js"
    if not path.exists():
        unavailable("axe-core is not installed: run `npm ci` in frontend/")
    return path.read_text()


class Visitor:
    def __init__(self, browser, origin, user=None):
        self.faults = []
        self._origin = origin
        self._context = browser.new_context(base_url=origin, viewport=LAPTOP, reduced_motion="reduce")
        self._context.set_default_timeout(PATIENCE)
        self._context.on("request", self._check_request)
        self._context.on("console", self._check_message)
        self._context.on("weberror", lambda failure: self.faults.append(failure.error.stack))
        if user:
            account = {"email": user.email, "password": PASSWORD}
            assert self._context.request.post(
                "/api/v1/auth/session", data=account, headers={"Origin": origin}
            ).ok
        self.page = self._context.new_page()

    def _check_request(self, request):
        if not request.url.removeprefix("blob:").startswith((f"{self._origin}/", "data:")):
            self.faults.append(f"a request left our origin: {request.url}")

    def _check_message(self, message):
        """What the content security policy blocks shows only here. A refusal by the API is no fault."""
        if message.type == "error" and not re.search(r"status of 4\d\d", message.text):
            self.faults.append(message.text)

    def leave(self, name):
        if SCREENSHOTS:
            self.page.screenshot(path=Path(SCREENSHOTS, f"end-of-{name}.png"))
        self._context.close()

    def find(self, role, name, within=None):
        return (within or self.page).get_by_role(role, name=name, exact=isinstance(name, str))

    def press(self, name, within=None):
        """A button, link, tab or menu item. An open dialog hides the page behind it."""
        within = within or self.page.locator("[role=dialog], body:not(:has([role=dialog]))").last
        control = self.find("button", name, within)
        for role in ("link", "tab", "menuitem"):
            control = control.or_(self.find(role, name, self.page if role == "menuitem" else within))
        control.first.click()

    def field(self, label, within=None):
        return (
            (within or self.page)
            .get_by_label(label, exact=True)
            .and_(self.page.locator("input, textarea, select"))
        )

    def choose(self, label, *options, within=None):
        field = self.field(label, within)
        for option in options:
            field.focus()
            field.fill(option) if field.get_attribute("readonly") is None else field.click()
            self.find("option", re.compile(f"^{re.escape(option)}")).first.click()
        field.blur()

    def tab_to(self, control):
        expect(control).to_be_visible()
        for _ in range(60):
            if control.evaluate("control => control === document.activeElement"):
                return
            self.page.keyboard.press("Tab")
        raise AssertionError(f"the Tab key never reaches {control}")

    def paste(self, label, text):
        self._context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.field(label).press("ControlOrMeta+V")

    def sees(self, text, within=None):
        expect((within or self.page).get_by_text(text).filter(visible=True).first).to_be_visible()

    def number(self, label):
        """One of the numbers that a page opens with."""
        return self.page.locator("dl > div", has=self.page.get_by_text(label)).first.locator("dd").first

    def at(self, title):
        expect(self.page.get_by_role("heading", level=1)).to_contain_text(title)

    def register(self, email=None):
        self.at("Create an account")
        self.field("Email").fill(email or f"{secrets.token_hex(4)}@example.org")
        self.field("Password").fill(PASSWORD)
        self.page.keyboard.press("Enter")
        self.at("Projects")

    def sign_in(self, email, password):
        self.at("Sign in")
        self.field("Email").fill(email)
        self.field("Password").fill(password)
        self.press("Sign in")

    def shown_secret(self):
        """The token or link in a dialog, which is then closed."""
        text = self.page.get_by_role("dialog").locator("pre").inner_text()
        self.page.keyboard.press("Escape")
        return text

    def drop(self, *files):
        self.field("Files to upload").set_input_files(files)

    def start(self, analysis):
        """Opens an analysis's form from the list of them."""
        self.press("Analyses")
        self.press(re.compile(f"^{analysis}"), self.page.get_by_role("main").locator("section"))
        self.at(analysis)

    def run(self):
        """Submits the form, and returns the result's headline."""
        self.press("Run")
        outcome = self.page.get_by_test_id("headline").or_(self.page.get_by_role("alert")).first
        assert outcome.get_attribute("data-testid"), outcome.inner_text()
        return outcome.inner_text()

    def download(self, *presses):
        """The name and bytes of the file that these presses save."""
        with self.page.expect_download() as saving:
            for name in presses:
                self.press(name)
        return saving.value.suggested_filename, saving.value.path().read_bytes()

    def settle(self):
        expect(self.find("status", "Loading")).to_have_count(0)
        expect(self.page.locator("figure:not(:has(.main-svg))")).to_have_count(0)

    def inspect(self, name, *, dark_too=False):
        """Once loaded, the page has nothing that axe calls serious, and fits a tablet's width."""
        page = self.page
        self.settle()
        if not page.evaluate("'axe' in window"):
            page.evaluate(_axe())
        for scheme in ("dark", "light") if dark_too or SCREENSHOTS else ("light",):
            page.emulate_media(color_scheme=scheme)
            expect(page.locator("html")).to_have_attribute("data-mantine-color-scheme", scheme)
            self._photograph(f"{name}-{scheme}")
            self.faults += [f"{name}, {scheme}: {fault}" for fault in page.evaluate(_SERIOUS_VIOLATIONS)]
        page.set_viewport_size(TABLET)
        self._photograph(f"{name}-tablet")
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            self.faults.append(f"{name} is wider than a tablet")
        page.set_viewport_size(LAPTOP)
        self.rest()

    def rest(self):
        """Colours fade, drawers slide, and figures are redrawn a frame after a change."""
        self.page.evaluate("""async () => {
            for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
            const fades = document.getAnimations().filter((animation) => animation instanceof CSSTransition);
            await Promise.allSettled(fades.map((fade) => fade.finished));
        }""")

    def _photograph(self, name):
        self.rest()
        if SCREENSHOTS:
            self.page.evaluate("scrollTo(0, 0)")
            self.page.screenshot(path=Path(SCREENSHOTS, f"{name}.png"), full_page=True)
