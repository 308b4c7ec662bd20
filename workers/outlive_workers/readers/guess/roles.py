"""What each file is for, and by which columns the files join."""

import re
from dataclasses import dataclass, field

from outlive_workers.errors import InputError
from outlive_workers.readers import names
from outlive_workers.readers.cells import mostly_numbers
from outlive_workers.readers.clinical import matching_column, measured_names, read_table
from outlive_workers.readers.doubt import CORRECT_THE_FILE
from outlive_workers.readers.formats.redcap import is_dictionary
from outlive_workers.readers.guess.endpoints import outcome_score
from outlive_workers.readers.guess.interview import Interview
from outlive_workers.readers.ids import overlap
from outlive_workers.readers.matrix_layout import (
    MatrixLayout,
    guess_gene_columns,
    looks_like_matrix,
    row_names,
)
from outlive_workers.readers.records import Field, Records
from outlive_workers.readers.request import ClinicalFile, CohortRequest, ExpressionFile, TableFile
from outlive_workers.readers.table import NotATable, Table
from outlive_workers.readers.uploads import Uploads
from outlive_workers.result import info, warning
from outlive_workers.wording import counted

_MATRIX_WORDS = {"expression", "expr", "exprs", "matrix", "counts", "tpm", "fpkm", "mrna", "rna", "genes"}
_DOCUMENT = re.compile(r"(?i)(^|/)(readme|licen[cs]e|notes|meta_|cases_)[^/]*$|\.(md|html?|json|xml)$")


def readable_tables(
    uploads: Uploads, file_ids: list[str]
) -> tuple[dict[Table, TableFile], dict[str, InputError]]:
    """Every table of the files; and by name, why the other files and sheets gave none."""
    tables, unread = {}, dict[str, InputError]()
    for file_id in dict.fromkeys(file_ids):
        name = uploads.source(file_id).name
        try:
            contents = uploads.contents(file_id)
        except InputError as error:
            unread[name] = error
            continue
        unread |= {f"{name}/{sheet}": fault for sheet, fault in contents.unread.items()}
        for table in contents.tables:
            try:
                if not table.head:
                    raise InputError(f"{table.label} has a header but no rows.")
                tables[table] = TableFile(file_id=file_id, sheet=table.sheet)
            except InputError as error:
                unread[f"{name}/{table.sheet}" if table.sheet else name] = error
    return tables, unread


def pass_over(unread: dict[str, InputError], interview: Interview) -> None:
    """What is no table is simply left out, but a damaged one only if the user says so."""
    for name, error in unread.items():
        if not isinstance(error, NotATable) and not _DOCUMENT.search(name):
            choices = {"Go on without it": True, **CORRECT_THE_FILE}
            if not interview.ask(f"unreadable:{name}", str(error), choices, required=True):
                raise error
        interview.notes.append(warning(f"{error} It is not used."))


def _is_matrix(table: Table, others: list[Table]) -> bool:
    if table.holds:
        return table.holds == "expression"
    if outcome_score(table.header) == 2:
        return False
    sampled = [cell for cells in table.head_columns[1:][-20:] for cell in cells[:20]]
    ids = [
        cell
        for other in others
        for j, cells in enumerate(other.head_columns[:100])
        if j == 0 or names.names_patients(other.header[j])
        for cell in cells
    ]
    if mostly_numbers(sampled) and 2 * overlap(table.header[1:], ids) >= min(len(table.header), 20):
        return True
    genes = set(guess_gene_columns(table, ()))
    described = [
        name for j, name in enumerate(table.header) if j and j not in genes and names.is_clinical(name)
    ]
    if not names.names_genes(table.header[0]) and not all(map(_describes_genes, described)):
        return False
    named = not _MATRIX_WORDS.isdisjoint(names.words(table.sheet or table.label))
    return looks_like_matrix(table) or (named and mostly_numbers(sampled))


def _describes_genes(name: str) -> bool:
    return names.names_genes(name) or names.names_annotation(name)


def _is_platform(table: Table, matrix: Table) -> bool:
    if names.symbol_column(table.header) is None or outcome_score(table.header) == 2:
        return False
    probes = set(row_names(matrix))
    return probes.isdisjoint(table.head_columns[names.symbol_column(table.header) or 0]) and any(
        cells[0].strip() in probes for _, cells in table.rows()
    )


def _own_id(records: Records) -> str | None:
    """The column that names the patients, judged by this table alone."""
    if records.id_column:
        return records.id_column
    fields = list(records.fields.values())

    def may_be_id(field: Field) -> bool:
        repeats = field.distinct > 10  # as (start, stop] rows do
        flag = field.distinct <= 2 and field.looks_numeric  # such as "case"
        return not flag and (repeats or 2 * field.distinct > len(records))

    named = [f for f in fields if names.names_patients(f.name) and may_be_id(f)]
    named.sort(
        key=lambda f: (
            f.cells.count() < 0.9 * len(records),
            names.names_samples(f.name),
            "submitter" not in names.words(f.name),  # the GDC's other id is for machines
        )
    )
    unique = [
        f
        for f in fields[:3]
        if f.distinct >= 0.9 * len(records) and not f.looks_numeric and not f.looks_like_dates
    ]
    return next((f.name for f in (*named, *unique)), None)


@dataclass
class Roles:
    request: CohortRequest
    # The clinical tables in use, not yet joined.
    records: list[Records] = field(default_factory=list)


def guess_roles(uploads: Uploads, files: dict[Table, TableFile], interview: Interview) -> Roles:
    dictionary = next(filter(is_dictionary, files), None)
    tables = [table for table in files if not is_dictionary(table)]
    matrices = [t for t in tables if _is_matrix(t, [other for other in tables if other is not t])]
    matrices.sort(key=_matrix_rank)
    matrix = _choose(interview, "expression", "Which file is the expression matrix?", matrices)
    others = [table for table in tables if table not in matrices]
    platform = next((table for table in others if matrix and _is_platform(table, matrix)), None)
    clinical = sorted((t for t in others if t is not platform), key=lambda t: -outcome_score(t.header))
    mains = [table for table in clinical if outcome_score(table.header) == 2] or clinical[:1]
    mains.sort(key=_lists_events)
    main = _choose(interview, "clinical", "Which table holds the patients and their outcomes?", mains)
    if main is None and matrix is None:
        reasons = " ".join(note.text.removesuffix(" It is not used.") for note in interview.notes)
        raise InputError(reasons or "None of the files holds patients or an expression matrix.")

    expression = within = None
    if matrix:
        expression = ExpressionFile(**dict(files[matrix]), platform=platform and files[platform])
    elif within := _genes_within(clinical, interview):
        matrix, (first, *_, last) = within.table, within.value_names
        expression = ExpressionFile(**dict(files[matrix]), first_gene=first, last_gene=last)
    request = CohortRequest.model_construct(
        expression=expression, dictionary=files[dictionary] if dictionary else None
    )
    if main is None:
        return Roles(request)

    def read(table: Table) -> Records:
        return read_table(uploads, ClinicalFile(**dict(files[table])), request, matrix, within)

    first_records = read(main)
    measured = measured_names(matrix) if within is None else []
    further: dict[Table, Records] = {}
    for table in clinical:
        try:
            further |= {table: read(table)} if table is not main else {}
        except InputError as error:
            pass_over({table.label.replace('"', ""): error}, interview)
    id_column = _main_id(first_records, list(further.values()), measured)
    joined = _joinable(first_records, id_column, further, interview)
    used = [first_records, *(further[table] for table in joined)]
    if expression and measured:
        sample_column = _sample_column(used, id_column, measured)
        expression = expression.model_copy(update={"sample_column": sample_column})
    changes = {
        "clinical": ClinicalFile(**dict(files[main]), id_column=id_column),
        "more_clinical": [ClinicalFile(**dict(files[t]), id_column=column) for t, column in joined.items()],
        "expression": expression,
    }
    return Roles(request.model_copy(update=changes), used)


def _lists_events(table: Table) -> bool:
    """Whether its ids repeat, as in a timeline of visits or treatments."""
    ids = [
        cells
        for name, cells in zip(table.header, table.head_columns, strict=True)
        if names.names_patients(name)
    ]
    return bool(ids) and all(len(set(cells)) < 0.9 * len(cells) for cells in ids)


def _matrix_rank(table: Table) -> tuple[bool, bool]:
    """Among a study's many matrices, expression goes first, and its z-scores last."""
    found = set(names.words(table.sheet or table.label))
    return _MATRIX_WORDS.isdisjoint(found), not found.isdisjoint({"zscores", "zscore", "z"})


def _choose(interview: Interview, topic: str, text: str, tables: list[Table]) -> Table | None:
    choices: dict[str, Table] = {}
    for k, table in enumerate(tables, 1):
        label = table.label.replace('"', "")
        choices[f"{label} ({k})" if label in choices else label] = table
    return interview.choose(topic, text, choices) if choices else None


def _genes_within(tables: list[Table], interview: Interview) -> MatrixLayout | None:
    for table in tables:
        if table.holds is None and (genes := guess_gene_columns(table, ())):
            first, last = table.header[genes[0]], table.header[genes[-1]]
            text = f'Are the {counted(len(genes), "column")} from "{first}" to "{last}" genes?'
            choices = {
                "Yes, use them as the expression matrix": True,
                "No, they are clinical variables": False,
            }
            return MatrixLayout(table, False, [], genes) if interview.choose("genes", text, choices) else None
    return None


def _main_id(records: Records, further: list[Records], measured: list[str]) -> str | None:
    """Its own id column, unless only another one joins the further tables."""
    own = _own_id(records)
    if own and any(matching_column(other, records.fields[own].cells.drop_nulls()) for other in further):
        return own
    for other in further:
        theirs = _own_id(other)
        if theirs and (column := matching_column(records, other.fields[theirs].cells.drop_nulls())):
            return column
    if own is None and measured:
        return matching_column(records, measured) or next(iter(records.fields))
    return own


def _joinable(
    records: Records, id_column: str | None, further: dict[Table, Records], interview: Interview
) -> dict[Table, str]:
    joined = {}
    for table, other in further.items():
        column = id_column and matching_column(other, records.fields[id_column].cells.drop_nulls())
        if not column:
            interview.notes.append(
                warning(f"{table.label} shares no ids with {records.label}. It is not used.")
            )
        elif other.fields[column].distinct < 0.9 * other.fields[column].cells.count():
            interview.notes.append(info(f"{table.label} has several rows per patient. It is not used."))
        else:
            joined[table] = column
    return joined


def _sample_column(tables: list[Records], id_column: str | None, measured: list[str]) -> str | None:
    """The column that names the matrix's samples, if it does so better than the ids."""
    best, most = None, overlap(tables[0].fields[id_column].cells, measured) if id_column else 0
    for records in (records for records in tables if records.id_column is None):
        matching = matching_column(records, measured)
        for name, column in records.fields.items():
            if name == matching or names.names_samples(name):
                shared = overlap(column.cells, measured)
                if shared > most or (shared == most > 0 and best is None and names.names_samples(name)):
                    best, most = name, shared
    return None if best == id_column else best
