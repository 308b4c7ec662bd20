from sqlalchemy import func, select

from outlive_api.database.tables import Base, Blob, Chunk, Task, TaskInput
from tests.support.client import Client, ok
from tests.support.server import until
from tests.support.studies import endless_study, under_way


def share(owner, email, role):
    return owner.post(f"/projects/{owner.project}/members", json={"email": email, "role": role})


def test_everything_can_be_listed_renamed_and_deleted(user, cohort):
    task = user.run("signature", cohort=cohort, validation=None)["task"]
    things = {"tasks": task["id"], "models": task["models"][0]["id"], "cohorts": cohort}
    for kind, thing in (things | {"files": user.upload(b"x", "x.csv")}).items():

        def listed(kind=kind):
            return {
                row["id"]: row["name"] for row in ok(user.get(f"/projects/{user.project}/{kind}"))["items"]
            }

        ok(user.patch(f"/{kind}/{thing}", json={"name": "Prüfung <b>"}))
        assert listed()[thing] == "Prüfung <b>"
        ok(user.delete(f"/{kind}/{thing}"), 204)
        assert thing not in listed()
        assert user.get(f"/{kind}/{thing}").status_code == 404
    ok(user.patch(f"/projects/{user.project}", json={"name": "Renamed"}))
    assert [project["name"] for project in ok(user.get("/projects"))["items"]] == ["Renamed"]


def test_deleting_a_project_removes_all_that_it_holds(user, cohort, database):
    user.run("signature", cohort=cohort, validation=None)
    share(user, "invited@example.org", "viewer")
    ok(user.post("/account/tokens", json={"name": "One", "project_id": user.project}))
    under_way(user, user.submit("signature", **endless_study(cohort)))
    tables = [table for table in Base.metadata.sorted_tables if "project_id" in table.c]

    def counts():
        with database.read() as session:
            return [
                session.scalar(select(func.count()).where(t.c.project_id == user.project)) for t in tables
            ]

    assert sum(map(bool, counts())) >= 7
    ok(user.delete(f"/projects/{user.project}"), 204)
    assert not any(counts())
    with database.read() as session:
        assert not session.scalar(select(func.count()).where(Chunk.blob_id.not_in(select(Blob.id))))
        assert not session.scalar(select(func.count()).where(TaskInput.task_id.not_in(select(Task.id))))
    assert ok(user.get("/account"))["storage_used"] == 0


def test_lists_are_paged_with_the_newest_first(user):
    for number in range(5):
        user.upload(b"x", f"{number}.csv")
    page = ok(user.get(f"/projects/{user.project}/files", params={"offset": 1, "limit": 2}))
    assert (page["total"], [file["name"] for file in page["items"]]) == (5, ["3.csv", "2.csv"])


def test_a_member_loses_access_when_removed(user, other):
    file = user.upload(b"secret", "a.csv")
    ok(share(user, other.email, "viewer"))
    assert other.get(f"/files/{file}/content").content == b"secret"
    ok(user.delete(f"/projects/{user.project}/members/{other.user}"))
    assert other.get(f"/files/{file}/content").status_code == 404


def test_a_project_always_keeps_an_owner(user, other):
    assert share(user, user.email, "editor").status_code == 409
    assert user.delete(f"/projects/{user.project}/membership").status_code == 409
    ok(share(user, other.email, "owner"))
    ok(user.delete(f"/projects/{user.project}/membership"))


def test_only_the_invitation_itself_admits_to_the_project(each_server, user):
    """Addresses are not verified, so registering the invited one must not be enough."""
    invited, squatter = (f"{name}-{user.user}@example.org" for name in ("invited", "squatter"))
    code = ok(share(user, invited, "editor"))["invitation"]["code"]
    ok(share(user, squatter, "editor"))
    assert ok(Client(each_server.url, invited, code).get(f"/projects/{user.project}"))["role"] == "editor"
    assert Client(each_server.url, squatter).get(f"/projects/{user.project}").status_code == 404


def test_the_owner_reads_who_shared_uploaded_downloaded_and_deleted(user, other):
    file = user.upload(b"x", "a.csv")
    ok(share(user, other.email, "editor"))
    ok(other.get(f"/files/{file}/content"))
    ok(other.delete(f"/files/{file}"))
    events = ok(user.get(f"/projects/{user.project}/audit"))["items"]
    assert [(event["email"], event["action"], event["detail"]) for event in reversed(events)] == [
        (user.email, "created", "project Test"),
        (user.email, "uploaded", "file a.csv"),
        (user.email, "shared", "as editor"),
        (other.email, "downloaded", "file a.csv"),
        (other.email, "deleted", "file a.csv"),
    ]


def test_the_example_project_is_ready_to_analyse(client):
    client.project = ok(client.post("/example-project"), 201)["id"]
    cohorts = ok(client.get(f"/projects/{client.project}/cohorts"))["items"]
    assert any(cohort["n_genes"] for cohort in cohorts)
    for cohort in cohorts:
        assert client.run("kaplan_meier", cohort=cohort["id"])["summary"]["n"] == cohort["n_samples"]


def test_a_removed_owners_invitations_lapse(user, other):
    ok(share(user, other.email, "owner"))
    other.project = user.project
    ok(share(other, f"second-{other.email}", "owner"))
    ok(user.delete(f"/projects/{user.project}/members/{other.user}"))
    assert ok(user.get(f"/projects/{user.project}/invitations"))["total"] == 0


def test_a_download_and_a_proposal_leave_no_copy(user, cohort, database):
    def blobs():
        with database.read() as session:
            return session.scalar(select(func.count()).where(Blob.project_id == user.project))

    file, before = user.upload(b"time,event\n1,1\n2,0", "a.csv"), blobs()
    ok(user.get(f"/cohorts/{cohort}/csv"))
    user.propose(file)
    until(lambda: blobs() == before, 10)
