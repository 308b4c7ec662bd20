"""Reads a request's clinical tables, checks their ids and joins them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from outlive_workers.cohort.column import level_key
from outlive_workers.errors import InputError
from outlive_workers.readers import names
from outlive_workers.readers.cells import plain_name
from outlive_workers.readers.doubt import CORRECT_THE_FILE, Doubt
from outlive_workers.readers.formats import redcap
from outlive_workers.readers.ids import match, overlap
from outlive_workers.readers.matrix_layout import MatrixLayout, lay_out, looks_like_matrix, row_names
from outlive_workers.readers.records import Field, Records
from outlive_workers.readers.request import ClinicalFile, CohortRequest
from outlive_workers.readers.samples import one_row_per_case, one_sample_per_patient
from outlive_workers.readers.table import Table
from outlive_workers.readers.uploads import Uploads
from outlive_workers.result import info, warning
from outlive_workers.wording import counted, listed

_SAMPLE_COLUMN = "sample"


def named_columns(request: CohortRequest) -> set[str]:
    """The clinical columns that the request speaks of."""
    found = [file.id_column for file in (request.clinical, *request.more_clinical) if file]
    for endpoint in request.endpoints:
        found += [endpoint.time, endpoint.event, endpoint.last_contact, endpoint.origin, endpoint.start]
    return {name for name in (*found, *request.factors) if name}


def clinical_table(uploads: Uploads, file: ClinicalFile, request: CohortRequest) -> Table:
    wanted = {plain_name(name) for name in named_columns(request)}
    return uploads.table(
        file,
        lambda table: table.holds != "expression",
        lambda table: wanted <= set(map(plain_name, table.header)),
        lambda table: not looks_like_matrix(table),
    )


def measured_names(matrix: Table | None) -> list[str]:
    """Names from both edges of a matrix: its samples are among them, whichever way it lies."""
    return [*matrix.header, *row_names(matrix)] if matrix else []


def read_table(
    uploads: Uploads,
    file: ClinicalFile,
    request: CohortRequest,
    matrix: Table | None,
    within: MatrixLayout | None = None,
) -> Records:
    """One table with a row per patient, before its ids are checked. `within` are genes to leave aside."""
    table = clinical_table(uploads, file, request)
    genes = set(within.values) if within and within.table is table else set()
    records = uploads.records(table, [j for j in range(len(table.header)) if j not in genes], file.decimal)
    if table.positional:
        return _by_position(records, table, request, matrix)
    records = one_row_per_case(redcap.one_row_per_record(records))
    if request.dictionary:
        records = redcap.labelled(records, uploads.table(request.dictionary, redcap.is_dictionary))
    return records if request.all_samples else one_sample_per_patient(records, measured_names(matrix))


def _by_position(records: Records, table: Table, request: CohortRequest, matrix: Table | None) -> Records:
    if matrix is None or request.expression is None:
        ids = [f"Sample {k + 1}" for k in range(len(records))]
    else:
        layout = lay_out(matrix, request.expression, [])
        ids = layout.value_names
        if not layout.genes_in_rows or len(ids) != len(records):
            raise InputError(
                f"{table.label} has no ids, so it needs one value for each column of samples in "
                f"{matrix.label}. It has {len(records):,} values for {counted(len(ids), 'column')}."
            )
        records = records.noting(info(f"{table.label} has no ids, and follows the order of {matrix.label}."))
    sample = Field(_SAMPLE_COLUMN, pl.Series(ids), table)
    return replace(records, fields={sample.name: sample, **records.fields}, id_column=sample.name)


def matching_column(records: Records, known: Sequence[str] | pl.Series) -> str | None:
    """The column that shares most ids with `known`. Measurements that happen to equal some do not count."""
    wanted, shared = pl.Series(known, dtype=pl.String), {}
    for position, (name, field) in enumerate(records.fields.items()):
        is_id = names.names_patients(name)
        distinct = field.distinct >= 0.9 * field.cells.count()
        if is_id or (distinct and (position == 0 or not field.looks_numeric)):
            shared[name] = (overlap(field.cells, wanted), is_id)
    best = max(shared, key=shared.__getitem__, default=None)
    return best if best is not None and shared[best][0] else None


def read_clinical(
    uploads: Uploads, request: CohortRequest, matrix: Table | None, within: MatrixLayout | None
) -> Records:
    assert request.clinical is not None
    records = read_table(uploads, request.clinical, request, matrix, within)
    needs_ids = bool(request.more_clinical) or (matrix is not None and within is None)
    records = _with_ids(records, request.clinical, measured_names(matrix) if needs_ids else None)
    delayed = [endpoint.start is not None for endpoint in request.endpoints if endpoint.time]
    records = _checked_ids(records, request, may_repeat=bool(delayed) and all(delayed))
    for file in request.more_clinical:
        other = _with_ids(read_table(uploads, file, request, matrix, within), file, records.ids)
        records = join(records, _checked_ids(other, request, may_repeat=None))
    for name, codes in request.missing_values.items():
        records = _without_codes(records, records[name], codes)
    return records


def _with_ids(records: Records, file: ClinicalFile, known: Sequence[str] | None) -> Records:
    """`known` are the ids that it must be joined to, if any."""
    if records.id_column is not None:
        return records
    if file.id_column is not None:
        return replace(records, id_column=records[file.id_column or next(iter(records.fields))].name)
    if known is None:
        return records
    if (column := matching_column(records, known)) is None:
        raise InputError(
            f"No column of {records.label} holds the ids of the other files, such as {listed(known[:3])}. "
            'Name its "id_column".'
        )
    return replace(records, id_column=column)


def _checked_ids(records: Records, request: CohortRequest, may_repeat: bool | None) -> Records:
    """With `may_repeat` None they never may: the table is to be joined to another."""
    if records.id_column is None:
        return records
    field = records.fields[records.id_column]
    if (absent := field.cells.is_null().to_numpy()).any():
        lines = listed([field.table.place(line) for line in records.lines[field.table][absent][:1000]])
        text = f'In {records.label}, "{field.name}" gives no id in {lines}.'
        if not request.exclude_invalid or absent.all():
            choices = {"Exclude these rows": {"exclude_invalid": True}, **CORRECT_THE_FILE}
            remedy = 'Fill them in, or exclude them (in the API, "exclude_invalid").'
            raise Doubt("missing_ids", text, remedy, choices)
        records = records.take(~absent).noting(warning(f"{text} Those rows were excluded."))
        field = records.fields[field.name]
    keeps = may_repeat is not None and (may_repeat or request.repeated_ids == "keep")
    if keeps or field.distinct == len(records):
        return records

    repeated = field.cells.is_duplicated()
    ids, lines_of = field.cells.filter(repeated).unique(maintain_order=True), records.lines[field.table]
    places = [
        f"{name} ({field.table.row_word}s {listed(lines_of[(field.cells == name).to_numpy()].tolist())})"
        for name in ids.head(5)
    ]
    text = f'In {records.label}, "{field.name}" repeats {listed([*places, *ids.slice(5)])}.'
    if request.repeated_ids == "first":
        kept, outcome = field.cells.is_first_distinct(), "Only the first row of each was kept."
    elif request.repeated_ids == "exclude" and not repeated.all():
        kept, outcome = ~repeated, "All their rows were excluded."
    else:
        ways = {
            "Exclude these patients": {"repeated_ids": "exclude"},
            "Keep the first row of each": {"repeated_ids": "first"},
        }
        if may_repeat is not None:
            ways["Keep all rows: they are one patient's several observations"] = {"repeated_ids": "keep"}
        remedy = 'Correct the ids, name a "start" column for (start, stop] rows, or set "repeated_ids".'
        raise Doubt("repeated_ids", text, remedy, {**ways, **CORRECT_THE_FILE})
    return records.take(kept.to_numpy()).noting(warning(f"{text} {outcome}"))


def no_match(ids: Sequence[str], label: str, others: Sequence[str], other_label: str) -> InputError:
    return InputError(
        f"0 of {len(set(ids)):,} ids in {label} matched {other_label}: the first has ids such as "
        f"{listed(ids[:3])}, and the second {listed(others[:3])}. Choose the right id column, or correct the "
        "ids; rows are never joined by position."
    )


def join(records: Records, other: Records) -> Records:
    """Adds the other table's columns to each patient of the first."""
    rows = match(records.ids, other.ids)
    if (rows < 0).all():
        raise no_match(records.ids, records.label, other.ids, other.label)
    notes = list(other.notes)
    if absent := list(dict.fromkeys(records.ids[row] for row in np.flatnonzero(rows < 0))):
        count = counted(len(absent), "patient")
        notes.append(warning(f"{other.label} lacks {count}, who have no values from it: {listed(absent)}."))
    if extra := [other.ids[row] for row in np.setdiff1d(np.arange(len(other)), rows)]:
        count = counted(len(extra), "row")
        notes.append(
            warning(f"Left out of {other.label}, as not in {records.label}: {count}, {listed(extra)}.")
        )

    joined, added = other.take(rows), []
    for name, field in joined.fields.items():
        if name not in records.fields:
            added.append(field)
        elif name != other.id_column and _differ(field.cells, records.fields[name].cells):
            added.append(replace(field, name=f"{name} ({other.label.replace(chr(34), '')})"))
            notes.append(warning(f'Two tables differ in "{name}". The second is called "{added[-1].name}".'))
        elif field.cells.count() > records.fields[name].cells.count():
            added.append(field)
    return replace(records, lines={**joined.lines, **records.lines}).with_fields(*added).noting(*notes)


def _differ(cells: pl.Series, others: pl.Series) -> bool:
    """Whether they disagree, or each has a value that the other lacks: one cannot stand for both."""
    either = (cells.is_not_null() | others.is_not_null()).sum()
    return (cells != others).any() or either > max(cells.count(), others.count())


def _without_codes(records: Records, field: Field, codes: Sequence[object]) -> Records:
    keys = set(map(level_key, codes))
    found = [
        text for text in field.counts if {level_key(text), level_key(field.labels.get(text, text))} & keys
    ]
    if not found:
        return records
    cells = field.cells.set(field.cells.is_in(found).fill_null(False), None)
    count = counted(sum(field.counts[text] for text in found), "row")
    note = info(f'In "{field.name}", {listed(found)} counts as missing ({count}).')
    return records.with_fields(replace(field, cells=cells)).noting(note)
