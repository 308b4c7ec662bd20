"""Walks the OpenAPI schema, so that a new route is checked without anyone remembering to."""

import re

import httpx
import pytest

from outlive_api.tasks.references import references
from outlive_api.tasks.schemas import SUBMITTABLE
from outlive_workers.readers.proposal import ProposalRequest
from tests.support.client import Client, ok
from tests.support.studies import simulated_cohort

PUBLIC = {
    "check_alive",
    "check_ready",
    "get_registration_rule",
    "register",
    "sign_in",
    "sign_in_for_token",
    "reset_password",
}
# They change nothing in the project, or only the caller's own membership.
VIEWERS_MAY_SEND = {"score_patients", "submit_view", "check_workflow", "leave_project"}
FOR_OWNERS = {
    "rename_project",
    "delete_project",
    "share_project",
    "remove_member",
    "list_invitations",
    "withdraw_invitation",
    "list_project_events",
}
ROLES = ["viewer", "editor", "owner"]


def operations(server):
    for path, methods in httpx.get(f"{server.url}/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            yield method.upper(), path.removeprefix("/api/v1"), operation


def least_role(method, name):
    return (
        "owner"
        if name in FOR_OWNERS
        else "viewer"
        if method == "GET" or name in VIEWERS_MAY_SEND
        else "editor"
    )


@pytest.fixture
def held(user, cohort):
    """One of everything that a project holds, by the first word of its routes."""
    task = user.run("signature", cohort=cohort, validation=None)["task"]
    return {
        "projects": user.project,
        "files": user.upload(b"x", "x.csv"),
        "cohorts": cohort,
        "tasks": task["id"],
        "models": task["models"][0]["id"],
        "workflows": user.workflow(),
    }


def test_every_route_refuses_a_caller_without_a_token(each_server):
    with httpx.Client(base_url=f"{each_server.url}/api/v1") as nobody:
        for method, path, operation in operations(each_server):
            if operation["operationId"] not in PUBLIC:
                for headers in ({}, {"Authorization": "Bearer wrong"}):
                    answer = nobody.request(method, re.sub("{.*?}", "x", path), headers=headers)
                    assert answer.status_code == 401, (method, path)
                    assert answer.headers["content-type"] == "application/problem+json"


def test_every_route_hides_a_project_from_strangers_and_enforces_its_role(each_server, user, other, held):
    members = {role: Client(each_server.url) for role in ROLES[:2]}
    for role, member in members.items():
        ok(user.post(f"/projects/{user.project}/members", json={"email": member.email, "role": role}))
    reads, writes = [], []
    for method, path, operation in operations(each_server):
        first, name = path.split("/")[1], operation["operationId"]
        if first == "admin":
            assert user.request(method, re.sub("{.*?}", "x", path)).status_code == 403, name
        elif "{" in path and first != "account":
            url = re.sub("{.*?}", "x", path.replace("{id}", held[first]))
            needed = least_role(method, name)
            assert {"token": [needed]} in operation["security"], name
            for stranger in (other, each_server.admin):
                assert stranger.request(method, url).status_code == 404, name
            for role in ROLES[: ROLES.index(needed)]:
                assert members[role].request(method, url).status_code == 403, (name, role)
            (reads if method == "GET" else writes).append((method, url, members.get(needed, user)))
    assert len(reads) > 20
    assert len(writes) > 20
    # Last, since these take effect: the least role does get in.
    ends_access = {f"/projects/{user.project}/membership": 1, f"/projects/{user.project}": 2}
    writes.sort(key=lambda write: (write[0] == "DELETE", ends_access.get(write[1], 0)))
    for method, url, caller in reads + writes:
        refusals = (401, 403, 500) if "/x" in url else (401, 403, 404, 500)
        assert caller.request(method, url).status_code not in refusals, (method, url)


def test_an_id_in_a_body_must_be_part_of_the_same_project(user, other, held):
    other.new_project()
    own = simulated_cohort(other, genes=10)
    foreign_file = {"name": "Theirs", "clinical": {"file_id": held["files"]}}
    attempts = [
        ("cohorts", foreign_file),
        ("cohort-proposals", {"file_ids": [held["files"]]}),
        ("cohort-proposals", {"file_ids": [other.upload(b"a\n1", "a.csv")], "cohort": foreign_file}),
        ("tasks", {"analysis": "kaplan_meier", "params": {"cohort": held["cohorts"]}}),
        ("views", {"analysis": "kaplan_meier", "params": {"cohort": held["cohorts"]}}),
        ("tasks", {"analysis": "predict", "params": {"cohort": own, "model": held["models"]}}),
        ("tasks", {"analysis": "report", "params": {"tasks": [held["tasks"]]}}),
    ]
    for route, body in attempts:
        assert other.post(f"/projects/{other.project}/{route}", json=body).status_code == 404, body
    # Nor may the owner of both projects carry data into one whose members could then read it.
    user.new_project()
    assert user.post(f"/projects/{user.project}/tasks", json=attempts[3][1]).status_code == 404
    assert (
        other.post("/account/tokens", json={"name": "A", "project_id": held["projects"]}).status_code == 404
    )


def test_an_id_opens_only_its_own_kind_of_thing(user, cohort):
    assert user.get(f"/files/{cohort}/content").status_code == 404
    curves = {"analysis": "kaplan_meier", "params": {"cohort": user.upload(b"x", "x.csv")}}
    assert user.post(f"/projects/{user.project}/tasks", json=curves).status_code == 404


def test_references_are_found_at_any_depth():
    cohort = {"name": "A", "clinical": {"file_id": "c"}, "expression": {"file_id": "e"}}
    request = ProposalRequest.model_validate({"file_ids": ["a", "b"], "cohort": cohort})
    assert set(references(request)) == {("file", wanted) for wanted in "abce"}
    params = SUBMITTABLE["predict"].params.model_validate({"cohort": "c", "model": "m"})
    assert set(references(params)) == {("cohort", "c"), ("model", "m")}
