"""A private Postgres, reached through a socket in its own folder."""

import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.paths import unavailable


def _programs():
    on_path = [Path(found).resolve()] if (found := shutil.which("initdb")) else []
    for initdb in [*on_path, *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]:
        return initdb.parent
    return unavailable("Postgres is not installed")


class Postgres:
    def __enter__(self):
        self._bin = _programs()
        self.folder = Path(tempfile.mkdtemp(prefix="outlive-pg-", dir="/tmp"))
        # Postgres refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "-A", "trust", "-U", "outlive", "-E", "UTF8", "--no-sync")
        self.control("start")
        return self

    def __exit__(self, *_):
        self.control("stop")
        shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        command = [self._bin / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self.folder, check=True, capture_output=True)

    def control(self, action):
        """ "start", "stop" or "restart"; the last two are as abrupt as a power cut."""
        options = f"-k {self.folder} -c listen_addresses='' -c fsync=off"
        self._run("pg_ctl", "-w", "-m", "immediate", "-l", self.folder / "log", "-o", options, action)

    def url(self, name):
        return f"postgresql://outlive@/{name}?host={self.folder}"

    def new_database(self):
        name = f"test_{secrets.token_hex(4)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)
