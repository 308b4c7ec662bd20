"""Backup, restore and the move to Postgres are one operation: copy every row into an empty database."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import delete, insert, select
from sqlalchemy.exc import DBAPIError

from outlive_api.database.connection import Database
from outlive_api.database.migrate import migrate, revisions
from outlive_api.database.tables import Base, DispatcherBeat, Installation, Project, User
from outlive_api.settings import SetupError

_ROWS_AT_ONCE = 32


def copy_database(source: Database, target: Database) -> None:
    """One snapshot, one transaction: the source may be in use, and an interruption leaves nothing."""
    migrate(target)
    with source.engine.connect() as reading, target.writer.begin() as writing:
        if not source.is_sqlite:
            reading.execution_options(isolation_level="REPEATABLE READ")
        if writing.scalar(select(User.id).limit(1)) or writing.scalar(select(Project.id).limit(1)):
            raise SetupError("The target database is already in use. Outlive copies only into an empty one.")
        writing.execute(delete(Installation))
        for table in Base.metadata.sorted_tables:
            if table is not DispatcherBeat.__table__:
                rows = reading.execute(select(table), execution_options={"yield_per": _ROWS_AT_ONCE})
                for batch in rows.mappings().partitions():
                    writing.execute(insert(table), [dict(row) for row in batch])


def write_backup(source: Database, path: Path) -> None:
    """A SQLite file, whichever the source is. It gets its name only when it is complete."""
    if path.exists():
        raise SetupError(f"{path} exists, and a backup never replaces a file.")
    with tempfile.TemporaryDirectory(prefix=".incomplete-backup-", dir=path.parent) as folder:
        draft = Path(folder, "backup.db")
        copy = Database(f"sqlite:///{draft}")
        copy_database(source, copy)
        copy.engine.dispose()  # closing folds the write-ahead log into the file
        with draft.open("rb") as stream:
            os.fsync(stream.fileno())
        draft.rename(path)


@contextmanager
def open_backup(path: Path) -> Iterator[Database]:
    """A copy of it in this release's schema. The file itself never changes."""
    with tempfile.TemporaryDirectory(prefix="outlive-restore-") as folder:
        backup = Database(f"sqlite:///{shutil.copyfile(path, Path(folder, 'backup.db'))}")
        try:
            with backup.engine.connect() as connection:
                whole = connection.exec_driver_sql("PRAGMA quick_check").scalar() == "ok"
            usable = whole and revisions(backup)[0]
        except DBAPIError:
            usable = False
        if not usable:
            raise SetupError(f"{path} is not an Outlive backup, or it is damaged.")
        migrate(backup)
        yield backup
        backup.engine.dispose()
