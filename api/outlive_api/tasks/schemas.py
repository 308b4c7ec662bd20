from datetime import datetime
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, create_model

from outlive_api.tasks.queue import Status
from outlive_api.web.schemas import Answer, Body, Name
from outlive_workers.analyses.base import Question
from outlive_workers.analyses.registry import ANALYSES
from outlive_workers.figures.style import FigureStyle
from outlive_workers.options import Options
from outlive_workers.result import Heading, Highlight, Note

# These have routes of their own.
_ROUTED = {"propose_cohort", "import_cohort", "example_cohorts", "export_result", "export_cohort"}
SUBMITTABLE = {name: analysis for name, analysis in ANALYSES.items() if name not in _ROUTED}


class TaskRequest(Body):
    analysis: str
    params: Options
    name: Name | None = Field(None, description="Shown in lists; by default the analysis's title.")


if TYPE_CHECKING:
    AnyTaskRequest = TaskRequest
else:
    _requests = [
        create_model(
            f"{name.title().replace('_', '')}Task",
            __base__=TaskRequest,
            __doc__=analysis.description,
            analysis=Literal[name],
            params=analysis.params,
        )
        for name, analysis in SUBMITTABLE.items()
    ]
    AnyTaskRequest = Annotated[reduce(or_, _requests), Field(discriminator="analysis")]


class AnalysisInfo(Answer):
    name: str
    title: str
    description: str
    question: Question | None
    method: str = Field(description="The page of the manual, under methods/, that describes it.")
    quick: bool
    params_schema: dict[str, Any]


class MadeItem(Answer):
    id: str
    name: str


class MadeModel(MadeItem):
    learner: str


class TaskInfo(Answer):
    id: str
    project_id: str
    analysis: str
    name: str
    status: Status
    error: str | None
    progress: float = Field(description="From 0 to 1.")
    message: str | None = Field(
        description="What it is doing while it runs, and its finding once it has succeeded."
    )
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class TaskDetail(TaskInfo):
    params: dict[str, Any]
    models: list[MadeModel]
    cohorts: list[MadeItem]
    files: list[MadeItem]


class TableOutline(Answer):
    title: str
    caption: str
    section: str
    columns: list[Heading]
    length: int


class TableRows(TableOutline):
    rows: list[dict[str, Any]]


class FigureOutline(Answer):
    title: str
    caption: str
    section: str
    style: FigureStyle


class PlotlyFigure(Answer):
    data: list[dict[str, Any]]
    layout: dict[str, Any]


class ResultText(Answer):
    headline: str
    highlights: list[Highlight]
    summary: dict[str, Any]
    notes: list[Note]
    gene_lists: dict[str, list[str]]
    methods: str
    references: list[str]
    provenance: dict[str, Any]


class ResultOutline(ResultText):
    tables: dict[str, TableOutline]
    figures: dict[str, FigureOutline]


class WholeResult(ResultText):
    tables: dict[str, TableRows]
    figures: dict[str, PlotlyFigure]
