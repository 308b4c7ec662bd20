"""The server that a folder of tests shares. An idle one still uses the cores, so it stops with the folder."""

from tests.support.client import Client
from tests.support.server import Server

ADMIN = "admin@example.org"


def shared_server(folder, **settings):
    """The body of a fixture: `outlive serve` with an administrator and a member."""
    with Server(folder, **settings) as running:
        running.admin = Client(running.url, ADMIN)
        running.member = Client(running.url)
        yield running
