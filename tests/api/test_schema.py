"""Requests generated from the OpenAPI schema, valid and not, against our own server."""

import re

import httpx
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from tests.support.client import Client, ok

# These would end the walk's own access.
SPARED = {"sign_out", "leave_project"}
# Their bodies are the union of all analyses, and so get more examples.
BROAD = {"submit_task", "submit_view"}


def exercise(operation, url, token, real):
    """The statuses that it answered with. Most requests name a real thing, so that they get past the 404."""
    target, statuses = re.match(r"/api/v1/(\w+)/\{id}", operation.path), set()
    examples = 25 if operation.definition.raw["operationId"] in BROAD else 6

    @settings(max_examples=examples, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(st.one_of(*(operation.as_strategy(generation_mode=m) for m in GenerationMode)), st.integers(0, 3))
    def send(case, invented):
        if target and invented < 3:
            case.path_parameters["id"] = real.get(target[1], "none")
        answer = case.call(url, headers={"Authorization": f"Bearer {token}"}, timeout=300)
        assert answer.status_code < 500, (case.as_curl_command(), answer.text)
        statuses.add(answer.status_code)

    send()
    return statuses


def test_no_generated_request_meets_a_server_error(each_server, user, cohort):
    task = user.run("signature", cohort=cohort, validation=None)["task"]
    real = {
        "projects": user.project,
        "cohorts": cohort,
        "tasks": task["id"],
        "models": task["models"][0]["id"],
    }
    real["workflows"] = user.workflow()
    real["files"] = user.upload(b"a,b\n1,2", "a.csv")
    ok(each_server.admin.patch(f"/admin/users/{user.user}", json={"is_admin": True}))
    schema = schemathesis.openapi.from_dict(httpx.get(f"{each_server.url}/openapi.json").json())
    operations = [operation.ok() for operation in schema.get_all_operations()]
    # Deletions come last, and the project's at the very end, so that the others meet real things.
    operations.sort(key=lambda o: (o.method == "delete", o.path.endswith("/projects/{id}")))
    statuses = set()
    for operation in operations:
        if operation.definition.raw["operationId"] not in SPARED:
            statuses |= exercise(operation, each_server.url, user.token, real)
    assert statuses >= {200, 201, 204, 404, 422}
    ok(Client(each_server.url).get("/projects"))
