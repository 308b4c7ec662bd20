"""The tutorial, followed step by step, and the interactive page of the API."""

import re

from playwright.sync_api import expect

from tests.support.client import ok
from tests.support.paths import DATA, ROOT

TUTORIAL = (ROOT / "docs/tutorial.md").read_text()


def test_the_tutorial_names_only_what_its_pages_show(visit):
    user, seen = visit(), []
    page = user.page

    def look():
        user.settle()
        seen.append(page.locator("body").inner_text())

    def press(*names, card=None):
        if card:
            user.press("Cohorts")
            user.sees("All analyses")
            look()
        for name in names:
            user.press(name, card and user.find("article", re.compile(card)))
            card = None
            look()

    def run(*quoted):
        """Each quoted figure is both in the tutorial and in the result."""
        look()
        user.run()
        for text in quoted:
            assert text in TUTORIAL
            user.sees(text)
        look()

    page.goto("/")
    press("Create an account")
    user.register()
    user.sees("Try the example project")
    look()
    press("Try the example project")

    press("All analyses", re.compile("^Baseline table"), card="GBSG2")
    user.choose("Group by", "Hormone therapy")
    run()
    user.sees("differed in Age (years), Menopause")

    press("Survival curves", card="GBSG2")
    user.choose("Group by", "Hormone therapy")
    run("2,018 days", "1,528", "log-rank p = 0.0034")
    press(re.compile("^Options of"))
    user.field(re.compile("^Black and white")).check()
    look()
    page.keyboard.press("Escape")

    press("Cox regression", "More options", card="GBSG2")
    user.choose("Terms", "Hormone therapy", "Grade", "Positive nodes", "Progesterone")
    run("0.73 (0.57–0.93)", "seems to change with time")
    press(re.compile("^Model: "))
    user.sees("External validation")
    look()
    press("Calculator for one patient")
    user.sees("Calculate")

    press("Find a gene signature", "Add to Learners", re.compile("^Lasso"), card="TRANSBIG")
    run("51 events")
    user.sees("cannot be told apart from Lasso")
    assert f"about {float(user.number('Out-of-fold Harrell').inner_text()):.2f}" in TUTORIAL

    press("All analyses", re.compile("^Added value"), card="TRANSBIG")
    user.choose("Clinical terms", "Age", "Tumour size", "Grade", "Oestrogen")
    run()
    user.sees("The genes add nothing clear")

    press("Report")
    user.choose("Results", "Kaplan-Meier")
    run()
    assert user.download(re.compile(r"\.docx$"))[1].startswith(b"PK")

    press("All projects", "New project")
    user.field("Name").fill("Mine")
    page.keyboard.press("Enter")
    user.at("Mine")
    user.drop(DATA / "inputs/shapes/xlsx/cohort.xlsx")
    expect(user.number("Events")).to_have_text("32")
    look()

    shown = "\n".join(seen)
    assert [label for label in re.findall(r"\*\*(.+?)\*\*", TUTORIAL) if label not in shown] == []


def test_the_api_reference_runs_a_request_without_leaving_our_origin(user, owner):
    page = user.page
    user.press("Help")
    user.press("API reference")
    page.get_by_text("Submit task", exact=True).click()
    user.field("Example").select_option(label="Cox regression")
    expect(user.field("Request body")).to_have_value(re.compile('"analysis": "cox"'))
    page.get_by_text("Submit task", exact=True).click()

    page.get_by_text("Create project", exact=True).click()
    user.field("Request body").fill('{"name": "From the reference"}')
    user.press("Execute")
    user.sees("Response body")
    assert "From the reference" in [project["name"] for project in ok(owner.get("/projects"))["items"]]
    user.inspect("api-reference", dark_too=True)
