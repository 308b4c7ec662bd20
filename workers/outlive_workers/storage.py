"""What a task reads and what it leaves behind, as streams of bytes with a format version."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO, Literal, Protocol

from outlive_workers.errors import InputError


@dataclass(frozen=True)
class Source:
    """Something stored. `open` gives a fresh, seekable stream, so a large file is never held whole."""

    name: str
    size: int
    open: Callable[[], BinaryIO]


class Artifact(Protocol):
    """Something that a task adds to its project."""

    @property
    def kind(self) -> Literal["cohort", "model", "file", "parsed"]: ...

    @property
    def name(self) -> str: ...

    def card(self) -> dict[str, Any]:
        """A small description in JSON types, which lists and forms show without opening the content."""

    def write(self, stream: BinaryIO, /) -> None:
        """Write the content. The stream cannot seek."""


@dataclass(frozen=True)
class Document:
    """An artifact that is simply bytes: a file, or the parsed form of the upload whose id is its name."""

    name: str
    content: bytes
    kind: Literal["file", "parsed"] = "file"

    def card(self) -> dict[str, Any]:
        return {}

    def write(self, stream: BinaryIO, /) -> None:
        stream.write(self.content)


def check_version(what: str, found: object, known: int) -> None:
    if found != known:
        raise InputError(f"This {what} has format version {found}, and this Outlive reads version {known}.")
