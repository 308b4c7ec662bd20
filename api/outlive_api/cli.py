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

app = typer.Typer(
    help="Survival analysis and gene signatures. Every option is also an OUTLIVE_ environment variable.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they print local variables, which hold keys
)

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
        from outlive_api import serving
        from outlive_workers.cluster.node import local_ray

        with local_ray(settings.cpus), serving.dispatching(service):
            exit_on_signal()
            serving.run_api(service, listener)


@app.command()
def openapi() -> None:
    """Print the OpenAPI schema."""
    from outlive_api.app import create_app

    print(json.dumps(create_app(None).openapi(), indent=1))


def main() -> None:
    # Before NumPy loads. The cores belong to the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from outlive_api.monitoring import configure_logging

    configure_logging()
    try:
        app()
    except SetupError as error:
        sys.exit(f"outlive: {error}")
