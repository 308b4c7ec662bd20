"""What a kind of block is, and all that it may see and do while it compiles."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from pydantic import Field

from outlive_api.tasks.submit import Submission
from outlive_api.web.schemas import Answer
from outlive_api.workflows.graph import Block
from outlive_api.workflows.ports import Port
from outlive_workers.analyses.registry import ANALYSES
from outlive_workers.errors import InputError
from outlive_workers.options import Options


class Finding(Answer):
    level: Literal["error", "warning"] = Field(
        "error", description="An error keeps the workflow from running."
    )
    message: str
    path: list[str | int] = Field([], description="The setting that it is about, if any.")


class BlockError(InputError):
    """A fault in one setting, which may be that of a block further up."""

    def __init__(self, message: str, setting: str, block: str | None = None) -> None:
        super().__init__(message)
        self.setting, self.block = setting, block


@dataclass(frozen=True)
class Stored:
    name: str
    card: dict[str, Any] | None  # None until its task has made it
    failed: bool = False


class Project(Protocol):
    def find(self, kind: str, item_id: str) -> Stored | None: ...

    def start(self, block: Block, submission: Submission) -> list[str]:
        """The ids of what the submission promises."""


@dataclass
class Site:
    block: Block
    settings: Any  # an instance of its kind's `settings`
    project: Project
    inputs: dict[str, list[Any]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def given(self, *without: str) -> dict[str, Any]:
        """The settings that differ from their defaults, so that equal blocks make equal tasks."""
        fields = type(self.settings).model_fields
        return {name: v for name, v in self.settings if name not in without and v != fields[name].default}

    def stored(self, kind: str) -> Stored:
        """What the setting of this name refers to. That it exists has been checked."""
        found = self.project.find(kind, getattr(self.settings, kind))
        assert found
        return found

    def start(self, analysis: str, params: dict[str, Any], *promises: tuple[str, str]) -> Sequence[str]:
        checked = ANALYSES[analysis].params.model_validate(params)
        return self.project.start(self.block, Submission(analysis, checked, promises=promises))


@dataclass(frozen=True)
class Kind:
    name: str
    title: str
    description: str
    settings: type[Options]
    # Starts the block's task, if it has one, and returns what its outputs carry.
    compile: Callable[[Site], dict[str, Any]]
    inputs: Sequence[Port] = ()
    outputs: Sequence[Port] = ()
    # A few words on the settings, shown on the block.
    summary: Callable[[Site], str] = lambda _: ""
    # Additions to the schemas of settings that the block's form shows otherwise than the analysis's.
    hints: dict[str, dict[str, Any]] = field(default_factory=dict)
