"""Random secrets, their stored form, and the refusal of placeholders."""

import hashlib
import re
import secrets

from outlive_api.settings import SetupError

_PLACEHOLDER = re.compile(
    rb"change.?(me|this)|replace.?me|placeholder|example|password|secret", re.IGNORECASE
)


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def digest(secret: str) -> str:
    """A fast hash is enough for a secret that is random."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def check_secret(what: str, value: bytes, shortest: int = 30) -> None:
    if len(value) < shortest or len(set(value)) < 8 or _PLACEHOLDER.search(value):
        raise SetupError(f"{what} is too short or a placeholder. Make one with `openssl rand -hex 32`.")
