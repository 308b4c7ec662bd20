"""Who is calling: a browser with its cookie, or a program with its bearer token."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import urlsplit

from fastapi import Depends, Request, Response, Security
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import OAuth2PasswordBearer, SecurityScopes
from sqlalchemy import select

from outlive_api.database.tables import Token, User, now
from outlive_api.secret_values import digest
from outlive_api.service import Service, Serving
from outlive_api.web.problems import Problem

COOKIE = "outlive_session"

_bearer = OAuth2PasswordBearer(
    "/api/v1/auth/token",
    scheme_name="token",
    auto_error=False,
    description="A route's scope is the least that its caller must be. Tokens themselves carry no scopes.",
    scopes={
        "viewer": "A viewer of the project",
        "editor": "An editor of the project",
        "owner": "An owner of the project",
        "account": "Anyone whose token is not limited to one project",
        "admin": "An administrator",
    },
)


@dataclass(frozen=True)
class Caller:
    service: Service
    user: User
    token: Token
    address: str


def address_of(request: Request) -> str:
    return request.client.host[:64] if request.client else ""


def require_own_origin(request: Request) -> None:
    """Another site can make a browser send our cookie, but not our Origin."""
    scheme, _, host = request.headers.get("origin", "").partition("://")
    if host != request.headers["host"] or scheme not in ("https", urlsplit(str(request.base_url)).scheme):
        raise Problem(403, "A change made with a browser's session must come from Outlive's own pages.")


def authenticate(
    request: Request, service: Serving, needs: SecurityScopes, bearer: Annotated[str | None, Depends(_bearer)]
) -> Caller:
    secret = bearer or request.cookies.get(COOKIE, "")
    query = select(User, Token).join(Token).where(Token.digest == digest(secret), ~User.disabled)
    with service.database.read() as session:
        found = session.execute(query.where(Token.expires_at.is_(None) | (Token.expires_at > now()))).first()
    if not found:
        detail = "This token has expired or was revoked." if secret else "Sign in, or send a bearer token."
        raise Problem(401, detail, headers={"WWW-Authenticate": "Bearer"})
    user, token = found
    if not bearer and request.method not in ("GET", "HEAD"):
        require_own_origin(request)
    if token.project_id and {"account", "admin"} & set(needs.scopes):
        raise Problem(403, "This token is limited to one project.")
    if "admin" in needs.scopes and not user.is_admin:
        raise Problem(403, "Only an administrator may do this.")
    return Caller(service, user, token, address_of(request))


class AuthenticatedFirst(APIRoute):
    """For a route that takes large JSON, which FastAPI would parse before it asks who is calling."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def authenticate_then_handle(request: Request) -> Response:
            bearer = await _bearer(request)
            await run_in_threadpool(
                authenticate, request, request.app.state.service, SecurityScopes(), bearer
            )
            return await handle(request)

        return authenticate_then_handle


Anyone = Annotated[Caller, Depends(authenticate)]
AccountHolder = Annotated[Caller, Security(authenticate, scopes=["account"])]
Administrator = Annotated[Caller, Security(authenticate, scopes=["admin"])]
