"""The `outlive` command. Each command imports only what it needs, so that `--help` is quick."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic import ValidationError

from outlive_api.process import exit_on_signal, listen
from outlive_api.settings import Settings, SetupError
from outlive_workers.startup import large_imports

app = typer.Typer(
    help="Survival analysis and gene signatures. Every option is also an OUTLIVE_ environment variable.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they print local variables, which hold keys
)

_CLUSTER, _UPKEEP = "The roles of a cluster", "Upkeep"

Host = Annotated[str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")]
Port = Annotated[int | None, typer.Option(show_default="8000")]
DataDir = Annotated[
    Path | None, typer.Option(help="Holds the SQLite database.", show_default="your data folder")
]
Cpus = Annotated[int | None, typer.Option(help="The cores to use for long work.", show_default="all")]


def _settings(**options: Any) -> Settings:
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        faults = [f"OUTLIVE_{str(fault['loc'][0]).upper()}: {fault['msg']}." for fault in error.errors()]
        raise SetupError(" ".join(faults)) from None


@app.command()
def serve(host: Host = None, port: Port = None, data_dir: DataDir = None, cpus: Cpus = None) -> None:
    """Run everything on this machine."""
    from outlive_api.service import open_service

    settings = _settings(host=host, port=port, data_dir=data_dir, cpus=cpus)
    exit_on_signal()
    with listen(settings) as listener:
        service = open_service(settings, upgrade=True, make_key=True)
        print("Starting. The first start compiles the numerical code, in a minute or two.", flush=True)
        # This import compiles it: here, once, and not in every worker at the same time.
        with large_imports():
            from outlive_api import serving
            from outlive_workers.cluster.node import local_ray

        with local_ray(settings.cpus), serving.dispatching(service):
            exit_on_signal()
            serving.run_api(service, listener)


@app.command(rich_help_panel=_CLUSTER)
def make_secrets(
    folder: Path, database_host: Annotated[str, typer.Option(help="Where Postgres will be.")] = "postgres"
) -> None:
    """Write the master key, database password and Ray credentials of a new cluster."""
    from outlive_api.secret_files import write_secrets

    write_secrets(folder, database_host)
    print(f"Wrote {folder}. Back up its master.key: without it no stored data can be read.")


@app.command(rich_help_panel=_CLUSTER)
def migrate(data_dir: DataDir = None) -> None:
    """Create or upgrade the database's schema, and check the master key against it."""
    from outlive_api.service import open_service

    open_service(_settings(data_dir=data_dir), upgrade=True)
    print("The database is up to date.")


@app.command(rich_help_panel=_CLUSTER)
def api(host: Host = None, port: Port = None) -> None:
    """Serve HTTP, and leave the tasks to a dispatcher."""
    with large_imports():
        from outlive_api.service import open_service
        from outlive_api.serving import run_api

    settings = _settings(host=host, port=port)
    exit_on_signal()
    with listen(settings) as listener:
        run_api(open_service(settings), listener)


@app.command(rich_help_panel=_CLUSTER)
def head() -> None:
    """Run Ray's head node, which coordinates studies and runs quick tasks."""
    from outlive_api.roles import run_node

    run_node(_settings(), is_head=True)


@app.command(rich_help_panel=_CLUSTER)
def worker(cpus: Cpus = None) -> None:
    """Run a compute node that joins the head."""
    from outlive_api.roles import run_node

    run_node(_settings(cpus=cpus), is_head=False)


@app.command(rich_help_panel=_CLUSTER)
def dispatcher() -> None:
    """Take tasks from the database and run them on the cluster."""
    from outlive_api.roles import run_dispatcher

    run_dispatcher(_settings())


@app.command(rich_help_panel=_UPKEEP)
def backup(file: Path, data_dir: DataDir = None) -> None:
    """Write everything stored, still encrypted, to one file. The server may be running."""
    from outlive_api.database.copy import write_backup
    from outlive_api.service import open_service

    write_backup(open_service(_settings(data_dir=data_dir)).database, file)
    print(f"Wrote {file}. It opens only with today's master key, which it does not hold.")


@app.command(rich_help_panel=_UPKEEP)
def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)], data_dir: DataDir = None
) -> None:
    """Fill an empty database from a backup."""
    from outlive_api.database.connection import Database
    from outlive_api.database.copy import copy_database, open_backup
    from outlive_api.vault.keys import Vault

    settings = _settings(data_dir=data_dir)
    with open_backup(file) as source:
        Vault(settings.key_file).adopt(source)
        copy_database(source, Database(settings.url))
    print("Restored.")


@app.command(rich_help_panel=_UPKEEP)
def move_to_postgres(data_dir: DataDir = None) -> None:
    """Copy a stopped SQLite installation into the empty database of OUTLIVE_DATABASE_URL."""
    from outlive_api.database.connection import Database
    from outlive_api.database.copy import copy_database
    from outlive_api.service import open_service

    settings = _settings(data_dir=data_dir)
    if not settings.database_url:
        raise SetupError("OUTLIVE_DATABASE_URL must name the Postgres database to move to.")
    old = settings.model_copy(update={"database_url": None})
    copy_database(open_service(old).database, Database(settings.url))
    print(f"Moved. Keep OUTLIVE_DATABASE_URL set, and set OUTLIVE_MASTER_KEY_FILE={old.key_file}.")


@app.command(rich_help_panel=_UPKEEP)
def rotate_key(
    new_key_file: Annotated[Path, typer.Argument(help="A new key is written there unless the file exists.")],
    data_dir: DataDir = None,
) -> None:
    """Put the projects' keys under another master key."""
    from outlive_api.service import open_service
    from outlive_api.vault.keys import Vault, create_key_file
    from outlive_api.web.health import living_nodes

    service = open_service(_settings(data_dir=data_dir))
    if living_nodes(service):
        raise SetupError("Stop Outlive first: a running task could not store its result under the new key.")
    create_key_file(new_key_file)
    service.vault.hand_over(service.database, Vault(new_key_file))
    print(f"Rotated. Restart Outlive with OUTLIVE_MASTER_KEY_FILE={new_key_file.resolve()}.")
    print("Keep the old key for as long as you keep backups that were made with it.")


@app.command(rich_help_panel=_UPKEEP)
def reset_link(email: str, data_dir: DataDir = None) -> None:
    """Print a link that sets an account's password, for an administrator who has lost theirs."""
    from outlive_api.accounts.service import reset_link_for
    from outlive_api.service import open_service

    print(reset_link_for(open_service(_settings(data_dir=data_dir)), email).path)


library = typer.Typer(help="Ontologies, annotations and gene sets for every project.", no_args_is_help=True)
app.add_typer(library, name="library")


@library.command("add")
def add_to_library(
    files: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False)], data_dir: DataDir = None
) -> None:
    """Install OBO, GAF or GMT files, packed or not. The server may be running."""
    from outlive_api.library.installed import install
    from outlive_api.service import open_service

    service = open_service(_settings(data_dir=data_dir), upgrade=True, make_key=True)
    for file in files:
        file_id, edition, is_new = install(service, file)
        print(f"{'Installed' if is_new else 'Already installed:'} {edition.cited()}, with the id {file_id}.")


@library.command("list")
def list_library(data_dir: DataDir = None) -> None:
    """Print the id, kind, release and name of each installed file."""
    from outlive_api.library.installed import installed
    from outlive_api.service import open_service

    for item, edition in installed(open_service(_settings(data_dir=data_dir))):
        print(f"{item.id}  {edition.kind:16}  {edition.release or '-':10}  {edition.name}")


@library.command("remove")
def remove_from_library(
    file: Annotated[str, typer.Argument(help="Its id or name.")], data_dir: DataDir = None
) -> None:
    """Remove an installed file. Results that used it stay, but cannot be run again."""
    from outlive_api.library.installed import uninstall
    from outlive_api.service import open_service

    print(f"Removed {uninstall(open_service(_settings(data_dir=data_dir)), file).cited()}.")


@app.command()
def openapi() -> None:
    """Print the OpenAPI schema."""
    from outlive_api.app import create_app

    print(json.dumps(create_app(None).openapi(), indent=1))


def main() -> None:
    # Before NumPy loads. The cores belong to the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from sqlalchemy.exc import DBAPIError

    from outlive_api.monitoring import configure_logging

    configure_logging()
    try:
        app()
    except (SetupError, OSError) as error:
        sys.exit(f"outlive: {error}")
    except DBAPIError as error:
        sys.exit(f"outlive: The database cannot be used: {error.orig}")
