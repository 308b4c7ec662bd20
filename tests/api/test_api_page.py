"""docs/api.md is true: its shell and Python blocks run as they stand, and its routes exist."""

import json
import os
import re
import shutil
import subprocess
import sys
from ast import literal_eval
from pathlib import Path

import httpx
import pytest

from tests.support.client import PASSWORD
from tests.support.paths import DATA, ROOT, unavailable

PAGE = (ROOT / "docs/api.md").read_text()


def blocks(language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE))


def test_the_shell_and_python_examples_give_the_same_finding_and_score(server, tmp_path):
    if not (shutil.which("curl") and shutil.which("jq")):
        unavailable("curl and jq are not both on PATH")
    shutil.copytree(DATA / "inputs/shapes/plain", tmp_path, dirs_exist_ok=True)
    account = {"OUTLIVE_URL": server.url, "EMAIL": server.member.email, "PASSWORD": PASSWORD}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(*command, **more):
        environment = os.environ | account | {"PATH": path, "no_proxy": "127.0.0.1"} | more
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        figure = tmp_path / "risk_groups.pdf"
        assert figure.read_bytes().startswith(b"%PDF")
        figure.unlink()
        return done.stdout

    shell = run("bash", "-euo", "pipefail", "-c", blocks("sh"))
    python = run(sys.executable, "-c", blocks("python"), OUTLIVE_TOKEN=server.member.token)

    _, headline, patient, *hazard_ratios = python.splitlines()
    assert re.search(r"0\.\d\d", headline)
    assert f"\n{headline}\n" in shell
    patient, by_curl = (
        literal_eval(patient),
        json.loads(re.search(r'^\{"id":"new".*', shell, re.MULTILINE)[0]),
    )
    assert by_curl["score"] == pytest.approx(patient["score"])
    assert 1 > patient["survival"][0] > patient["survival"][1] > 0
    assert {line.split()[0] for line in hazard_ratios} == {"age", "stage"}


def test_the_routes_that_it_names_exist(server):
    paths = httpx.get(f"{server.url}/openapi.json", trust_env=False).json()["paths"]
    named = re.findall(r"`(GET|POST|PUT|PATCH|DELETE) (/[^`?]+)", PAGE)
    assert len(named) > 30
    assert [route for route in named if route[0].lower() not in paths.get(f"/api/v1{route[1]}", {})] == []


def test_the_error_that_it_shows_is_the_servers(client):
    body = {"analysis": "signature", "params": {"cohort": "any", "validation": {"folds": 1}}}
    problem, shown = (
        client.post(f"/projects/{client.project}/tasks", json=body).json(),
        json.loads(blocks("json")),
    )
    assert problem == shown
