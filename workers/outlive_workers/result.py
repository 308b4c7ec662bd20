"""What every analysis returns. One viewer shows it, and one exporter writes it."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, SkipValidation, model_validator

from outlive_workers.arrays import Plain
from outlive_workers.figures.marks import Figure
from outlive_workers.stats.intervals import Interval
from outlive_workers.storage import check_version

FORMAT_VERSION = 1

# How a value is shown; it is stored unrounded. "percent" takes a share from 0 to 1.
# An "exact" number is shown as it was given, and any other is rounded.
Format = Literal["text", "integer", "number", "exact", "p", "percent", "boolean", "list"]


class Note(Plain):
    """Says what happened, where, and what to do next."""

    level: Literal["info", "warning"]
    text: str


def info(text: str) -> Note:
    return Note(level="info", text=text)


def warning(text: str) -> Note:
    return Note(level="warning", text=text)


class Heading(Plain):
    name: str
    label: str
    format: Format = "number"
    # Shown for null, such as "not reached".
    missing: str = ""
    # An address in which "{}" stands for the cell's text.
    link: str | None = None
    # Words to show for the codes that programs read, such as {"logrank": "Log-rank"}.
    labels: dict[str, str] = {}
    # Such a column is in the API and in CSV files, but not on pages or in reports.
    for_programs: bool = False


class TableColumn(Heading):
    values: SkipValidation[list[Any]]


def column(
    name: str,
    label: str,
    values: Iterable[Any],
    format: Format = "number",
    *,
    missing: str = "",
    link: str | None = None,
    labels: dict[str, str] | None = None,
) -> TableColumn:
    """NaN and infinity are stored as null."""
    if isinstance(values, np.ndarray):
        cells = values.tolist()
    else:
        cells = [value.item() if isinstance(value, np.generic) else value for value in values]
    return TableColumn(
        name=name, label=label, format=format, missing=missing, link=link, labels=labels or {}, values=cells
    )


def interval_columns(
    name: str, label: str, intervals: Sequence[Interval], missing: str = "", prefix: str = ""
) -> list[TableColumn]:
    """`prefix` tells apart the limits of several estimates in one table."""
    return [
        column(name, label, [one.value for one in intervals], missing=missing),
        column(f"{prefix}lower", "Lower 95%", [one.lower for one in intervals]),
        column(f"{prefix}upper", "Upper 95%", [one.upper for one in intervals]),
    ]


class Table(Plain):
    title: str
    columns: list[TableColumn]
    caption: str = ""
    # The tab that shows it. The first page, "", holds only the answer.
    section: str = ""

    @model_validator(mode="after")
    def _rectangular(self) -> Self:
        if len({len(column.values) for column in self.columns}) > 1:
            raise ValueError(f"the columns of the table {self.title!r} differ in length")
        return self

    def __len__(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    def rows(self, start: int = 0, stop: int | None = None) -> list[dict[str, Any]]:
        names = [column.name for column in self.columns]
        cells = zip(*(column.values[start:stop] for column in self.columns), strict=True)
        return [dict(zip(names, row, strict=True)) for row in cells]


class Highlight(Plain):
    """One of the few figures shown large beside the headline, already worded."""

    label: str
    value: str
    detail: str = ""


class Result(BaseModel):
    version: int = FORMAT_VERSION
    # The finding, in a plain sentence.
    headline: str
    highlights: list[Highlight] = []
    # Python numbers and text, for programs.
    summary: dict[str, Any] = {}
    # Names are lower-case words joined by "_": they appear in addresses and file names.
    tables: dict[str, Table] = {}
    figures: dict[str, Figure] = {}
    notes: list[Note] = []
    # Named lists, for download and for enrichment.
    gene_lists: dict[str, list[str]] = {}
    # The genes that a list was chosen from, which its enrichment is measured against; "" serves every list.
    gene_universes: dict[str, list[str]] = {}
    # What was done, for a paper's methods section, from the parameters actually used; and its citations.
    methods: str = ""
    references: list[str] = []
    # The version, analysis, parameters and seed are added for every analysis.
    provenance: dict[str, Any] = {}
    # Each is a storage.Artifact, stored beside the result and not in it.
    artifacts: list[Any] = Field(default=[], exclude=True)

    def to_bytes(self) -> bytes:
        return self.model_dump_json(fallback=lambda value: value.tolist()).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> Result:
        result = cls.model_validate_json(content)
        check_version("result", result.version, FORMAT_VERSION)
        return result
