"""One-time links: who may use one, for what, and until when."""

from sqlalchemy import update

from outlive_api.database.tables import Ticket, now
from tests.support.client import PASSWORD, ok


def invite(user, role="viewer"):
    email = f"invited-{user.user}@example.org"
    shared = ok(user.post(f"/projects/{user.project}/members", json={"email": email, "role": role}))
    return {"email": email, "password": PASSWORD, "code": shared["invitation"]["code"]}


def test_an_expired_link_admits_nobody(user, database):
    registration = invite(user)
    with database.write() as session:
        session.execute(update(Ticket).where(Ticket.email == registration["email"]).values(expires_at=now()))
    assert user.post("/auth/register", json=registration).status_code == 403


def test_an_invitation_resets_no_password(user):
    reset = {"code": invite(user)["code"], "new_password": "another long password"}
    assert user.post("/auth/password-reset", json=reset).status_code == 403


def test_an_invitation_is_withdrawn_only_through_its_own_project(user, other):
    registration = invite(user)
    (invitation,) = ok(user.get(f"/projects/{user.project}/invitations"))["items"]
    other.new_project()
    assert other.delete(f"/projects/{other.project}/invitations/{invitation['id']}").status_code == 404
    ok(user.delete(f"/projects/{user.project}/invitations/{invitation['id']}"))
    assert user.post("/auth/register", json=registration).status_code == 403


def test_a_former_administrators_reset_link_lapses(each_server, user, other):
    ok(each_server.admin.patch(f"/admin/users/{other.user}", json={"is_admin": True}))
    link = ok(other.post(f"/admin/users/{user.user}/reset-link"))
    ok(each_server.admin.patch(f"/admin/users/{other.user}", json={"is_admin": False}))
    reset = {"code": link["code"], "new_password": "another long password"}
    assert other.post("/auth/password-reset", json=reset).status_code == 403
