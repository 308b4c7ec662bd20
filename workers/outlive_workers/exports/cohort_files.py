"""A cohort as clean CSV: one header row, commas, decimal points, and an empty cell for a missing value."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, BinaryIO, Literal

import numpy as np
import polars as pl

from outlive_workers.arrays import Floats
from outlive_workers.cohort.cohort import Cohort
from outlive_workers.exports.cells import byte_order_mark, inert
from outlive_workers.wording import unused_name

_CELLS_AT_ONCE = 2_000_000


def _numbers(values: Floats) -> pl.Series:
    series = pl.Series(values, nan_to_null=True)
    known = values[~np.isnan(values)]
    return series.cast(pl.Int64) if ((known == np.round(known)) & (np.abs(known) < 1e15)).all() else series


def _texts(texts: Iterable[str]) -> pl.Series:
    return pl.Series([inert(text) for text in texts], dtype=pl.String)


def _write(frame: pl.DataFrame, stream: BinaryIO, header: bool) -> None:
    frame.write_csv(block := io.BytesIO(), include_header=header)
    stream.write(block.getvalue())


def clinical_csv(cohort: Cohort) -> bytes:
    """The ids, every column, and each endpoint as Outlive reads it."""
    series = {inert(cohort.id_column or unused_name("id", cohort.columns)): _texts(cohort.ids)}
    for name, column in cohort.columns.items():
        if name == cohort.id_column:
            continue
        values = _numbers(column.values)
        series[unused_name(inert(name), series)] = (
            values if column.levels is None else _texts(column.levels)[values]
        )
    for endpoint in cohort.endpoints:
        unit = f"_{endpoint.unit}" if endpoint.unit else ""
        parts = {f"start{unit}": endpoint.start, f"time{unit}": endpoint.time, "status": endpoint.status}
        for part, numbers in parts.items():
            if numbers is not None:
                series[unused_name(inert(f"{endpoint.name}_{part}"), series)] = _numbers(numbers)
    content = pl.DataFrame(series).write_csv()
    return byte_order_mark(content.isascii()) + content.encode()


@dataclass(frozen=True)
class MatrixFile:
    """Genes x patients. As text it can pass a gigabyte, so this artifact writes it a block at a time."""

    name: str
    cohort: Cohort
    kind: Literal["file"] = "file"

    def card(self) -> dict[str, Any]:
        return {}

    def write(self, stream: BinaryIO, /) -> None:
        cohort, matrix = self.cohort, self.cohort.matrix()
        rows = cohort.array_rows()
        ids = {inert(cohort.ids[row]): None for row in rows.tolist()}
        stream.write(byte_order_mark(all(map(str.isascii, [*ids, *matrix.genes]))))
        size = max(_CELLS_AT_ONCE // max(len(rows), 1), 1)
        for start in range(0, len(matrix.genes), size):
            block = matrix.values[rows, start : start + size]
            frame = pl.DataFrame(block, schema=list(ids), orient="col", nan_to_null=True)
            genes = _texts(matrix.genes[start : start + size]).alias(unused_name("gene", ids))
            _write(frame.insert_column(0, genes), stream, header=start == 0)
