"""The master key at start-up, and migrations."""

import shutil

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import func, inspect, select, text

from outlive_api.database.migrate import SCRIPTS, migrate, revisions
from outlive_api.database.tables import Base, Item, new_id
from outlive_api.service import open_service
from outlive_api.settings import Settings, SetupError
from outlive_api.vault.keys import create_key_file


def start(settings):
    return open_service(settings, upgrade=True, make_key=True)


def test_a_new_key_is_private_apart_from_the_data_and_never_overwritten(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    first, second = (Settings(data_dir=tmp_path / n, master_key_file=None, database_url=None) for n in "ab")
    start(first)
    key = first.key_file.read_bytes()
    assert first.key_file.stat().st_mode & 0o777 == 0o600
    assert first.data_dir not in first.key_file.parents
    assert "Back it up" in caplog.text
    start(second)
    assert second.key_file.read_bytes() == key


def test_data_without_its_key_does_not_open(service, settings):
    settings.key_file.unlink()
    with pytest.raises(SetupError, match="cannot be read"):
        start(settings)
    assert not settings.key_file.exists()
    create_key_file(settings.key_file)
    with pytest.raises(SetupError, match="not the one"):
        start(settings)


@pytest.mark.parametrize("key", ["", "short", "0" * 64, "please-CHANGE-ME-to-something-long-and-random"])
def test_a_placeholder_key_is_refused(tmp_path, key):
    (tmp_path / "key").write_text(key)
    with pytest.raises(SetupError, match="openssl"):
        start(Settings(data_dir=tmp_path, master_key_file=tmp_path / "key", database_url=None))


def test_postgres_needs_an_explicit_key_and_a_real_password(tmp_path):
    with pytest.raises(SetupError, match="OUTLIVE_MASTER_KEY_FILE"):
        start(Settings(database_url="postgresql:///outlive", master_key_file=None))
    with pytest.raises(SetupError, match="placeholder"):
        start(
            Settings(
                database_url=f"postgresql://a:changeme@/b?host={tmp_path}", master_key_file=tmp_path / "k"
            )
        )


def test_the_migrations_build_exactly_the_tables_of_the_code(service):
    with service.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def later_release(service, tmp_path, last_line):
    """Migrations with one more step, which makes SQLite rebuild a table that has children."""
    scripts = shutil.copytree(SCRIPTS, tmp_path / "migrations")
    (scripts / "versions" / "later.py").write_text(
        "import sqlalchemy as sa\nfrom alembic import op\n"
        f"revision, down_revision = 'later', {revisions(service.database)[1]!r}\n"
        "def upgrade():\n"
        "    with op.batch_alter_table('projects') as table:\n"
        "        table.add_column(sa.Column('colour', sa.String))\n"
        "        table.alter_column('name', nullable=True)\n"
        f"    {last_line}\n"
    )
    with service.database.write() as session:
        project = service.vault.new_project(session, new_id(), "A")
        session.add(Item(project_id=project.id, kind="file", name=b""))
    return scripts


def test_an_upgrade_keeps_the_children_of_a_rebuilt_table(service, settings, tmp_path):
    migrate(service.database, later_release(service, tmp_path, "pass"))
    with service.database.write() as session:
        assert session.scalar(select(func.count(Item.id))) == 1
        session.execute(text("DELETE FROM projects"))
        assert session.scalar(select(func.count(Item.id))) == 0, "foreign keys are on again"
    assert not service.database.is_sqlite or list(settings.data_dir.glob("*before-upgrade*"))
    with pytest.raises(SetupError, match="newer Outlive"):
        start(settings)


def test_a_failed_upgrade_changes_nothing(service, settings, tmp_path):
    with pytest.raises(ZeroDivisionError):
        migrate(service.database, later_release(service, tmp_path, "1 / 0"))
    assert "colour" not in [
        column["name"] for column in inspect(service.database.engine).get_columns("projects")
    ]
    start(settings)
