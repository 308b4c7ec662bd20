"""What a report takes from each result."""

from dataclasses import dataclass
from typing import Literal

from outlive_workers.figures.marks import Figure
from outlive_workers.result import Result, Table

Detail = Literal["brief", "usual", "full"]

# Of more figures or tables than this, the usual report shows only the first of a long section.
_FEW_PARTS = 12
_FEW_IN_SECTION = 4


@dataclass(frozen=True)
class Chapter:
    name: str
    result: Result
    cohort: str  # empty for a result on several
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


def _chosen[Part: (Figure, Table)](parts: dict[str, Part], detail: Detail) -> dict[str, Part]:
    """The first page, then what the level of detail allows of the other sections."""
    first_page = {name: part for name, part in parts.items() if not part.section}
    if detail == "brief":
        return first_page
    if detail == "full":
        return first_page | parts
    sections: dict[str, list[str]] = {}
    for name, part in parts.items():
        if "optimistic" not in part.section:  # what was measured on the training data is not for a paper
            sections.setdefault(part.section, []).append(name)
    few = sum(map(len, sections.values())) <= _FEW_PARTS
    kept = [names if few or len(names) <= _FEW_IN_SECTION else names[:1] for names in sections.values()]
    return first_page | {name: parts[name] for names in kept for name in names}


def _names_patients(table: Table) -> bool:
    # Outside the overview's rows, "id" is that of a term or a gene set.
    names = ("sample", "samples", "id") if table.section == "Rows" else ("sample", "samples")
    return any(c.name in names and c.format != "integer" for c in table.columns)


def _is_printable(table: Table, detail: Detail, most_rows: int) -> bool:
    if _names_patients(table):  # a report is made to be passed on
        return False
    return len(table) > 0 and (len(table) <= most_rows or not table.section or detail == "full")


def choose(name: str, result: Result, cohort: str, detail: Detail, most_rows: int) -> Chapter:
    tables = {key: table for key, table in result.tables.items() if _is_printable(table, detail, most_rows)}
    return Chapter(name, result, cohort, _chosen(result.figures, detail), _chosen(tables, detail))
