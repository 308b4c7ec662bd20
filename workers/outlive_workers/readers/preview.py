"""What a proposal shows of the files, the columns and the cohort."""

import numpy as np

from outlive_workers.cohort.cohort import Cohort
from outlive_workers.readers.build import Reading
from outlive_workers.readers.cells import shortened
from outlive_workers.readers.proposal import ColumnPreview, Counts, EndpointCounts, FilePreview, Role
from outlive_workers.readers.records import Field
from outlive_workers.readers.request import CohortRequest, TableFile
from outlive_workers.readers.table import Table
from outlive_workers.readers.uploads import Uploads

_ROWS, _COLUMNS = 8, 30
_FEW_VALUES, _EXAMPLES = 30, 5


def preview_files(
    uploads: Uploads, file_ids: list[str], files: dict[Table, TableFile], request: CohortRequest | None
) -> list[FilePreview]:
    previews = [
        FilePreview(
            file_id=file.file_id,
            name=uploads.source(file.file_id).name,
            sheet=table.sheet,
            role=_role(file, request) if request else "unused",
            format=table.format,
            n_columns=len(table.header),
            header=table.header[:_COLUMNS],
            rows=[
                [shortened(cell, 60) or None for cell in cells[:_COLUMNS]] for _, cells in table.head[:_ROWS]
            ],
        )
        for table, file in files.items()
    ]
    shown = {file.file_id for file in files.values()}
    return previews + [
        FilePreview(
            file_id=file_id,
            name=uploads.source(file_id).name,
            sheet=None,
            role="unused",
            format="Not read",
            n_columns=0,
            header=[],
            rows=[],
        )
        for file_id in dict.fromkeys(file_ids)
        if file_id not in shown
    ]


def _role(file: TableFile, request: CohortRequest) -> Role:
    def among(*used: TableFile | None) -> bool:
        return any(u and u.file_id == file.file_id and u.sheet in (None, file.sheet) for u in used)

    if among(request.clinical, *request.more_clinical):
        return "clinical_and_expression" if among(request.expression) else "clinical"
    if among(request.expression):
        return "expression"
    if among(request.expression and request.expression.platform):
        return "platform"
    return "dictionary" if among(request.dictionary) else "unused"


def preview_column(field: Field, cohort: Cohort | None) -> ColumnPreview:
    """Its type is the cohort's, where the files gave one."""
    column = cohort.columns.get(field.name) if cohort else None
    numeric = column.levels is None if column else field.looks_numeric and not field.labels
    counts = None
    if field.distinct > _FEW_VALUES:
        values = field.cells.drop_nulls().head(100).unique(maintain_order=True).head(_EXAMPLES).to_list()
    elif column:
        codes, levels = column.factor()
        values, counts = list(levels), np.bincount(codes[codes >= 0]).tolist()
    else:
        texts = sorted(field.counts)
        values, counts = [field.labels.get(text, text) for text in texts], [field.counts[t] for t in texts]
    return ColumnPreview(
        name=field.name,
        type="date" if field.looks_like_dates else "number" if numeric else "category",
        missing=int(column.missing.sum()) if column else field.cells.null_count(),
        distinct=field.distinct if counts is None else len(values),
        values=values if counts else [shortened(value, 60) for value in values],
        counts=counts,
    )


def count(reading: Reading, cohort: Cohort) -> Counts:
    """`cohort` is the reading's, after the request's steps."""
    return Counts(
        rows=len(cohort),
        patients=len(set(cohort.ids)),
        endpoints=[
            EndpointCounts(
                name=endpoint.name,
                unit=endpoint.unit,
                events=int((endpoint.status == 1).sum()),
                competing=int((endpoint.status > 1).sum()),
                censored=int((endpoint.status == 0).sum()),
                missing=int(np.isnan(endpoint.status).sum()),
            )
            for endpoint in cohort.endpoints
        ],
        genes=len(cohort.expression.genes) if cohort.expression and reading.complete else reading.genes,
        samples=reading.samples,
        matched=reading.matched,
    )
