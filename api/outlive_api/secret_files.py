"""The secrets of a new cluster, as the files that Compose and kustomize read."""

import secrets
from pathlib import Path

from outlive_api.settings import SetupError
from outlive_api.vault.keys import create_key_file
from outlive_workers.cluster.credentials import new_credentials


def write_secrets(folder: Path, database_host: str) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise SetupError(f"{folder} is not empty, and secrets are never overwritten.")
    create_key_file(folder / "master.key")
    password = secrets.token_hex(32)
    files = {
        "postgres-password": password.encode(),
        "database.env": f"OUTLIVE_DATABASE_URL=postgresql://outlive:{password}@{database_host}/outlive\n".encode(),
        **{f"cluster/{name}": content for name, content in new_credentials().items()},
    }
    # The folder keeps others out. Its files are mounted into containers that run as other users.
    folder.chmod(0o700)
    (folder / "cluster").mkdir()
    (folder / "cluster").chmod(0o755)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    for name in (*files, "master.key"):
        (folder / name).chmod(0o644)
