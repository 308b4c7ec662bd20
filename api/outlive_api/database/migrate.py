"""Brings a database to this release's schema."""

import sqlite3
from contextlib import closing
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, select

from outlive_api.database.connection import Database
from outlive_api.settings import SetupError

_PACKAGE = Path(__file__).parents[1]
# Inside the package in a wheel, and at the top of a checkout.
SCRIPTS = (
    _PACKAGE / "migrations" if (_PACKAGE / "migrations").is_dir() else _PACKAGE.parents[1] / "migrations"
)
_POSTGRES_LOCK = 0x6F75746C


def revisions(database: Database, scripts: Path = SCRIPTS) -> tuple[str | None, str | None]:
    """The database's revision, None if it is empty, and this release's."""
    with database.engine.connect() as connection:
        current = MigrationContext.configure(connection).get_current_revision()
    directory = ScriptDirectory(scripts)
    if current and current not in {script.revision for script in directory.walk_revisions()}:
        raise SetupError("The database was written by a newer Outlive. Upgrade this one.")
    return current, directory.get_current_head()


def migrate(database: Database, scripts: Path = SCRIPTS) -> None:
    """All or nothing, in one transaction."""
    if database.path:
        database.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        database.path.touch(mode=0o600)
    current, head = revisions(database, scripts)
    if current == head:
        return
    if database.path and current:
        _back_up(database.path, current)
    with database.writer.connect() as connection:
        if database.is_sqlite:
            # Alembic rebuilds a table to alter it, and dropping the old one would delete every child row.
            connection.connection.cursor().execute("PRAGMA foreign_keys=OFF")
            connection.detach()
        with connection.begin():
            _upgrade(connection, scripts)


def _upgrade(connection: Connection, scripts: Path) -> None:
    is_sqlite = connection.dialect.name == "sqlite"
    if not is_sqlite:
        connection.execute(select(func.pg_advisory_xact_lock(_POSTGRES_LOCK)))
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(scripts).replace("%", "%%"))
    command.upgrade(config, "head")
    if is_sqlite and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise SetupError("The migration would have broken references between rows, and was undone.")


def _back_up(path: Path, revision: str) -> None:
    copy = path.with_name(f"{path.name}.before-upgrade-from-{revision}")
    copy.touch(mode=0o600)
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)
