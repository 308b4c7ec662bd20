"""Random secrets, their stored form, and the refusal of placeholders."""

import hashlib
import re
import secrets

from outlive_api.settings import SetupError

_PLACEHOLDER = re.compile(rb"change.?(me|this)|replace.?me|placeholder|^(example|password|secret)$", re.I)
_ADVICE = "Make one with `openssl rand -hex 32`."


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def digest(secret: str) -> str:
    """A fast hash is enough for a secret that is random."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def refuse_placeholder(what: str, value: bytes) -> None:
    if _PLACEHOLDER.search(value):
        raise SetupError(f"{what} is a placeholder. {_ADVICE}")


def check_secret(what: str, value: bytes) -> None:
    refuse_placeholder(what, value)
    if len(value) < 30 or len(set(value)) < 8:
        raise SetupError(f"{what} is too short or too plain. {_ADVICE}")
