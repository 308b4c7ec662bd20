"""What people do to their own and to others' accounts."""

import re
import secrets

import httpx
from playwright.sync_api import expect

from tests.support.client import PASSWORD, ok


def open_menu_of(email, admin, server):
    emails = [account["email"] for account in ok(server.admin.get("/admin/users?limit=1000"))["items"]]
    for _ in range(emails.index(email) // 10):
        admin.press("next page", admin.find("region", "Users"))
    admin.press(f"Actions for {email}")


def test_an_invited_user_changes_their_password_and_is_then_disabled(visit, server):
    email, changed = f"{secrets.token_hex(4)}@example.org", "another long password"
    admin, user = visit(server.admin), visit()
    admin.page.goto("/admin")
    admin.press("Invite")
    admin.field("Email").fill(email)
    admin.press("Make the link")
    user.page.goto(admin.shown_secret())
    user.register(email)

    user.press(email)
    user.press("Account")
    user.field("New password").fill(changed)
    for current, answer in (("not the password", "password is wrong"), (PASSWORD, "has been changed")):
        user.field("Current password").fill(current)
        user.press("Change password")
        user.sees(answer)

    admin.page.reload()
    open_menu_of(email, admin, server)
    admin.press("Disable")
    admin.press("Disable", admin.find("dialog", "Disable this account?"))
    admin.sees("Disabled", admin.find("region", "Users"))
    user.press("Outlive")
    user.sign_in(email, changed)
    expect(user.page.get_by_role("alert")).to_be_visible()

    admin.press(f"Actions for {email}")
    admin.press("Enable")
    expect(admin.find("region", "Users").get_by_role("row").filter(has_text=email)).not_to_contain_text(
        "Disabled"
    )
    user.press("Sign in")
    user.at("Projects")


def test_a_token_works_until_it_is_revoked(user, server):
    user.page.goto("/account")
    user.press("New token")
    user.field("Name").fill("Pipeline")
    user.press("Create token")
    headers = {"Authorization": f"Bearer {user.shown_secret()}"}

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
    open_menu_of(owner.email, admin, server)
    admin.press("Make a password reset link")
    admin.page.goto(admin.shown_secret())
    admin.field("New password").fill("another long password")
    admin.press("Set password")
    admin.at("Sign in")

    user.press("Files")
    user.sign_in(owner.email, PASSWORD)
    expect(user.page.get_by_role("alert")).to_be_visible()
    user.sign_in(owner.email, "another long password")
    user.at("Files")
