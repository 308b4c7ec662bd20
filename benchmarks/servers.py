"""Servers for the benchmarks that go through HTTP."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.support.client import Client
from tests.support.paths import shared
from tests.support.server import OUTLIVE, Server


@contextmanager
def signed_in(cores: int, **settings: object) -> Iterator[tuple[Server, Client]]:
    """A new server whose every process, Ray's included, is pinned to that many cores; and its user."""
    pinned = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    command = ("taskset", "--cpu-list", pinned, OUTLIVE, "serve")
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), command, cpus=cores, **settings) as server,
    ):
        yield server, Client(server.url).new_project()


def dlbcl(user: Client) -> str:
    folder = shared("data/dlbcl")
    return user.cohort(folder / "clinical.csv", folder / "expression.tsv.gz", id_column="sample")
