"""What passes between the dispatcher and the workers, and how a failure is put into words."""

import resource
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from outlive_workers.analyses.context import TaskRecord
from outlive_workers.cluster.parcels import Parcel
from outlive_workers.errors import InputError


@dataclass(frozen=True)
class Job:
    analysis: str
    params: dict[str, Any]
    names: dict[str, str]  # of the inputs, by id
    records: dict[str, TaskRecord] = field(default_factory=dict)


@dataclass(frozen=True)
class Ticket:
    """Goes with every call of one attempt. Ray keeps arguments this small in memory only."""

    key: bytes = field(repr=False)
    memory_limit: int


@dataclass(frozen=True)
class Done:
    """The sealed `Labels`, the result, and the content of each artifact."""

    labels: bytes
    result: Parcel
    artifacts: list[Parcel]


@dataclass(frozen=True)
class ArtifactLabel:
    kind: str
    name: str
    card: dict[str, Any]


@dataclass(frozen=True)
class Labels:
    headline: str
    artifacts: list[ArtifactLabel]


class JobError(Exception):
    """A failure that would recur. `text` is for the user; `trace` holds no data, and is for the log."""

    def __init__(self, text: str, trace: str = "") -> None:
        super().__init__(text, trace)
        self.text = text
        self.trace = trace

    @classmethod
    def of_our_own(cls, error: BaseException) -> JobError:
        text = f"Outlive met a fault of its own ({type(error).__name__}). The server's log has the place."
        return cls(text, bare_trace(error))


class WorkerLostError(Exception):
    """A process or a node died. Another attempt may succeed."""


def bare_trace(error: BaseException) -> str:
    """Where an error arose, without its message, which may quote patient data."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno}" for frame in frames]
    return f"{type(error).__name__} at {' > '.join(places[-12:])}"


@contextmanager
def _memory_limited(limit: int) -> Iterator[None]:
    before = resource.getrlimit(resource.RLIMIT_DATA)
    # Only Linux applies this limit to mapped memory, which is where arrays live.
    if sys.platform == "linux" and before[1] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + limit, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


def _lacked_memory(error: BaseException | None) -> bool:
    """Libraries wrap a MemoryError in errors of their own."""
    return error is not None and (
        "MemoryError" in f"{type(error).__name__} {error}"
        or _lacked_memory(error.__cause__ or error.__context__)
    )


def guarded[Value](work: Callable[[], Value], memory_limit: int) -> Value | JobError:
    """Run within the memory limit. A failure is returned, to be sealed: Ray would log one that is raised."""
    try:
        with _memory_limited(memory_limit):
            return work()
    except WorkerLostError, KeyboardInterrupt, SystemExit:
        raise
    except JobError as error:
        return error
    except InputError as error:
        return JobError(str(error))
    # A panic in a library written in Rust is no Exception.
    except BaseException as error:
        if not _lacked_memory(error):
            return JobError.of_our_own(error)
        return JobError(
            f"The task ran out of memory: each of its workers may use {memory_limit >> 20:,} MiB. "
            "Use fewer patients or genes, or ask the administrator to raise the limit."
        )
