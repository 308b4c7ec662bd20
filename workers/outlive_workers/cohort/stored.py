"""A cohort's stored form: NumPy's zip of arrays, one of which is a JSON header. Nothing is pickled."""

from dataclasses import dataclass
from typing import Any, BinaryIO, Literal

import numpy as np
from pydantic_core import from_json, to_json

from outlive_workers.arrays import Plain
from outlive_workers.cohort.cohort import Cohort, Endpoint, Expression, Organism, TimeUnit
from outlive_workers.cohort.column import Column
from outlive_workers.result import Note
from outlive_workers.storage import check_version

FORMAT_VERSION = 1
MOST_LEVELS_ON_CARD = 50


class ColumnCard(Plain):
    name: str
    type: Literal["number", "category"]
    missing: int
    levels: list[str] | None  # the distinct values, where they are few


class EndpointCard(Plain):
    name: str
    unit: TimeUnit | None
    events: int
    competing: list[str]
    delayed_entry: bool
    sources: list[str]


class CohortCard(Plain):
    n_samples: int
    n_patients: int
    n_genes: int
    columns: list[ColumnCard]
    endpoints: list[EndpointCard]
    organism: Organism
    sampled_by_outcome: bool
    notes: list[Note]


def describe(cohort: Cohort) -> CohortCard:
    return CohortCard(
        n_samples=len(cohort),
        n_patients=len(set(cohort.ids)),
        n_genes=len(cohort.expression.genes) if cohort.expression else 0,
        columns=[_describe_column(column) for column in cohort.columns.values()],
        endpoints=[
            EndpointCard(
                name=endpoint.name,
                unit=endpoint.unit,
                events=int((endpoint.status == 1).sum()),
                competing=list(endpoint.competing),
                delayed_entry=endpoint.start is not None,
                sources=list(endpoint.sources),
            )
            for endpoint in cohort.endpoints
        ],
        organism=cohort.organism,
        sampled_by_outcome=cohort.sampled_by_outcome,
        notes=list(cohort.notes),
    )


def _describe_column(column: Column) -> ColumnCard:
    distinct = np.unique(column.values[~column.missing])
    few = len(distinct) <= MOST_LEVELS_ON_CARD
    return ColumnCard(
        name=column.name,
        type="number" if column.levels is None else "category",
        missing=int(column.missing.sum()),
        levels=[column.spell(value) for value in distinct.tolist()] if few else None,
    )


@dataclass(frozen=True)
class StoredCohort:
    """The artifact that adds a cohort to the project."""

    cohort: Cohort
    kind: Literal["cohort"] = "cohort"

    @property
    def name(self) -> str:
        return self.cohort.name

    def card(self) -> dict[str, Any]:
        # The genes are for the forms' search box.
        genes = list(self.cohort.expression.genes) if self.cohort.expression else []
        return {**describe(self.cohort).model_dump(mode="json"), "genes": genes}

    def write(self, stream: BinaryIO, /) -> None:
        cohort, matrix = self.cohort, self.cohort.expression
        header = {
            "version": FORMAT_VERSION,
            "ids": cohort.ids,
            "columns": [[c.name, c.levels, list(c.spellings.items())] for c in cohort.columns.values()],
            "endpoints": [[e.name, e.unit, e.competing, e.sources] for e in cohort.endpoints],
            "matrix": matrix and [matrix.genes, dict(matrix.annotations)],
            "organism": cohort.organism,
            "sampled_by_outcome": cohort.sampled_by_outcome,
            "notes": cohort.notes,
            "history": cohort.history,
        }
        arrays: dict[str, Any] = {"header": np.frombuffer(to_json(header), np.uint8)}
        arrays["columns"] = np.array([column.values for column in cohort.columns.values()])
        for k, endpoint in enumerate(cohort.endpoints):
            arrays |= {f"time{k}": endpoint.time, f"status{k}": endpoint.status, f"start{k}": endpoint.start}
        if matrix:
            arrays |= {"matrix": matrix.values, "present": matrix.present}
        np.savez(stream, allow_pickle=False, **{name: a for name, a in arrays.items() if a is not None})


def read_cohort(name: str, stream: BinaryIO) -> Cohort:
    with np.load(stream, allow_pickle=False) as archive:
        arrays = dict(archive)
    for array in arrays.values():
        array.flags.writeable = False  # workers share one copy between tasks
    header = from_json(arrays["header"].tobytes())
    check_version("cohort", header["version"], FORMAT_VERSION)
    expression = None
    if header["matrix"]:
        genes, annotations = header["matrix"]
        annotations = {label: tuple(texts) for label, texts in annotations.items()}
        expression = Expression(tuple(genes), arrays["matrix"], annotations, arrays.get("present"))
    return Cohort(
        name=name,
        ids=tuple(header["ids"]),
        columns={
            label: Column(label, values, None if levels is None else tuple(levels), dict(spellings))
            for (label, levels, spellings), values in zip(header["columns"], arrays["columns"], strict=True)
        },
        endpoints=tuple(
            Endpoint(
                label,
                arrays[f"time{k}"],
                arrays[f"status{k}"],
                arrays.get(f"start{k}"),
                unit,
                tuple(competing),
                tuple(sources),
            )
            for k, (label, unit, competing, sources) in enumerate(header["endpoints"])
        ),
        expression=expression,
        organism=header["organism"],
        sampled_by_outcome=header["sampled_by_outcome"],
        notes=tuple(Note(**note) for note in header["notes"]),
        history=tuple(header["history"]),
    )
