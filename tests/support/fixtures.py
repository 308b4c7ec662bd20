"""Fixtures that start real servers. Each is started once, by the first test that needs it."""

import pytest

from tests.support.client import Client
from tests.support.postgres import Postgres
from tests.support.server import Server

ADMIN = "admin@example.org"


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as instance:
        yield instance


def _serve(folder, **settings):
    with Server(folder, **settings) as running:
        running.admin = Client(running.url, ADMIN)
        running.member = Client(running.url)
        yield running


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """`outlive serve` on SQLite."""
    yield from _serve(tmp_path_factory.mktemp("sqlite"))


@pytest.fixture(scope="session")
def postgres_server(tmp_path_factory, postgres):
    yield from _serve(tmp_path_factory.mktemp("postgres"), database_url=postgres.new_database(), cpus=1)


@pytest.fixture(scope="session", params=["server", "postgres_server"], ids=["sqlite", "postgres"])
def each_server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def client(server):
    """A signed-in user with a new, empty project."""
    with Client(server.url, server.member.email, token=server.member.token) as user:
        yield user.new_project()
