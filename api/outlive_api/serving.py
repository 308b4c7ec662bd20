"""Runs the HTTP server, alone or with a local Ray and a dispatcher."""

import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from prometheus_client import start_http_server
from sqlalchemy import delete

from outlive_api.accounts.service import registration_rule
from outlive_api.app import create_app
from outlive_api.database.tables import DispatcherBeat
from outlive_api.service import Service
from outlive_api.settings import Settings, SetupError
from outlive_api.tasks.dispatcher import Dispatcher
from outlive_workers.cluster.jobs import WorkerLostError, bare_trace


def publish_metrics(settings: Settings) -> None:
    if settings.metrics_port:
        start_http_server(settings.metrics_port, settings.host)


def run_api(service: Service, listener: socket.socket) -> None:
    settings = service.settings
    app = create_app(service)
    app.openapi()  # takes a moment, and would otherwise do so inside the first request for it
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,  # it would hold query strings
        server_header=False,
        forwarded_allow_ips=settings.trusted_proxies,
        timeout_graceful_shutdown=2,
        timeout_keep_alive=75,
    )
    publish_metrics(settings)
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    print(f"Outlive is at http://{host}:{settings.port}", flush=True)
    with service.database.read() as session:
        if registration_rule(service, session, "127.0.0.1").needs == "setup_code":
            print(f"The first account needs this setup code: {service.vault.setup_code}", flush=True)
    uvicorn.Server(config).run([listener])


@contextmanager
def dispatching(service: Service) -> Iterator[None]:
    """The dispatcher, in a thread. If it fails, the process stops."""
    # A killed predecessor's sign of life must not make the service look ready.
    with service.database.write() as session:
        session.execute(delete(DispatcherBeat))
    dispatcher, faults = Dispatcher(service), []

    def run() -> None:
        try:
            dispatcher.run()
        except Exception as error:
            # Workers are warmed before they see any data, so that message is safe to show.
            faults.append(str(error) if isinstance(error, WorkerLostError) else bare_trace(error))
            signal.raise_signal(signal.SIGTERM)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield
    finally:
        dispatcher.close()
        thread.join(10)
        if faults:
            raise SetupError(f"The dispatcher stopped: {faults[0]}")
