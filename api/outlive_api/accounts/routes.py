from datetime import timedelta
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from sqlalchemy import delete, select

from outlive_api.accounts import schemas, service
from outlive_api.accounts.callers import COOKIE, AccountHolder, Anyone, address_of, require_own_origin
from outlive_api.accounts.passwords import HASHING, check_password, hash_password
from outlive_api.audit.log import record_account
from outlive_api.database.tables import Token, now
from outlive_api.projects.access import open_project
from outlive_api.secret_values import digest, new_secret
from outlive_api.service import Serving
from outlive_api.vault.blobs import used_bytes
from outlive_api.web.problems import Problem
from outlive_api.web.schemas import Page, Paging

router = APIRouter(tags=["accounts"])

show_account = partial(schemas.Account.model_validate, from_attributes=True)
_show_token = partial(schemas.TokenInfo.model_validate, from_attributes=True)


@router.get("/auth/registration")
def get_registration_rule(serving: Serving, request: Request) -> schemas.RegistrationRule:
    """What a new account needs."""
    with serving.database.read() as session:
        return service.registration_rule(serving, session, address_of(request))


@router.post("/auth/register", status_code=201, dependencies=HASHING)
def register(body: schemas.Registration, serving: Serving, request: Request) -> schemas.Account:
    """The first account is the administrator."""
    return show_account(service.register(serving, body, address_of(request)))


@router.post("/auth/token", dependencies=HASHING)
def sign_in_for_token(
    username: Annotated[schemas.Secret, Form()],
    password: Annotated[schemas.Secret, Form()],
    serving: Serving,
    request: Request,
) -> schemas.AccessToken:
    """A bearer token for 30 days. `username` is the email address."""
    _, secret = service.sign_in(serving, username, password, address_of(request), is_session=False)
    return schemas.AccessToken(
        access_token=secret, expires_in=int(service.SIGN_IN_TOKEN_LIFE.total_seconds())
    )


@router.post("/auth/session", dependencies=HASHING)
def sign_in(body: schemas.SignIn, serving: Serving, request: Request, response: Response) -> schemas.Account:
    """Sets a browser's session cookie."""
    require_own_origin(request)
    user, secret = service.sign_in(serving, body.email, body.password, address_of(request), is_session=True)
    response.set_cookie(
        COOKIE,
        secret,
        max_age=int(service.SESSION_LIFE.total_seconds()),
        httponly=True,
        samesite="strict",
        secure=request.headers["origin"].startswith("https:"),
    )
    return show_account(user)


@router.delete("/auth/session", status_code=204)
def sign_out(caller: Anyone, response: Response) -> None:
    """Revokes the session or token that makes this request."""
    with caller.service.database.write() as session:
        session.execute(delete(Token).where(Token.id == caller.token.id))
    response.delete_cookie(COOKIE)


@router.post("/auth/password-reset", status_code=204, dependencies=HASHING)
def reset_password(body: schemas.PasswordReset, serving: Serving, request: Request) -> None:
    """With the code of a link from an administrator. Revokes all the account's sessions and tokens."""
    with serving.database.read() as session:
        service.find_ticket(session, body.code, resets=True)  # before the costly hash
    password_hash = hash_password(body.new_password)
    with serving.database.write() as session:
        user_id = service.find_ticket(session, body.code, resets=True).user_id or ""
        service.set_password(session, user_id, password_hash)
        record_account(session, user_id, address_of(request), "password_reset")


@router.get("/account")
def get_account(caller: AccountHolder) -> schemas.OwnAccount:
    with caller.service.database.read() as session:
        used = used_bytes(session, caller.user.id)
    quota = caller.service.settings.storage_quota
    return schemas.OwnAccount(**dict(show_account(caller.user)), storage_used=used, storage_quota=quota)


@router.put("/account/password", status_code=204, dependencies=HASHING)
def change_password(body: schemas.PasswordChange, caller: AccountHolder) -> None:
    """Revokes all the account's other sessions and tokens."""
    if not check_password(caller.service, caller.user.email, body.current_password, caller.address):
        raise Problem(403, "The current password is wrong.")
    password_hash = hash_password(body.new_password)
    with caller.service.database.write() as session:
        service.set_password(session, caller.user.id, password_hash, keep_token=caller.token.id)
        record_account(session, caller.user.id, caller.address, "password_changed")


@router.post("/account/tokens", status_code=201)
def create_token(body: schemas.TokenRequest, caller: AccountHolder) -> schemas.NewToken:
    if not caller.token.from_password:
        raise Problem(403, "An API token cannot make another. Sign in with the password for that.")
    secret = new_secret()
    token = Token(user_id=caller.user.id, digest=digest(secret), is_session=False, name=body.name)
    token.from_password = False
    token.expires_at = now() + timedelta(days=body.days) if body.days else None
    with caller.service.database.write() as session:
        if body.project_id is not None:
            token.project_id = open_project(session, caller, body.project_id, "viewer").id
        session.add(token)
        session.flush()
        record_account(session, caller.user.id, caller.address, "token_created", token.id)
    return schemas.NewToken(**dict(_show_token(token)), access_token=secret)


@router.get("/account/tokens")
def list_tokens(caller: AccountHolder, paging: Paging) -> Page[schemas.TokenInfo]:
    query = select(Token).where(Token.user_id == caller.user.id, ~Token.is_session)
    with caller.service.database.read() as session:
        return paging.page(session, query.order_by(Token.created_at.desc()), _show_token)


@router.delete("/account/tokens/{id}", status_code=204)
def revoke_token(id: str, caller: AccountHolder) -> None:
    with caller.service.database.write() as session:
        revoked = delete(Token).where(Token.id == id, Token.user_id == caller.user.id)
        if not session.scalar(revoked.returning(Token.id)):
            raise Problem(404, "There is no such token.")
        record_account(session, caller.user.id, caller.address, "token_revoked", id)
