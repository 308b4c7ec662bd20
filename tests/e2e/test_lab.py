"""Sharing and help."""

import re
import secrets

from playwright.sync_api import expect

from tests.support.client import ok
from tests.support.paths import DATA


def test_an_invited_viewer_reads_but_is_offered_no_change(user, owner, visit):
    cohort = owner.cohort(DATA / "clinical/bladder.csv", time="stop", name="Bladder")
    owner.run("kaplan_meier", cohort=cohort)
    email = f"{secrets.token_hex(4)}@example.org"
    user.press("Sharing")
    user.press("Add a member")
    user.field("Email").fill(email)
    user.press("Share")
    link = user.shown_secret()
    user.inspect("sharing")

    viewer = visit()
    viewer.page.goto(link)
    viewer.register(email)
    viewer.press(re.compile("^Trial"))
    changes = re.compile(
        "Actions for|Import|Prepare|Survival curves|Edit and run|Options|Analyses|Add a|Audit"
    )
    for presses, text in (
        (["Cohorts"], "85 patients"),
        (["Bladder"], "clinical variables"),
        (["Results", re.compile("^Kaplan-Meier")], "Export"),
        (["Files"], "bladder.csv"),
        (["Sharing"], owner.email),
    ):
        for name in presses:
            viewer.press(name)
        viewer.sees(text)
        expect(viewer.find("button", changes).or_(viewer.find("link", changes))).to_have_count(0)
        expect(viewer.field("Files to upload")).to_have_count(0)

    user.press("Audit log")
    user.sees(f"Invited {email} as viewer")
    user.inspect("audit")
    user.press("Files")
    user.inspect("files")
    user.press("Cohorts")
    user.press("Actions for Trial")
    user.press("Delete")
    user.find("dialog", "Delete this project?").get_by_role("button", name="Delete").click()
    user.sees("Start with a project")
    viewer.page.reload()
    viewer.at("Not found")


def test_an_owner_hands_the_project_over(user, owner, server):
    other, members = server.member.email, f"/projects/{owner.project}/members"
    ok(owner.post(members, json={"email": other, "role": "viewer"}))
    user.press("Sharing")
    user.field(f"Role of {other}").select_option("Owner")
    expect(user.field(f"Role of {other}")).to_have_value("owner")
    user.field(f"Role of {owner.email}").select_option("Editor")
    user.press("Change my role", user.find("dialog", "Stop being an owner?"))
    expect(user.find("link", "Audit log")).to_have_count(0)
    roles = {member["email"]: member["role"] for member in ok(owner.get(members))["items"]}
    assert roles == {other: "owner", owner.email: "editor"}


def test_every_analysis_has_a_whole_form_and_help_shows_the_manual(user, owner):
    page = user.page
    analyses = [analysis for analysis in ok(owner.get("/analyses")) if analysis["question"]]
    user.press("Analyses")
    user.inspect("analyses")
    for analysis in analyses:
        page.locator(f"main a[href$='/analyses/{analysis['name']}']").click()
        user.at(analysis["title"])
        expect(user.find("button", "Run")).to_be_visible()
        for fold in user.find("button", "More options").all():
            fold.click()
        # A shape that the form has no control for falls back on a box for JSON.
        expect(page.locator(".mantine-JsonInput-root")).to_have_count(0)
        page.go_back()

    user.start("Cox regression")
    page.goto(user.find("link", "About the method").get_attribute("href"))
    user.at("Cox")
    user.inspect("method", dark_too=True)
    user.press("Help")
    user.field("Search the manual").fill("Schoenfeld")
    user.sees("Cox", user.find("region", "Methods"))
    user.sees("No page matches")
    user.inspect("help")
