"""What routes, the dispatcher and commands all work with."""

import logging
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from sqlalchemy import select

from outlive_api.database.connection import Database
from outlive_api.database.migrate import migrate, revisions
from outlive_api.database.signals import Signals
from outlive_api.database.tables import Installation
from outlive_api.secret_values import refuse_placeholder
from outlive_api.settings import Settings, SetupError
from outlive_api.vault.keys import Vault, create_key_file

log = logging.getLogger("outlive")


@dataclass(frozen=True)
class Service:
    settings: Settings
    database: Database
    vault: Vault
    signals: Signals


def open_service(settings: Settings, *, upgrade: bool = False, make_key: bool = False) -> Service:
    """Refuses a database with another schema or another key."""
    key_file = settings.key_file
    database = Database(settings.url)
    if password := database.engine.url.password:
        refuse_placeholder("The database's password", password.encode())
    if upgrade:
        migrate(database)
    elif (database.path and not database.path.exists()) or len(set(revisions(database))) > 1:
        raise SetupError("The database is missing or has an older schema. Run `outlive migrate` first.")
    with database.read() as session:
        is_new = session.scalar(select(Installation.id)) is None
    if is_new and make_key and create_key_file(key_file):
        log.warning("A new master key is in %s. Back it up: without it no stored data can be read.", key_file)
    vault = Vault(key_file)
    vault.adopt(database)
    return Service(settings, database, vault, Signals(database))


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Serving = Annotated[Service, Depends(_service)]
