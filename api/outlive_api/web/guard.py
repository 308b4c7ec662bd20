"""Around every request: the Host check, protective headers, a request id, a log line and its timing."""

import logging
import secrets
import time
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from outlive_api.monitoring import REQUEST_SECONDS, request_id
from outlive_api.settings import Settings, is_loopback
from outlive_api.web.problems import Problem
from outlive_workers.cluster.jobs import bare_trace

log = logging.getLogger("outlive.http")

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; font-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "frame-ancestors 'none'; form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def _is_our_host(header: str, settings: Settings) -> bool:
    with suppress(ValueError):
        host = urlsplit(f"//{header}").hostname or ""
        if is_loopback(host) or host in (settings.host, *settings.allowed_hosts):
            return True
        # DNS rebinding needs a name, so a server that faces the network may be called by its address.
        return bool(ip_address(host)) and not settings.loopback_only
    return False


def _caching(path: str) -> str:
    if path.startswith("/assets/"):
        return "public, max-age=31536000, immutable"  # their names hold a hash
    # Patient data must not reach the browser's disk cache.
    return "no-store" if path.startswith("/api/") else "no-cache"


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request_id.set(secrets.token_hex(8))
        began, status = time.perf_counter(), 0

        async def send_guarded(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                caching = _caching(scope["path"]) if status < 400 else "no-store"
                MutableHeaders(scope=message).update(
                    {**_HEADERS, "Cache-Control": caching, "X-Request-Id": request_id.get()}
                )
            await send(message)

        try:
            if _is_our_host(Headers(scope=scope).get("host", ""), self._settings):
                await self._app(scope, receive, send_guarded)
            else:
                refusal = Problem(
                    400, "This server does not go by that name. Add it to OUTLIVE_ALLOWED_HOSTS."
                )
                await refusal.response()(scope, receive, send_guarded)
        except Exception as error:
            log.error("Request failed: %s", bare_trace(error))
            if not status:
                fault = Problem(500, f"Outlive met a fault of its own, logged as request {request_id.get()}.")
                await fault.response()(scope, receive, send_guarded)
        # The route's name, never the path or query, which can hold the names of files and genes.
        route = getattr(scope.get("route"), "name", None) or "other"
        seconds = time.perf_counter() - began
        REQUEST_SECONDS.labels(route, status).observe(seconds)
        if not scope["path"].startswith("/health/"):
            log.info(
                "request", extra={"fields": {"route": route, "status": status, "seconds": round(seconds, 4)}}
            )
        return None
