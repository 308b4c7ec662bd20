import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.e2e.visitor import PATIENCE, Visitor
from tests.support.client import Client
from tests.support.paths import ROOT, unavailable
from tests.support.shared_server import shared_server

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    yield from shared_server(tmp_path_factory.mktemp("browsed"))


@pytest.fixture(scope="package")
def browser():
    """It ends with this folder: Playwright keeps an event loop running that other tests must not meet."""
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (chromium := next(filter(None, map(shutil.which, names)), None)):
        unavailable("Chromium is not on PATH")
    if not (ROOT / "api/outlive_api/static/index.html").exists():
        unavailable("the pages are not built: run `npm run build` in frontend/")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, server, request):
    """Opens a browser window. Each must end without a script error or a request to another origin."""
    visitors = []

    def open_window(user=None):
        visitors.append(Visitor(browser, server.url, user))
        return visitors[-1]

    yield open_window
    for visitor in visitors:
        visitor.leave(request.node.name)
    assert [fault for visitor in visitors for fault in visitor.faults] == []


@pytest.fixture
def owner(server):
    """A new account with an empty project, as a client of the API."""
    with closing(Client(server.url)) as user:
        yield user.new_project("Trial")


@pytest.fixture
def user(visit, owner):
    """The same account in a browser, on its project's page."""
    visitor = visit(owner)
    visitor.page.goto(f"/projects/{owner.project}")
    return visitor
