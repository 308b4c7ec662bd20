"""What every format is turned into: a header, and rows of text that are read when they are needed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import Literal

import numpy as np
import polars as pl

from outlive_workers.arrays import Ints
from outlive_workers.errors import InputError
from outlive_workers.readers import limits
from outlive_workers.readers.wide_row import WideRow
from outlive_workers.result import Note, info, warning
from outlive_workers.wording import counted, listed

# Its place in the file, counted from 1, and its cells.
Row = tuple[int, Sequence[str]]

HEAD_ROWS = 200
HEAD_CELLS = 100_000
# Small enough for the cells' strings to stay in the processor's cache.
BATCH_CELLS = 100_000


class NotATable(InputError):
    """The content is something else, such as prose, rather than a damaged table."""


@dataclass(frozen=True)
class Batch:
    lines: Ints
    cells: pl.Series  # row after row


@dataclass(eq=False)
class Table:
    label: str  # names it in a sentence
    format: str
    header: list[str]  # "" where a column has no name
    rows: Callable[[], Iterator[Row]]  # each as long as the header
    most_rows: Callable[[], int]  # an upper bound, which may cost a pass over the bytes
    sheet: str | None = None
    row_word: str = "line"
    # What it holds, where the format says so.
    holds: Literal["clinical", "expression"] | None = None
    # None where numbers were stored as numbers.
    separator: str | None = None
    # By column: the label of each code, and a description or unit.
    value_labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    descriptions: Mapping[str, str] = field(default_factory=dict)
    # How many leading columns of a matrix describe its genes, where the format says so.
    label_columns: int = 0
    # It has no ids: its rows follow the samples of the matrix.
    positional: bool = False
    # The format forbids repeated genes, and samples that the matrix lacks.
    strict: bool = False
    # Affymetrix calls, laid out like the values.
    calls: Table | None = None
    # Where the format leaves room for another reading.
    cautions: Sequence[str] = ()
    # The rows that are no data, by line. It fills as they are read.
    remarks: dict[int, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        limits.COLUMNS.check(len(self.header), self.label)

    @cached_property
    def head(self) -> list[Row]:
        return first_rows(self.rows())

    @cached_property
    def head_columns(self) -> list[tuple[str, ...]]:
        return list(zip(*(cells for _, cells in self.head), strict=True)) or [()] * len(self.header)

    def batches(self, columns: Sequence[int] | None = None) -> Iterator[Batch]:
        rows, count = self.rows(), 0
        if columns is not None:
            rows = ((line, [cells[j] for j in columns]) for line, cells in rows)
        size = BATCH_CELLS // len(self.header if columns is None else columns) + 1
        while batch := list(islice(rows, size)):
            limits.ROWS.check(count := count + len(batch), self.label)
            yield Batch(np.array([line for line, _ in batch]), _joined([cells for _, cells in batch]))

    def place(self, line: int) -> str:
        return f"{self.row_word} {line}"

    def notes(self) -> list[Note]:
        notes = list(map(warning, self.cautions))
        if shown := [f'{self.place(line)} ("{text}")' for line, text in sorted(self.remarks.items())]:
            left_out = f"{counted(len(shown), self.row_word)}, {listed(shown)}"
            notes.append(info(f"Left out of {self.label} as titles, remarks or totals: {left_out}."))
        return notes


def _joined(rows: list[Sequence[str]]) -> pl.Series:
    wide = [row for row in rows if type(row) is WideRow]
    if len(wide) == len(rows):
        return WideRow.joined(wide)
    return pl.Series(list(chain.from_iterable(rows)), dtype=pl.String)


def first_rows(rows: Iterable[Row]) -> list[Row]:
    head: list[Row] = []
    cells = 0
    for line, row in rows:
        head.append((line, list(row)))
        cells += len(row)
        if len(head) >= HEAD_ROWS or (cells >= HEAD_CELLS and len(head) >= 12):
            break
    return head


def samples_table(label: str, format: str, columns: Sequence[tuple[str, Sequence[str]]]) -> Table:
    """A small clinical table from named columns, for formats that write each sample as a column."""
    rows = list(enumerate(map(list, zip(*(cells for _, cells in columns), strict=True)), 1))
    header = [name for name, _ in columns]
    return Table(label, format, header, lambda: iter(rows), lambda: len(rows), None, "sample", "clinical")
