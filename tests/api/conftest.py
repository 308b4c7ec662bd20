from contextlib import closing

import pytest

from outlive_api.database.connection import Database
from outlive_api.service import open_service
from outlive_api.settings import Settings
from tests.support.client import Client
from tests.support.studies import simulated_cohort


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


@pytest.fixture(scope="session")
def database(each_server):
    """The server's own database, to see what it holds."""
    return Database(each_server.database_url)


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
