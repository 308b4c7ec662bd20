"""What an earlier release stored still opens: files, cohorts, results, models and workflows."""

import gzip
import json
import shutil

import pytest

from tests.support.client import PASSWORD, Client, ok
from tests.support.paths import DATA
from tests.support.server import Server, succeeds


def assert_holds(now, then, place):
    """An answer may gain fields, but keeps those that it had."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value, f"{place} {key}")
    elif isinstance(then, list):
        for position, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{place} {position}")
    else:
        assert now == (pytest.approx(then, rel=1e-9) if isinstance(then, float) else then), place


@pytest.mark.parametrize("release", ["0.1.0"])
def test_a_releases_backup_gives_the_answers_that_it_gave(release, tmp_path):
    folder, server = DATA / "releases" / release, Server(tmp_path, cpus=1)
    (tmp_path / "backup.db").write_bytes(gzip.decompress((folder / "backup.db.gz").read_bytes()))
    shutil.copy(folder / "test-only.key", tmp_path / "master.key")
    succeeds(server.env, "restore", tmp_path / "backup.db")
    with server:
        account = {"username": "owner@example.org", "password": PASSWORD}
        token = ok(Client(server.url, token="none").post("/auth/token", data=account))["access_token"]
        user = Client(server.url, token=token)
        for call in json.loads(gzip.decompress((folder / "answers.json.gz").read_bytes())):
            response = user.request("POST" if call["body"] else "GET", call["route"], json=call["body"])
            assert_holds(ok(response) or response.text, call["answer"], call["route"])
