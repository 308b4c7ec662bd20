"""SPSS, Stata, SAS and Parquet files, with their value labels."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import polars as pl

from outlive_workers.errors import InputError
from outlive_workers.readers import limits
from outlive_workers.readers.cells import tidy
from outlive_workers.readers.table import BATCH_CELLS, Row, Table

# The function of pyreadstat that reads each.
READERS = {"SPSS": "read_sav", "Stata": "read_dta", "SAS transport": "read_xport", "SAS": "read_sas7bdat"}


def read_package(label: str, stream: BinaryIO, package: str) -> Table:
    import pyreadstat

    read = getattr(pyreadstat, READERS[package])
    try:
        _, about = read(stream, metadataonly=True, output_format="dict")
        _check_size(label, about.number_rows or 0, about.number_columns)
        stream.seek(0)
        frame, about = read(stream, output_format="polars")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise InputError(f"{label} is a damaged or incomplete {package} file ({error}).") from error
    table = _table(label, package, frame)
    table.descriptions = {name: text for name, text in about.column_names_to_labels.items() if text}
    table.value_labels = {
        name: {str(code).removesuffix(".0"): tidy(text) for code, text in labels.items()}
        for name, labels in about.variable_value_labels.items()
    }
    return table


def read_parquet(label: str, stream: BinaryIO) -> Table:
    try:
        scan = pl.scan_parquet(stream.read())
        _check_size(label, scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
        frame = scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"{label} is a damaged or incomplete Parquet file.") from error
    # pandas writes its row names last.
    index = [name for name in frame.columns if name == "__index_level_0__"]
    frame = frame[[*index, *(name for name in frame.columns if name not in index)]]
    table = _table(label, "Parquet", frame)
    table.header[: len(index)] = [""] * len(index)
    table.value_labels = {
        name: {level: level for level in kind.categories}
        for name, kind in frame.schema.items()
        if isinstance(kind, pl.Enum)
    }
    return table


def _check_size(label: str, rows: int, columns: int) -> None:
    limits.ROWS.check(rows, label)
    limits.COLUMNS.check(columns, label)
    limits.MATRIX_CELLS.check(rows * columns, label)


def _table(label: str, format: str, frame: pl.DataFrame) -> Table:
    for name, kind in frame.schema.items():
        if kind.is_nested() or kind == pl.Binary:
            raise InputError(f'The column "{name}" of {label} holds lists or bytes. Remove it.')
    text = frame.lazy().with_columns(
        pl.selectors.float().cast(pl.String).str.strip_suffix(".0"),
        pl.selectors.duration().dt.total_seconds().truediv(86_400),
    )

    def rows() -> Iterator[Row]:
        step = max(10 * BATCH_CELLS // max(frame.width, 1), 1)
        for start in range(0, frame.height, step):
            part: Any = text.slice(start, step).cast(pl.String).fill_null("").collect()
            yield from enumerate(map(list, part.iter_rows()), start + 1)

    header = [tidy(name) for name in frame.columns]
    return Table(label, format, header, rows, lambda: frame.height, row_word="row")
