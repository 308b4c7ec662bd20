"""The processes of a cluster that run Ray: the head, the worker nodes and the dispatcher.

Each exits when its part of Ray dies, and relies on its supervisor to start it again.
"""

import logging
import os
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from outlive_api.process import exit_on_signal
from outlive_api.secret_values import check_secret
from outlive_api.settings import Settings, SetupError
from outlive_workers.cluster.credentials import ray_variables
from outlive_workers.startup import large_imports

log = logging.getLogger("outlive")

HEAD_PATIENCE = 300


def _find_head(settings: Settings) -> tuple[str, str]:
    """The head's IP address and port, once it listens, and this machine's address as the head sees it."""
    deadline = time.monotonic() + HEAD_PATIENCE
    while True:
        try:
            with socket.create_connection((settings.head_host, settings.head_port), timeout=5) as connection:
                return f"{connection.getpeername()[0]}:{settings.head_port}", connection.getsockname()[0]
        except OSError as error:
            if time.monotonic() > deadline:
                raise SetupError(f"The head at {settings.head_host} does not answer: {error}.") from error
            time.sleep(0.5)


@contextmanager
def _secured(settings: Settings, address: str) -> Iterator[None]:
    """Enter it before Ray is imported, which is when Ray reads its TLS settings."""
    folder = settings.cluster_secrets
    if not folder:
        raise SetupError("OUTLIVE_CLUSTER_SECRETS must name the `cluster` folder of `outlive make-secrets`.")
    with tempfile.TemporaryDirectory(prefix="outlive-tls-") as private:
        try:
            variables = ray_variables(folder, address, Path(private))
        except (OSError, ValueError) as error:
            raise SetupError(f"The cluster's secrets in {folder} cannot be used: {error}") from error
        check_secret("Ray's token", variables["RAY_AUTH_TOKEN"].encode())
        os.environ.update(variables)
        # Compiles the numerical code here, once, and not in every worker at the same time.
        with large_imports():
            import outlive_workers.analyses.registry  # noqa: F401

        yield


def _watch(node: Any) -> None:
    exit_on_signal()
    while not node.dead_processes():
        time.sleep(1)
    raise SetupError(f"Ray's {node.dead_processes()[0][0]} has stopped.")


def run_node(settings: Settings, *, is_head: bool) -> None:
    if settings.database_url or settings.master_key_file:
        raise SetupError("A compute node must hold neither OUTLIVE_DATABASE_URL nor OUTLIVE_MASTER_KEY_FILE.")
    if is_head:
        head, address = None, settings.node_address or socket.gethostbyname(socket.gethostname())
    else:
        head, address = _find_head(settings)
    address = settings.node_address or address
    with _secured(settings, address):
        from outlive_workers.cluster.node import cluster_node

        with cluster_node(
            address, 0 if is_head else settings.cpus, head=head, port=settings.head_port
        ) as node:
            log.info("The node at %s is up.", address)
            _watch(node)


def run_dispatcher(settings: Settings) -> None:
    from outlive_api.service import open_service

    service = open_service(settings)
    head, address = _find_head(settings)
    address = settings.node_address or address
    with _secured(settings, address):
        from outlive_api import serving
        from outlive_workers.cluster.node import cluster_driver

        serving.publish_metrics(settings)
        with cluster_driver(address, head) as node, serving.dispatching(service):
            _watch(node)
