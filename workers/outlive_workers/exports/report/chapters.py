"""What a report takes from each result."""

from dataclasses import dataclass
from typing import Literal

from outlive_workers.figures.marks import Figure
from outlive_workers.result import Result, Table

Detail = Literal["brief", "usual", "full"]

# In the usual report, a result with more figures, or more tables, than this shows only its first page.
_FEW_PARTS = 12
_PATIENT_COLUMNS = {"sample", "samples", "id"}


@dataclass(frozen=True)
class Chapter:
    name: str
    result: Result
    cohorts: list[str]
    figures: dict[str, Figure]
    tables: dict[str, Table]

    @property
    def analysis(self) -> str:
        return str(self.result.provenance.get("analysis", ""))

    @property
    def left_out(self) -> list[str]:
        """The titles of the figures and tables that are not in the report."""
        figures = [part.title for name, part in self.result.figures.items() if name not in self.figures]
        return figures + [part.title for name, part in self.result.tables.items() if name not in self.tables]


def choose(name: str, result: Result, cohorts: list[str], detail: Detail) -> Chapter:
    """A report is made to be passed on, so it never holds a table of single patients."""

    def wanted(section: str, count: int) -> bool:
        return not section or detail == "full" or (detail == "usual" and count <= _FEW_PARTS)

    tables = {
        key: table
        for key, table in result.tables.items()
        if len(table) and not any(c.name in _PATIENT_COLUMNS and c.format != "integer" for c in table.columns)
    }
    figures = sorted(result.figures.items(), key=lambda item: bool(item[1].section))
    ordered = sorted(tables.items(), key=lambda item: bool(item[1].section))
    return Chapter(
        name,
        result,
        cohorts,
        {key: figure for key, figure in figures if wanted(figure.section, len(figures))},
        {key: table for key, table in ordered if wanted(table.section, len(tables))},
    )
