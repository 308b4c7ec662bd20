import os
import random
import socket
import subprocess
from datetime import timedelta

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import delete, func, select, update

from outlive_api.app import create_app
from outlive_api.database.tables import Blob, Chunk, now
from outlive_api.service import open_service
from outlive_api.settings import Settings
from outlive_api.vault.blobs import BATCH, CHUNK, sweep_blobs
from tests.support.client import PASSWORD, ok
from tests.support.paths import unavailable
from tests.support.server import until


def blobs_of(database, project):
    with database.read() as session:
        return session.scalar(select(func.count()).where(Blob.project_id == project))


def uploader(service):
    """Uploads to a project of a service that has settings of its own."""
    web = TestClient(create_app(service), "http://localhost/api/v1", client=("127.0.0.1", 1))
    ok(web.post("/auth/register", json={"email": "a@x.org", "password": PASSWORD}))
    token = ok(web.post("/auth/token", data={"username": "a@x.org", "password": PASSWORD}))["access_token"]
    web.headers["Authorization"] = f"Bearer {token}"
    project = ok(web.post("/projects", json={"name": "A"}))["id"]
    return project, lambda content: web.post(f"/projects/{project}/files?name=a.csv", content=content)


@pytest.mark.parametrize("size", [0, 1, CHUNK, BATCH - 1, 2 * BATCH + 12_345])
def test_a_file_comes_back_as_it_was_sent(user, size):
    content = random.Random(size).randbytes(size)
    assert user.get(f"/files/{user.upload(content, 'a.bin')}/content").content == content


def test_a_download_is_an_attachment_whatever_its_name(client):
    file = client.upload(b"alert(1)", 'ü"; x=../a.js')
    answer = client.get(f"/files/{file}/content")
    assert answer.headers["content-disposition"].startswith(
        'attachment; filename="___ x_.._a.js"; filename*='
    )
    assert answer.headers["content-type"] == "application/octet-stream"
    assert answer.headers["x-content-type-options"] == "nosniff"


def test_a_form_upload_is_refused_rather_than_stored_with_its_wrapping(client):
    answer = client.post(f"/projects/{client.project}/files?name=a.csv", files={"file": b"a,b"})
    assert (answer.status_code, "--data-binary" in answer.text) == (415, True)


def test_an_upload_in_progress_is_unseen_blocks_nobody_and_leaves_nothing_if_cut(each_server, user, database):
    head = (
        f"POST /api/v1/projects/{user.project}/files?name=cut.csv HTTP/1.1\r\nHost: localhost\r\n"
        f"Authorization: Bearer {user.token}\r\nContent-Length: {4 * BATCH}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", each_server.port)) as connection:
        connection.sendall(head.encode() + bytes(2 * BATCH))
        until(lambda: blobs_of(database, user.project))
        user.upload(b"x", "meanwhile.csv")
        assert ok(user.get(f"/projects/{user.project}/files"))["total"] == 1
    until(lambda: blobs_of(database, user.project) == 1)


def test_only_what_a_crash_abandoned_is_swept(service):
    project, upload = uploader(service)
    ok(upload(b"complete"))
    with service.database.write() as session:
        session.add(Blob(project_id=project, size=1, touched_at=now()))
        session.flush()
        session.execute(update(Blob).values(touched_at=now() - timedelta(days=1)))
        session.add(Blob(project_id=project, size=2, touched_at=now()))
        session.flush()
        sweep_blobs(session)
        assert sorted(session.scalars(select(Blob.size))) == [2, 8]


@pytest.mark.parametrize("damage", ["flipped", "cut", "swapped"])
def test_altered_ciphertext_is_detected(user, database, damage):
    file, twin = (user.upload(bytes(3 * CHUNK), "a.csv") for _ in range(2))
    with database.write() as session:
        blob, other = (session.scalar(select(Blob.id).where(Blob.item_id == item)) for item in (file, twin))
        if damage == "flipped":
            chunk = session.get(Chunk, (blob, 2))
            chunk.content = bytes([chunk.content[0] ^ 1]) + chunk.content[1:]
        else:
            session.execute(
                delete(Chunk).where(Chunk.blob_id == blob, Chunk.position >= 2 * (damage == "cut"))
            )
        if damage == "swapped":
            session.execute(update(Chunk).where(Chunk.blob_id == other).values(blob_id=blob))
    answer = user.get(f"/files/{file}/content")
    assert (answer.status_code, "integrity" in answer.json()["detail"]) == (500, True)
    cohort = user.try_cohort({"name": "A", "clinical": {"file_id": file}})
    assert (cohort["status"], "integrity" in cohort["error"]) == ("failed", True)


@pytest.mark.parametrize(("setting", "word"), [("max_upload", "at most"), ("storage_quota", "quota")])
def test_an_upload_past_a_limit_is_refused_and_leaves_nothing(service, setting, word):
    setattr(service.settings, setting, type(service.settings.max_upload)(BATCH + CHUNK))
    project, upload = uploader(service)
    answer = upload(iter([bytes(BATCH), bytes(BATCH)]))
    assert (answer.status_code, word in answer.text) == (413, True)
    assert blobs_of(service.database, project) == 0
    ok(upload(bytes(BATCH)), 201)


def test_a_full_disk_leaves_no_half_file(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", disk]
    if os.geteuid() != 0 or subprocess.run(mount).returncode:
        unavailable("a small disk can be mounted only by root on Linux")
    try:
        settings = Settings(data_dir=disk, master_key_file=tmp_path / "key", database_url=None)
        service = open_service(settings, upgrade=True, make_key=True)
        project, upload = uploader(service)
        assert upload(iter([bytes(BATCH)] * 8)).status_code == 507
        assert blobs_of(service.database, project) == 0
        ok(upload(b"small"), 201)
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
