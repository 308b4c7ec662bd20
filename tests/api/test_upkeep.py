"""Backup, restore, key rotation and the move to Postgres, through the commands themselves."""

import signal
import subprocess

import pytest
from sqlalchemy import event, func, select

from outlive_api.database.connection import Database
from outlive_api.database.copy import copy_database
from outlive_api.database.tables import User, new_id
from outlive_api.service import open_service
from outlive_api.settings import SetupError
from outlive_api.vault.keys import Vault, create_key_file
from tests.support.client import Client, ok
from tests.support.server import OUTLIVE, Server, environment, outlive, succeeds, until


def everything(client):
    """Every file, model and result of the client's project."""
    routes = {"files": "content", "models": "content", "tasks": "result", "cohorts": "genes"}
    found = {}
    for kind, part in routes.items():
        for thing in ok(client.get(f"/projects/{client.project}/{kind}"))["items"]:
            answer = client.get(f"/{kind}/{thing['id']}/{part}")
            ok(answer)
            found[kind, thing["id"], thing["name"]] = answer.content
    assert {kind for kind, _, _ in found} == set(routes)
    return found


def test_everything_opens_after_a_backup_a_restore_a_new_key_and_a_move(
    each_server, user, cohort, postgres, tmp_path
):
    user.run("signature", cohort=cohort)
    before, backup, new_key = everything(user), tmp_path / "backup.db", tmp_path / "new.key"
    succeeds(each_server.env, "backup", backup)
    assert "never replaces" in outlive(each_server.env, "backup", backup).stderr

    assert "Stop Outlive first" in outlive(each_server.env, "rotate-key", new_key).stderr
    create_key_file(new_key)
    with_new_key = environment(tmp_path, master_key_file=new_key)
    with_old_key = environment(tmp_path, master_key_file=each_server.folder / "master.key")
    assert "not the one" in outlive(with_new_key, "restore", backup).stderr
    succeeds(with_old_key, "restore", backup)
    assert "already in use" in outlive(with_old_key, "restore", backup).stderr
    succeeds(with_old_key, "rotate-key", new_key)
    assert "not the one" in outlive(with_old_key, "migrate").stderr

    moved = {"master_key_file": new_key, "database_url": postgres.new_database()}
    succeeds(environment(tmp_path, **moved), "move-to-postgres")
    with Server(tmp_path, (OUTLIVE, "api"), probe="live", **moved) as server:
        again = Client(server.url, token=user.token)
        again.project = user.project
        assert everything(again) == before


def test_a_killed_backup_leaves_no_file_that_looks_complete(client, server, tmp_path):
    client.upload(bytes(60 << 20), "large.bin")
    command = subprocess.Popen([OUTLIVE, "backup", tmp_path / "backup.db"], env=server.env)
    until(lambda: list(tmp_path.glob(".incomplete*")))
    command.kill()
    assert command.wait() == -signal.SIGKILL
    assert not (tmp_path / "backup.db").exists()
    ok(client.delete(f"/projects/{client.project}"))


def test_a_damaged_backup_is_refused(tmp_path):
    (tmp_path / "backup.db").write_bytes(b"SQLite format 3\0" + bytes(5000))
    assert "damaged" in outlive(environment(tmp_path), "restore", tmp_path / "backup.db").stderr


def interrupt(database, words):
    @event.listens_for(database.engine, "after_cursor_execute")
    def stop(_connection, _cursor, statement, *_):
        if statement.startswith(words):
            raise KeyboardInterrupt


def test_an_interrupted_restore_leaves_an_empty_database(service, tmp_path):
    with service.database.write() as session:
        session.add(User(email="a@x.org", password_hash="", is_admin=True))
    url = f"sqlite:///{tmp_path / 'target.db'}"
    interrupt(target := Database(url), "INSERT INTO users")
    with pytest.raises(KeyboardInterrupt):
        copy_database(service.database, target)
    copy_database(service.database, target := Database(url))
    with target.read() as session:
        assert session.scalar(select(func.count(User.id))) == 1


def test_an_interrupted_rotation_leaves_the_old_key_in_force(service, settings, tmp_path):
    with service.database.write() as session:
        project = service.vault.new_project(session, new_id(), "A")
    create_key_file(tmp_path / "new.key")
    interrupt(failing := Database(settings.url), "UPDATE projects")
    with pytest.raises(KeyboardInterrupt):
        service.vault.hand_over(failing, Vault(tmp_path / "new.key"))
    with service.database.read() as session:
        project = session.get(type(project), project.id)
        assert open_service(settings).vault.key_of(project).open(project, "name") == "A"


def test_a_server_left_running_with_the_old_key_creates_nothing_that_the_new_cannot_open(service, tmp_path):
    create_key_file(tmp_path / "new.key")
    service.vault.hand_over(service.database, Vault(tmp_path / "new.key"))
    with pytest.raises(SetupError), service.database.write() as session:
        service.vault.new_project(session, new_id(), "A")
