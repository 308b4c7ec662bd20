from contextlib import closing

import pytest

from outlive_api.database.connection import Database
from outlive_api.service import open_service
from outlive_api.settings import Settings
from tests.support.client import Client
from tests.support.postgres import Postgres
from tests.support.shared_server import shared_server
from tests.support.studies import simulated_cohort


@pytest.fixture(scope="package")
def postgres():
    with Postgres() as instance:
        yield instance


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """`outlive serve` on SQLite."""
    yield from shared_server(tmp_path_factory.mktemp("sqlite"))


@pytest.fixture(scope="package")
def postgres_server(tmp_path_factory, postgres):
    yield from shared_server(
        tmp_path_factory.mktemp("postgres"), database_url=postgres.new_database(), cpus=1
    )


@pytest.fixture(params=["server", "postgres_server"], ids=["sqlite", "postgres"])
def each_server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def client(server):
    """A signed-in user with a new, empty project."""
    with Client(server.url, server.member.email, token=server.member.token) as user:
        yield user.new_project()


@pytest.fixture
def user(each_server):
    """A new account with a project, on each kind of database."""
    with closing(Client(each_server.url)) as client:
        yield client.new_project()


@pytest.fixture
def other(each_server):
    with closing(Client(each_server.url)) as client:
        yield client


@pytest.fixture
def cohort(user):
    return simulated_cohort(user)


@pytest.fixture
def database(each_server):
    """The server's own database, to see what it holds."""
    opened = Database(each_server.database_url)
    yield opened
    opened.engine.dispose()


@pytest.fixture(params=["sqlite", "postgres"])
def settings(request, tmp_path):
    """Of a new installation that no server has opened."""
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None
    return Settings(data_dir=tmp_path / "data", master_key_file=tmp_path / "master.key", database_url=url)


@pytest.fixture
def service(settings):
    opened = open_service(settings, upgrade=True, make_key=True)
    yield opened
    opened.database.engine.dispose()
