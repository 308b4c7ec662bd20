"""Registering, and the tokens and one-time codes of an account."""

import hmac
from datetime import timedelta
from typing import Literal

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from outlive_api.accounts.passwords import check_password, hash_password, sweep_attempts
from outlive_api.accounts.schemas import OneTimeLink, Registration, RegistrationRule
from outlive_api.audit.log import record_account
from outlive_api.database.tables import Member, Ticket, Token, User, now
from outlive_api.secret_values import digest, new_secret
from outlive_api.service import Service
from outlive_api.settings import SetupError, is_loopback
from outlive_api.web.problems import Problem

SESSION_LIFE = timedelta(days=7)
SIGN_IN_TOKEN_LIFE = timedelta(days=30)
INVITATION_LIFE = timedelta(days=14)
RESET_LIFE = timedelta(days=1)


def registration_rule(service: Service, session: Session, address: str) -> RegistrationRule:
    first = session.scalar(select(User.id).limit(1)) is None
    needs: Literal["nothing", "setup_code", "invitation"] = "setup_code" if first else "invitation"
    # The caller's address differs from loopback when a proxy on this machine forwards a stranger.
    if service.settings.loopback_only and is_loopback(address):
        needs = "nothing"
    return RegistrationRule(needs=needs, first_account=first)


def register(service: Service, request: Registration, address: str) -> User:
    with service.database.read() as session:
        _admit(service, session, request, address)  # before the costly hash
    password_hash = hash_password(request.password)
    with service.database.write() as session:
        service.vault.hold(session)  # so that two first accounts cannot both become the administrator
        rule, invitation = _admit(service, session, request, address)
        user = User(email=request.email, password_hash=password_hash, is_admin=rule.first_account)
        session.add(user)
        session.flush()
        joining = [invitation] if invitation else []
        if rule.needs == "invitation":
            # An administrator has vouched for the address, so all its invitations count.
            pending = select(Ticket).where(Ticket.email == user.email, Ticket.expires_at > now())
            joining = list(session.scalars(pending))
        for ticket in joining:
            if ticket.project_id:
                session.add(Member(project_id=ticket.project_id, user_id=user.id, role=ticket.role))
        session.execute(delete(Ticket).where(Ticket.email == user.email))
        record_account(session, user.id, address, "registered")
    return user


def _admit(
    service: Service, session: Session, request: Registration, address: str
) -> tuple[RegistrationRule, Ticket | None]:
    rule, code, invitation = registration_rule(service, session, address), (request.code or "").strip(), None
    if rule.needs == "setup_code":
        if not hmac.compare_digest(digest(code), digest(service.vault.setup_code)):
            raise Problem(403, "The first account needs the setup code that the server printed at its start.")
    elif code:
        invitation = find_ticket(session, code, resets=False)
        if invitation.email != request.email:
            raise Problem(403, "This invitation is for another email address.")
    elif rule.needs == "invitation":
        raise Problem(403, "Registration is by invitation. Ask an administrator for one.")
    if session.scalar(select(User.id).where(User.email == request.email)):
        raise Problem(409, "There is already an account with this email address.")
    return rule, invitation


def sign_in(
    service: Service, email: str, password: str, address: str, *, is_session: bool
) -> tuple[User, str]:
    user = check_password(service, email, password, address)
    if not user:
        raise Problem(
            401, "The email address or the password is wrong.", headers={"WWW-Authenticate": "Bearer"}
        )
    secret, life = new_secret(), SESSION_LIFE if is_session else SIGN_IN_TOKEN_LIFE
    token = Token(user_id=user.id, digest=digest(secret), name="Password sign-in", is_session=is_session)
    token.from_password, token.expires_at = True, now() + life
    with service.database.write() as session:
        session.add(token)
        record_account(session, user.id, address, "signed_in")
    return user, secret


def set_password(session: Session, user_id: str, password_hash: str, keep_token: str = "") -> None:
    """Whoever knew the old password may have made tokens with it, so all others are revoked."""
    session.get_one(User, user_id).password_hash = password_hash
    session.execute(delete(Token).where(Token.user_id == user_id, Token.id != keep_token))
    session.execute(delete(Ticket).where(Ticket.user_id == user_id))


def issue_ticket(session: Session, ticket: Ticket) -> OneTimeLink:
    code = new_secret()
    ticket.digest = digest(code)
    ticket.expires_at = now() + (RESET_LIFE if ticket.user_id else INVITATION_LIFE)
    session.add(ticket)
    # In the fragment, which browsers do not send, so that no proxy logs it.
    path = f"/{'reset' if ticket.user_id else 'register'}#code={code}"
    return OneTimeLink(email=ticket.email, code=code, path=path, expires_at=ticket.expires_at)


def reset_link_for(service: Service, email: str) -> OneTimeLink:
    with service.database.write() as session:
        if not (user := session.scalar(select(User).where(User.email == email.strip().lower()))):
            raise SetupError(f"There is no account for {email}.")
        record_account(session, user.id, "command line", "reset_link_issued", user.email)
        return issue_ticket(session, Ticket(email=user.email, user_id=user.id))


def find_ticket(session: Session, code: str, *, resets: bool) -> Ticket:
    query = select(Ticket).where(Ticket.digest == digest(code), Ticket.expires_at > now())
    ticket = session.scalar(query.with_for_update())
    if not ticket or bool(ticket.user_id) != resets:
        raise Problem(403, "This link has expired or was already used. Ask for a new one.")
    return ticket


def sweep_accounts(session: Session) -> None:
    sweep_attempts(session)
    session.execute(delete(Token).where(Token.expires_at < now()))
    session.execute(delete(Ticket).where(Ticket.expires_at < now()))
