"""What a long-running command asks of the operating system."""

import errno
import signal
import socket

from outlive_api.settings import Settings, SetupError


def listen(settings: Settings) -> socket.socket:
    """Done first, so that a port in use is reported before anything slow has started."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        hint = " Choose another with --port." if error.errno == errno.EADDRINUSE else ""
        raise SetupError(
            f"Cannot listen on {settings.host} port {settings.port}: {error.strerror}.{hint}"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def exit_on_signal() -> None:
    """Leave by an exception, so that every context manager tidies up. Starting Ray replaces the handler."""

    def leave(*_: object) -> None:
        raise SystemExit(0)

    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, leave)
