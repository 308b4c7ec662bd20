"""Every setting. Each is also the environment variable OUTLIVE_<NAME>."""

import os
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any

from platformdirs import user_config_path, user_data_path
from pydantic import ByteSize, Field, PositiveFloat, PositiveInt, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict


class SetupError(Exception):
    """A command cannot go on. The text tells whoever ran it why."""


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="OUTLIVE_", env_ignore_empty=True, hide_input_in_errors=True)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=1, le=65535)
    # The names under which users reach the server, separated by commas.
    allowed_hosts: Annotated[list[str], NoDecode] = []
    # The proxies whose X-Forwarded-For and X-Forwarded-Proto are believed.
    trusted_proxies: str = "127.0.0.1"
    metrics_port: int | None = None

    data_dir: Path = Field(default_factory=lambda: user_data_path("outlive"))
    database_url: str | None = Field(None, repr=False)
    master_key_file: Path | None = None

    # Only for the roles of a cluster.
    head_host: str = "head"
    head_port: int = Field(6379, ge=1, le=65535)
    node_address: str | None = None
    cluster_secrets: Path | None = None

    cpus: PositiveInt = Field(default_factory=_usable_cores)
    max_studies: PositiveInt = 4
    max_studies_per_user: PositiveInt = 2
    max_queued_tasks: PositiveInt = 500
    task_seconds: PositiveFloat = 12 * 3600
    task_memory: ByteSize = ByteSize(8 << 30)
    lease_seconds: PositiveFloat = 15
    max_upload: ByteSize = ByteSize(4 << 30)
    storage_quota: ByteSize = ByteSize(200 << 30)

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        return value.lower().replace(",", " ").split() if isinstance(value, str) else value

    @property
    def loopback_only(self) -> bool:
        return all(map(is_loopback, [self.host, *self.allowed_hosts]))

    @property
    def url(self) -> str:
        return self.database_url or f"sqlite:///{self.data_dir.expanduser().resolve() / 'outlive.db'}"

    @property
    def key_file(self) -> Path:
        if self.master_key_file:
            return self.master_key_file.expanduser()
        if not self.url.startswith("sqlite"):
            raise SetupError("With Postgres, OUTLIVE_MASTER_KEY_FILE must name the master key's file.")
        return user_config_path("outlive") / "master.key"
