"""A user of the HTTP API, with one project."""

import secrets

import httpx

PASSWORD = "a long test password"
# No proxy, and no certificates to load for each new client.
PLAIN_HTTP = {"trust_env": False, "verify": False}


def ok(response, status=None):
    assert response.status_code == status if status else response.is_success, response.text
    return (
        response.json() if "json" in response.headers.get("content-type", "") and response.content else None
    )


class Client(httpx.Client):
    """Paths are relative to /api/v1."""

    def __init__(self, url, email=None, code=None, token=None):
        super().__init__(base_url=f"{url}/api/v1", timeout=600, **PLAIN_HTTP)
        self.email = email or f"{secrets.token_hex(6)}@example.org"
        if not token:
            account = {"email": self.email, "password": PASSWORD, "code": code}
            self.user = ok(self.post("/auth/register", json=account), 201)["id"]
            token = ok(self.post("/auth/token", data={"username": self.email, "password": PASSWORD}))[
                "access_token"
            ]
        self.token = token
        self.headers["Authorization"] = f"Bearer {token}"

    def new_project(self, name="Test"):
        self.project = ok(self.post("/projects", json={"name": name}), 201)["id"]
        return self

    def upload(self, content, name=None):
        """A Path, or bytes with a name. Returns the file's id."""
        if not isinstance(content, bytes):
            name, content = name or content.name, content.read_bytes()
        return ok(self.post(f"/projects/{self.project}/files", params={"name": name}, content=content), 201)[
            "id"
        ]

    def propose(self, *files, **more):
        body = {"file_ids": [file if isinstance(file, str) else self.upload(file) for file in files], **more}
        return ok(self.post(f"/projects/{self.project}/cohort-proposals", json=body))

    def try_cohort(self, body):
        """The cohort, once its import has succeeded or failed."""
        cohort = ok(self.post(f"/projects/{self.project}/cohorts", json=body), 202)
        return ok(self.get(f"/cohorts/{cohort['id']}", params={"wait": 500}))

    def cohort(self, clinical, expression=None, *, id_column=None, time="time", event="event", **more):
        """The id of a cohort imported from Paths or file ids. `more` goes to the endpoint or the body."""
        endpoint = {"name": "os", "time": time, "event": event, "event_values": [1]}
        fields = ("event_values", "censored_values", "competing_values", "start", "unit")
        endpoint |= {field: more.pop(field) for field in fields if field in more}
        ids = [f if isinstance(f, str | None) else self.upload(f) for f in (clinical, expression)]
        body = {
            "name": "Test",
            "clinical": {"file_id": ids[0], "id_column": id_column},
            "endpoints": [endpoint],
        }
        cohort = self.try_cohort(body | ({"expression": {"file_id": ids[1]}} if expression else {}) | more)
        assert cohort["status"] == "succeeded", cohort["error"]
        return cohort["id"]

    def workflow(self, blocks=(), links=(), name="Test"):
        body = {"name": name, "graph": {"blocks": blocks, "links": links}}
        return ok(self.post(f"/projects/{self.project}/workflows", json=body), 201)["id"]

    def submit(self, analysis, **params):
        return ok(
            self.post(f"/projects/{self.project}/tasks", json={"analysis": analysis, "params": params}), 202
        )["id"]

    def wait(self, task_id):
        return ok(self.get(f"/tasks/{task_id}", params={"wait": 500}))

    def result(self, task_id):
        """The result of a task that must succeed, with the task itself under "task"."""
        task = self.wait(task_id)
        assert task["status"] == "succeeded", task["error"]
        return ok(self.get(f"/tasks/{task_id}/result")) | {"task": task}

    def run(self, analysis, **params):
        return self.result(self.submit(analysis, **params))
