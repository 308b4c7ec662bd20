"""The FastAPI application."""

from functools import cache
from pathlib import Path

from fastapi import APIRouter, FastAPI
from fastapi.middleware.gzip import GZipMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from outlive_api.accounts import routes as accounts
from outlive_api.admin import routes as admin
from outlive_api.audit import routes as audit
from outlive_api.cohorts import routes as cohorts
from outlive_api.files import routes as files
from outlive_api.library import routes as library
from outlive_api.models import routes as models
from outlive_api.projects import members
from outlive_api.projects import routes as projects
from outlive_api.service import Service
from outlive_api.tasks import exports, results
from outlive_api.tasks import routes as tasks
from outlive_api.web import health, openapi
from outlive_api.web.guard import Guard
from outlive_api.web.problems import ProblemDocument, answer_with_problems
from outlive_api.workflows import routes as workflows
from outlive_workers import VERSION

STATIC = Path(__file__).parent / "static"
MOST_BODY_BYTES = 8 << 20

_FEATURES = (
    accounts,
    projects,
    members,
    files,
    library,
    cohorts,
    tasks,
    results,
    exports,
    models,
    workflows,
    audit,
    admin,
)


class _CompressAssets:
    """Only the SPA's own files: compressing answers that hold secrets would reveal them by their length."""

    def __init__(self, app: ASGIApp) -> None:
        self._plain, self._compressed = app, GZipMiddleware(app, compresslevel=4)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_asset = scope["type"] == "http" and scope["path"].startswith("/assets/")
        await (self._compressed if is_asset else self._plain)(scope, receive, send)


def create_app(service: Service | None) -> FastAPI:
    """Without a service it can only describe itself."""
    refusal = {"model": ProblemDocument, "description": "An RFC 9457 problem document"}
    app = FastAPI(
        title="Outlive",
        version=VERSION,
        summary="Survival analysis and gene signatures",
        description=openapi.DESCRIPTION,
        openapi_tags=openapi.TAGS,
        docs_url=None,  # both pages load their scripts from a CDN
        redoc_url=None,
        responses={"4XX": refusal, "5XX": refusal},
        generate_unique_id_function=lambda route: route.name,
        max_body_size=MOST_BODY_BYTES,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    api = APIRouter(prefix="/api/v1")
    for feature in _FEATURES:
        api.include_router(feature.router)
    app.include_router(api)
    app.include_router(health.router)
    answer_with_problems(app)
    if service:
        app.state.service = service
        if STATIC.is_dir():
            app.frontend("/", directory=STATIC)
        app.add_middleware(_CompressAssets)
        app.add_middleware(Guard, settings=service.settings)
    generate = app.openapi
    app.openapi = cache(lambda: openapi.finished(generate()))  # type: ignore[method-assign]
    return app
