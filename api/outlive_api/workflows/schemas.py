from typing import Any

from pydantic import Field

from outlive_api.projects.items import ItemInfo
from outlive_api.tasks.schemas import TaskInfo
from outlive_api.web.schemas import Answer, Body, Naming
from outlive_api.workflows.graph import Graph
from outlive_api.workflows.ports import Port
from outlive_api.workflows.site import Finding


class BlockKind(Answer):
    name: str
    title: str
    description: str
    inputs: list[Port]
    outputs: list[Port]
    settings_schema: dict[str, Any]


class WorkflowTemplate(Answer):
    title: str
    description: str
    graph: Graph = Field(description="Complete, but for the cohorts and their outcomes.")


class WorkflowCatalogue(Answer):
    kinds: list[BlockKind]
    templates: list[WorkflowTemplate]


class NewWorkflow(Naming):
    graph: Graph


class WorkflowChange(Body):
    graph: Graph
    revision: int = Field(
        description="The revision that was edited. If it is not the latest, nothing is saved."
    )


class BlockState(Answer):
    summary: str
    findings: list[Finding]
    task: TaskInfo | None = Field(description="The last task that the block started.")
    up_to_date: bool = Field(description="Neither the block nor any before it has changed since that task.")


class WorkflowState(Answer):
    blocks: dict[str, BlockState] = Field(description="By their ids.")
    due: int = Field(description="How many tasks a run would start, if it can run.")
    refusal: str | None = Field(description="Why it cannot run, or null if it can.")


class WorkflowDetail(ItemInfo):
    revision: int
    graph: Graph
    state: WorkflowState
