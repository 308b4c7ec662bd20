"""Sharing, accounts, administration and help."""

import re
import secrets

import httpx
from playwright.sync_api import expect

from tests.support.client import PASSWORD, ok
from tests.support.paths import DATA


def shown_secret(user):
    text = user.page.get_by_role("dialog").locator("pre").inner_text()
    user.page.keyboard.press("Escape")
    return text


def test_an_invited_viewer_reads_but_is_offered_no_change(user, owner, visit):
    cohort = owner.cohort(DATA / "clinical/bladder.csv", time="stop", name="Bladder")
    owner.run("kaplan_meier", cohort=cohort)
    email = f"{secrets.token_hex(4)}@example.org"
    user.press("Sharing")
    user.press("Add a member")
    user.field("Email").fill(email)
    user.press("Share")
    link = shown_secret(user)
    user.inspect("sharing")

    viewer = visit()
    viewer.page.goto(link)
    viewer.field("Email").fill(email)
    viewer.field("Password").fill(PASSWORD)
    viewer.press("Create account")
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


def test_a_token_works_until_it_is_revoked(user, server):
    user.page.goto("/account")
    user.press("New token")
    user.field("Name").fill("Pipeline")
    user.press("Create token")
    headers = {"Authorization": f"Bearer {shown_secret(user)}"}

    def status():
        return httpx.get(f"{server.url}/api/v1/projects", headers=headers, trust_env=False).status_code

    assert status() == 200
    user.inspect("account")
    user.press("Revoke Pipeline")
    user.find("dialog", "Revoke this token?").get_by_role("button", name="Revoke").click()
    expect(user.page.get_by_text("Pipeline")).to_have_count(0)
    assert status() == 401


def test_a_reset_link_ends_the_old_session_and_signing_in_returns_to_the_page(user, owner, visit, server):
    user.at("Trial")
    admin = visit(server.admin)
    admin.page.goto("/admin")
    admin.sees(re.compile(r"\d cores?"))
    admin.inspect("administration")
    emails = [account["email"] for account in ok(server.admin.get("/admin/users?limit=1000"))["items"]]
    for _ in range(emails.index(owner.email) // 10):
        admin.press("next page", admin.find("region", "Users"))
    admin.press(f"Actions for {owner.email}")
    admin.press("Make a password reset link")
    admin.page.goto(shown_secret(admin))
    admin.field("New password").fill("another long password")
    admin.press("Set password")
    admin.at("Sign in")

    user.press("Files")
    user.at("Sign in")
    user.field("Email").fill(owner.email)
    user.field("Password").fill(PASSWORD)
    user.press("Sign in")
    expect(user.page.get_by_role("alert")).to_be_visible()
    user.field("Password").fill("another long password")
    user.press("Sign in")
    user.at("Files")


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
