import time

import httpx
import pytest
from fastapi.testclient import TestClient
from sqlalchemy import select

from outlive_api.app import create_app
from outlive_api.database.tables import Token, User
from tests.support.client import PASSWORD, Client, ok


def sign_in(client, email, password):
    return client.post("/auth/token", data={"username": email, "password": password})


def test_only_the_first_account_is_an_administrator(each_server, user):
    assert ok(each_server.admin.get("/account"))["is_admin"]
    assert not ok(user.get("/account"))["is_admin"]


def test_an_email_address_is_the_same_in_any_letter_case(user):
    assert (
        user.post("/auth/register", json={"email": user.email.upper(), "password": PASSWORD}).status_code
        == 409
    )
    ok(sign_in(user, f" {user.email.upper()}", PASSWORD))


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"email": "nobody", "password": PASSWORD}, "email"),
        ({"email": "a@b.org", "password": "tiny"}, "password"),
    ],
)
def test_a_bad_registration_names_its_field_and_does_not_echo_it(client, body, field):
    answer = client.post("/auth/register", json=body)
    assert answer.headers["content-type"] == "application/problem+json"
    assert [error["path"] for error in answer.json()["errors"]] == [[field]]
    assert body["password"] not in answer.text


def test_passwords_and_tokens_are_stored_hashed(user, database):
    with database.read() as session:
        assert session.get(User, user.user).password_hash.startswith("$argon2id$")
        assert user.token not in session.scalar(select(Token.digest).where(Token.user_id == user.user))


def test_guessing_is_stopped_even_for_the_right_password(user, other):
    assert [sign_in(user, user.email, "wrong").status_code for _ in range(11)] == [401] * 10 + [429]
    assert sign_in(user, user.email, PASSWORD).status_code == 429
    ok(sign_in(other, other.email, PASSWORD))


def test_a_session_cookie_writes_only_from_our_own_pages(each_server, user):
    own, foreign = {"Origin": each_server.url}, {"Origin": "http://127.0.0.1:1"}
    credentials = {"email": user.email, "password": PASSWORD}
    with httpx.Client(base_url=user.base_url) as browser:
        assert browser.post("/auth/session", json=credentials, headers=foreign).status_code == 403
        cookie = browser.post("/auth/session", json=credentials, headers=own).headers["set-cookie"]
        assert "HttpOnly" in cookie
        assert "SameSite=strict" in cookie
        ok(browser.get("/projects"))
        for headers, status in (({}, 403), (foreign, 403), (own, 201)):
            assert browser.post("/projects", json={"name": "A"}, headers=headers).status_code == status
        stolen = {"Cookie": cookie.split(";")[0]}
        ok(browser.delete("/auth/session", headers=own))
        assert browser.get("/projects", headers=stolen).status_code == 401


def test_a_token_works_until_it_is_revoked_or_expires(each_server, user):
    lasting = ok(user.post("/account/tokens", json={"name": "Pipeline"}))
    brief = ok(user.post("/account/tokens", json={"name": "Brief", "days": 1e-6}))
    time.sleep(0.1)
    assert Client(each_server.url, token=brief["access_token"]).get("/projects").status_code == 401
    program = Client(each_server.url, token=lasting["access_token"])
    ok(program.get("/projects"))
    assert lasting["access_token"] not in user.get("/account/tokens").text
    assert program.post("/account/tokens", json={"name": "Another"}).status_code == 403
    assert each_server.admin.delete(f"/account/tokens/{lasting['id']}").status_code == 404
    ok(user.delete(f"/account/tokens/{lasting['id']}"))
    assert program.get("/projects").status_code == 401


def test_a_token_for_one_project_reaches_no_other_and_cannot_widen_itself(each_server, user):
    first, second = user.project, user.new_project().project
    hidden = user.upload(b"x", "x.csv")
    token = ok(user.post("/account/tokens", json={"name": "One", "project_id": first}))["access_token"]
    program = Client(each_server.url, token=token)
    assert [project["id"] for project in ok(program.get("/projects"))["items"]] == [first]
    assert program.get(f"/projects/{second}").status_code == 404
    assert program.get(f"/files/{hidden}/content").status_code == 404
    assert program.post("/account/tokens", json={"name": "All"}).status_code == 403
    assert program.post("/projects", json={"name": "New"}).status_code == 403


def test_an_administrators_token_for_one_project_administers_nothing(each_server):
    project = ok(each_server.admin.post("/projects", json={"name": "A"}))["id"]
    token = ok(each_server.admin.post("/account/tokens", json={"name": "One", "project_id": project}))
    assert Client(each_server.url, token=token["access_token"]).get("/admin/users").status_code == 403


def test_changing_the_password_revokes_the_other_tokens(each_server, user):
    elsewhere = Client(each_server.url, token=ok(sign_in(user, user.email, PASSWORD))["access_token"])
    change = {"current_password": "wrong", "new_password": "another long password"}
    assert user.put("/account/password", json=change).status_code == 403
    ok(user.put("/account/password", json=change | {"current_password": PASSWORD}))
    assert (user.get("/account").status_code, elsewhere.get("/account").status_code) == (200, 401)
    assert sign_in(user, user.email, PASSWORD).status_code == 401
    ok(sign_in(user, user.email, change["new_password"]))


def test_a_reset_link_works_once(each_server, user):
    link = ok(each_server.admin.post(f"/admin/users/{user.user}/reset-link"))
    reset = {"code": link["code"], "new_password": "another long password"}
    ok(user.post("/auth/password-reset", json=reset))
    assert user.get("/account").status_code == 401
    ok(sign_in(user, user.email, reset["new_password"]))
    assert user.post("/auth/password-reset", json=reset).status_code == 403


def test_a_disabled_account_is_shut_out_until_it_is_enabled(each_server, user):
    ok(each_server.admin.patch(f"/admin/users/{user.user}", json={"disabled": True}))
    assert user.get("/projects").status_code == 401
    assert sign_in(user, user.email, PASSWORD).status_code == 401
    ok(each_server.admin.patch(f"/admin/users/{user.user}", json={"disabled": False}))
    assert user.get("/projects").status_code == 401  # the old token may be why it was disabled
    ok(sign_in(user, user.email, PASSWORD))


def test_sign_ins_are_in_the_audit_log(user):
    sign_in(user, user.email, "wrong")
    actions = [event["action"] for event in ok(user.get("/account/audit"))["items"]]
    assert actions == ["sign_in_failed", "signed_in", "registered"]


def test_an_unknown_host_name_is_refused(client):
    assert client.get("/projects", headers={"Host": "rebound.example"}).status_code == 400
    ok(client.get("/projects", headers={"Host": "localhost:1234"}))


def test_a_stranger_forwarded_by_a_local_proxy_cannot_register(client):
    account = {"email": "forwarded@example.org", "password": PASSWORD}
    assert (
        client.post("/auth/register", json=account, headers={"X-Forwarded-For": "192.0.2.7"}).status_code
        == 403
    )


def test_a_server_that_faces_the_network_needs_a_setup_code_and_then_invitations(service):
    service.settings.allowed_hosts = ["outlive.example"]
    web = TestClient(create_app(service), "https://outlive.example/api/v1", client=("127.0.0.1", 1))

    def register(email, code=None):
        return web.post(
            "/auth/register", json={"email": email, "password": PASSWORD, "code": code}
        ).status_code

    assert [register("a@x.org", code) for code in (None, "guess", service.vault.setup_code)] == [
        403,
        403,
        201,
    ]
    assert [register("b@x.org", code) for code in (None, service.vault.setup_code)] == [403, 403]
    web.headers["Authorization"] = f"Bearer {ok(sign_in(web, 'a@x.org', PASSWORD))['access_token']}"
    code = ok(web.post("/admin/invitations", json={"email": "b@x.org"}))["code"]
    assert [register(email, code) for email in ("c@x.org", "b@x.org", "b@x.org")] == [403, 201, 403]
    # Nobody but an administrator can claim an address, and so receive what is later shared with it.
    web.headers["Authorization"] = f"Bearer {ok(sign_in(web, 'b@x.org', PASSWORD))['access_token']}"
    project = ok(web.post("/projects", json={"name": "A"}))["id"]
    assert (
        web.post(f"/projects/{project}/members", json={"email": "c@x.org", "role": "viewer"}).status_code
        == 403
    )


def test_a_large_body_is_not_read_for_a_stranger(client):
    headers = {"Authorization": "", "Content-Type": "application/json"}
    assert client.post("/models/any/scores", content=b"[not JSON", headers=headers).status_code == 401
