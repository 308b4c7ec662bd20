"""Argon2id hashes, and the limit on guessing."""

import asyncio
from collections.abc import AsyncIterator
from datetime import timedelta
from functools import cache

from fastapi import Depends
from pwdlib import PasswordHash
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from outlive_api.audit.log import record_account
from outlive_api.database.tables import SignInAttempt, User, now
from outlive_api.secret_values import digest, new_secret
from outlive_api.service import Service
from outlive_api.web.problems import Problem

WINDOW = timedelta(minutes=15)
# Failures within the window. The first is lowest, so that one stranger cannot lock an account for its owner.
MOST_PER_ACCOUNT_AND_ADDRESS = 10
MOST_PER_ACCOUNT = 100
MOST_PER_ADDRESS = 200

_hasher = PasswordHash.recommended()
_turns = asyncio.Semaphore(3)


async def _take_turn() -> AsyncIterator[None]:
    async with _turns:
        yield


# For routes that hash. A hash takes 64 MiB, and those who wait here hold no thread that other requests need.
HASHING = [Depends(_take_turn, scope="function")]


def hash_password(password: str) -> str:
    return _hasher.hash(password)


@cache
def _decoy() -> str:
    """Checked when there is no such account, so that the time taken does not tell."""
    return hash_password(new_secret())


def check_password(service: Service, email: str, password: str, address: str) -> User | None:
    email = email.strip().lower()
    account, here = SignInAttempt.email_digest == digest(email), SignInAttempt.address == address
    # Counted before it is checked, so that attempts made at once count too.
    with service.database.write() as session:
        recent = select(SignInAttempt.email_digest, SignInAttempt.address)
        attempts = session.execute(
            recent.where(account | here, SignInAttempt.created_at > now() - WINDOW)
        ).all()
        if (
            attempts.count((digest(email), address)) >= MOST_PER_ACCOUNT_AND_ADDRESS
            or sum(attempt.email_digest == digest(email) for attempt in attempts) >= MOST_PER_ACCOUNT
            or sum(attempt.address == address for attempt in attempts) >= MOST_PER_ADDRESS
        ):
            wait = {"Retry-After": str(WINDOW.seconds)}
            raise Problem(429, "Too many wrong passwords. Try again in 15 minutes.", headers=wait)
        session.add(SignInAttempt(email_digest=digest(email), address=address))
        user = session.scalar(select(User).where(User.email == email)) if email.isprintable() else None
    stored = user.password_hash if user else _decoy()
    right = _hasher.verify(password, stored)
    with service.database.write() as session:
        if user and right and not user.disabled:
            session.execute(delete(SignInAttempt).where(account, here))
            return user
        if user:
            record_account(session, user.id, address, "sign_in_failed")
    return None


def sweep_attempts(session: Session) -> None:
    session.execute(delete(SignInAttempt).where(SignInAttempt.created_at < now() - WINDOW))
