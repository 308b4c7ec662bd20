"""From a request and its files to a Cohort. An import and a proposal both go through here."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from outlive_workers.arrays import Ints
from outlive_workers.cohort.cohort import Cohort
from outlive_workers.errors import InputError
from outlive_workers.readers.clinical import (
    clinical_table,
    matching_column,
    measured_names,
    named_columns,
    no_match,
    read_clinical,
)
from outlive_workers.readers.columns import make_columns
from outlive_workers.readers.endpoints import make_endpoints
from outlive_workers.readers.genes import name_genes, report_missing
from outlive_workers.readers.ids import match, overlap
from outlive_workers.readers.matrix import read_genes_in_columns, read_genes_in_rows, sample_rows
from outlive_workers.readers.matrix_layout import MatrixLayout, lay_out, lay_out_within, looks_like_matrix
from outlive_workers.readers.names import symbol_column
from outlive_workers.readers.records import Records
from outlive_workers.readers.request import CohortRequest
from outlive_workers.readers.table import Table
from outlive_workers.readers.uploads import Uploads
from outlive_workers.result import Note, info, warning
from outlive_workers.wording import counted, listed

# A preview reads no more of a matrix than this.
PREVIEW_CELLS = 2_500_000


@dataclass(frozen=True)
class Sources:
    """The request's tables, before endpoints and columns are made of them."""

    records: Records | None
    matrix: Table | None
    # Set if the genes are columns of a clinical table.
    within: MatrixLayout | None


@dataclass(frozen=True)
class Reading:
    cohort: Cohort  # before the request's steps
    # False if a preview stopped within the matrix. What it could not count is None.
    complete: bool = True
    genes: int | None = None
    samples: int | None = None
    matched: int | None = None
    genes_in_rows: bool = False


def read_sources(uploads: Uploads, request: CohortRequest) -> Sources:
    matrix = within = None
    if request.expression:
        files = [file for file in (request.clinical, *request.more_clinical) if file]
        clinical = [clinical_table(uploads, file, request) for file in files]
        matrix = uploads.table(request.expression, lambda table: table not in clinical, looks_like_matrix)
        if matrix in clinical:
            within = lay_out_within(matrix, request.expression, named_columns(request))
    records = read_clinical(uploads, request, matrix, within) if request.clinical else None
    return Sources(records, matrix, within)


def build_cohort(uploads: Uploads, request: CohortRequest, sources: Sources, *, preview: bool) -> Reading:
    cohort = Cohort(
        request.name, (), {}, organism=request.organism, sampled_by_outcome=request.sampled_by_outcome
    )
    if (records := sources.records) is not None:
        endpoints, endpoint_notes = make_endpoints(records, request)
        columns, column_notes = make_columns(records, request)
        notes = (*records.notes, *endpoint_notes, *column_notes)
        cohort = replace(cohort, ids=tuple(records.ids), columns=columns, endpoints=endpoints, notes=notes)
    return (
        Reading(cohort)
        if sources.matrix is None
        else _with_matrix(uploads, request, sources, cohort, preview)
    )


def _with_matrix(
    uploads: Uploads, request: CohortRequest, sources: Sources, cohort: Cohort, preview: bool
) -> Reading:
    file, table, records = request.expression, sources.matrix, sources.records
    assert file is not None
    assert table is not None
    notes: list[Note] = []
    ids = _sample_names(records, file.sample_column, table, notes) if records and not sources.within else []
    layout = sources.within or lay_out(table, file, ids)
    most_rows = max(PREVIEW_CELLS // len(table.header), 20)
    if preview:
        layout = replace(layout, table=_first_part(table, most_rows))

    names: Sequence[str]
    if sources.within and records:
        lines = records.lines[table]
        names, rows, read_rows = cohort.ids, np.where(lines < 0, -1, 0), len(lines)
        matrix = read_genes_in_columns(layout, file, lines)
    else:
        names, lines = (
            (layout.value_names, np.empty(0, np.int64)) if layout.genes_in_rows else sample_rows(layout)
        )
        _refuse_repeats(names, table)
        cohort = cohort if records else replace(cohort, ids=tuple(names))
        rows = match(ids or names, names)
        if records and (layout.genes_in_rows or not preview or len(names) < most_rows):
            notes += _report_matches(records, ids, table, names, rows)
        if layout.genes_in_rows:
            matrix = read_genes_in_rows(layout, file, rows)
        else:
            matrix = read_genes_in_columns(layout, file, np.where(rows < 0, -1, lines[rows]))
        read_rows = len(matrix.expression.genes if layout.genes_in_rows else names)

    platform = None
    if file.platform:
        platform = uploads.table(file.platform, lambda t: symbol_column(t.header) is not None)
    expression, gene_notes = name_genes(matrix, table, platform)
    notes += [*matrix.notes, *gene_notes]
    complete = not preview or read_rows < most_rows
    if complete:
        notes += report_missing(expression, int((rows >= 0).sum()))
    else:
        notes.append(info(f"Only the first {most_rows:,} rows of {table.label} have been checked so far."))
    cohort = replace(cohort, expression=expression, notes=tuple(dict.fromkeys((*cohort.notes, *notes))))
    samples_known = complete or layout.genes_in_rows or sources.within is not None
    return Reading(
        cohort,
        complete,
        len(expression.genes) if complete or not layout.genes_in_rows else None,
        len(names) if samples_known else None,
        len({cohort.ids[row] for row in np.flatnonzero(rows >= 0)}) if samples_known else None,
        layout.genes_in_rows,
    )


def _first_part(table: Table, count: int) -> Table:
    return replace(
        table,
        rows=lambda: islice(table.rows(), count),
        most_rows=lambda: count,
        calls=table.calls and _first_part(table.calls, count),
    )


def _sample_names(records: Records, column: str | None, table: Table, notes: list[Note]) -> list[str]:
    """What the clinical table calls each row's sample."""
    if column is None:
        measured = measured_names(table)
        if overlap(records.ids, measured) or (column := matching_column(records, measured)) is None:
            return records.ids
        notes.append(info(f'The samples of {table.label} were found by "{column}", as the ids name none.'))
    return records[column].cells.fill_null("").to_list()


def _refuse_repeats(names: Sequence[str], table: Table) -> None:
    if repeated := [name or "an empty name" for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"{table.label} has more than one sample called {listed(repeated)}. Keep one of each."
        )


def _report_matches(
    records: Records, ids: Sequence[str], table: Table, names: Sequence[str], rows: Ints
) -> list[Note]:
    if (rows < 0).all():
        raise no_match(ids, records.label, names, table.label)
    notes = []
    found = [(k, ids[k], names[row]) for k, row in enumerate(rows.tolist()) if row >= 0]
    owners = Counter(name for _, name in {(records.ids[k], name) for k, _, name in found})
    if shared := [name for name, count in owners.items() if count > 1]:
        raise InputError(f"Several patients of {records.label} have the same sample: {listed(shared)}.")
    if respelled := {own: name for _, own, name in found if own != name}:
        own, name = next(iter(respelled.items()))
        notes.append(
            info(f"{counted(len(respelled), 'id')} matched in another form, as {own} and {name} did.")
        )
    if absent := list(dict.fromkeys(records.ids[k] for k in np.flatnonzero(rows < 0))):
        text = f"{table.label} has no sample for {counted(len(absent), 'patient')}: {listed(absent)}."
        if any(source.strict for source in records.lines):
            raise InputError(f"{text} A phenotype file may name only the samples of its data file.")
        notes.append(warning(f"{text} They stay in the cohort, and analyses of genes leave them out."))
    if extra := [name for name in names if name not in owners]:
        notes.append(
            warning(
                f"Left out of {table.label}, as normal tissue, a patient's further sample or not in "
                f"{records.label}: {counted(len(extra), 'sample')}, {listed(extra, 20)}."
            )
        )
    return notes
