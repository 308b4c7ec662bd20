"""The master key, and the key of each project that it wraps. All is AES-256-GCM."""

import os
import secrets
from pathlib import Path
from typing import Any

from cryptography.cobblestone import Cobblestone256Decryptor, Cobblestone256Encryptor
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from pydantic_core import from_json, to_json
from sqlalchemy import select
from sqlalchemy.orm import Session

from outlive_api.database.connection import Database
from outlive_api.database.tables import Installation, Project
from outlive_api.secret_values import check_secret
from outlive_api.settings import SetupError

_NONCE = 12


def _derive(secret: bytes, purpose: str) -> bytes:
    return HKDF(SHA256(), 32, None, purpose.encode()).derive(secret)


def _seal(key: bytes, context: str, content: bytes) -> bytes:
    nonce = os.urandom(_NONCE)
    return nonce + AESGCM(key).encrypt(nonce, content, context.encode())


def _unseal(key: bytes, context: str, sealed: bytes) -> bytes:
    return AESGCM(key).decrypt(sealed[:_NONCE].ljust(_NONCE), sealed[_NONCE:], context.encode())


class ProjectKey:
    """Ciphertext is bound to the id and field that it was made for, so it cannot be moved elsewhere."""

    def __init__(self, project_id: str, secret: bytes) -> None:
        self.project_id = project_id
        self._fields = _derive(secret, "fields")
        self._blobs = _derive(secret, "blobs")

    def seal(self, row_id: str, field: str, value: Any) -> bytes:
        return _seal(self._fields, f"{row_id}.{field}", to_json(value, inf_nan_mode="null"))

    def open(self, row: Any, field: str) -> Any:
        """The value of a row's sealed column, or None if it is empty."""
        sealed = getattr(row, field)
        return None if sealed is None else from_json(_unseal(self._fields, f"{row.id}.{field}", sealed))

    def encryptor(self, owner_id: str) -> Cobblestone256Encryptor:
        return Cobblestone256Encryptor(self._blobs, owner_id.encode())

    def decryptor(self, owner_id: str) -> Cobblestone256Decryptor:
        return Cobblestone256Decryptor(self._blobs, owner_id.encode())


class Vault:
    def __init__(self, key_file: Path) -> None:
        try:
            secret = key_file.read_bytes().strip()
        except OSError as error:
            raise SetupError(
                f"The master key {key_file} cannot be read ({error.strerror}). Stored data opens only with "
                "its own key: restore the file, or name it in OUTLIVE_MASTER_KEY_FILE."
            ) from error
        check_secret(f"The master key in {key_file}", secret)
        self._file = key_file
        self._key = _derive(secret, "master")
        # Lets the first account in. Derived, so that all replicas agree on it.
        self.setup_code = _derive(secret, "setup code").hex()[:20]

    def adopt(self, database: Database) -> None:
        """Make this the key of a new database, or check that it is the key of an old one."""
        with database.write() as session:
            if session.scalar(select(Installation)) is None:
                session.add(Installation(id="only", key_check=_seal(self._key, "check", b"")))
            self.hold(session)

    def hold(self, session: Session) -> Installation:
        """Check the key, and keep it from being rotated until the transaction ends."""
        installation = session.scalars(select(Installation).with_for_update()).one()
        try:
            _unseal(self._key, "check", installation.key_check)
        except InvalidTag:
            raise SetupError(
                f"The master key in {self._file} is not the one that this database is encrypted with. "
                "Name the right file in OUTLIVE_MASTER_KEY_FILE."
            ) from None
        return installation

    def new_project(self, session: Session, project_id: str, name: str) -> Project:
        self.hold(session)
        secret = os.urandom(32)
        project = Project(
            id=project_id,
            wrapped_key=_seal(self._key, project_id, secret),
            name=ProjectKey(project_id, secret).seal(project_id, "name", name),
        )
        session.add(project)
        session.flush()
        return project

    def key_of(self, project: Project) -> ProjectKey:
        try:
            return ProjectKey(project.id, _unseal(self._key, project.id, project.wrapped_key))
        except InvalidTag:
            raise SetupError(
                "A project's key does not open. If the master key was rotated, restart."
            ) from None

    def hand_over(self, database: Database, successor: Vault) -> None:
        """Wrap every project's key with another master key, in one transaction."""
        with database.write() as session:
            self.hold(session).key_check = _seal(successor._key, "check", b"")
            for project in session.scalars(select(Project)):
                secret = _unseal(self._key, project.id, project.wrapped_key)
                project.wrapped_key = _seal(successor._key, project.id, secret)


def create_key_file(path: Path) -> bool:
    """Write a new key, whole or not at all. Returns False, and changes nothing, if the file exists."""
    if path.exists():
        return False
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as stream:
            stream.write(secrets.token_hex(32) + "\n")
            stream.flush()
            os.fsync(stream.fileno())
        os.link(draft, path)  # unlike a rename, this never replaces a file
    except FileExistsError:
        return False
    finally:
        draft.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    os.fsync(folder)
    os.close(folder)
    return True
