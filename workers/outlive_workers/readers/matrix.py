"""Reads a matrix in batches, straight into the one array that the cohort keeps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.cohort.cohort import Expression
from outlive_workers.errors import InputError
from outlive_workers.readers import limits
from outlive_workers.readers.cells import MISSING, shortened, tidy_all
from outlive_workers.readers.doubt import CORRECT_THE_FILE, Doubt
from outlive_workers.readers.matrix_layout import MatrixLayout
from outlive_workers.readers.numbers import find_notation, parse_numbers
from outlive_workers.readers.request import ExpressionFile
from outlive_workers.readers.table import Batch
from outlive_workers.result import Note, warning
from outlive_workers.wording import counted, listed

_CITED = 6


@dataclass
class _Faults:
    """Cells of one kind that are no measurements."""

    what: str
    option: str
    count: int = 0
    cited: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Matrix:
    expression: Expression
    # Where each gene stands in the file, if genes are rows.
    lines: Ints | None
    notes: list[Note]


class _Reader:
    def __init__(self, layout: MatrixLayout, file: ExpressionFile) -> None:
        self.layout, self.table, self.file = layout, layout.table, file
        head = [row[j] for _, row in self.table.head for j in layout.values]
        self.notation = find_notation(
            pl.Series(head, dtype=pl.String), self.table, file.decimal, "the matrix"
        )
        self.text = _Faults("text among its numbers", "text_as_missing")
        self.infinite = _Faults("infinite values, as from the logarithm of zero", "infinite_as_missing")

    def cells(self, batch: Batch, rows: Ints, columns: Ints) -> pl.Series:
        return batch.cells.gather((rows[:, None] * len(self.table.header) + columns).ravel())

    def block(self, batch: Batch, rows: Ints, columns: Ints) -> Floats:
        cells = self.cells(batch, rows, columns)
        numbers = parse_numbers(cells, self.notation)
        for faults, found in ((self.text, numbers.text), (self.infinite, np.isinf(numbers.values))):
            positions = np.flatnonzero(found)
            faults.count += len(positions)
            numbers.values[positions] = np.nan
            for position in positions[: _CITED - len(faults.cited)].tolist():
                row, column = rows[position // len(columns)], columns[position % len(columns)]
                name = batch.cells[int(row) * len(self.table.header) + (self.layout.labels or [0])[0]]
                faults.cited.append(
                    f'{name} ({self.table.place(batch.lines[row])}) has "{shortened(cells[position])}" '
                    f"for {self.table.header[column]}"
                )
        return numbers.values.reshape(len(rows), len(columns))

    def notes(self) -> Iterator[Note]:
        yield from self.table.notes()
        for faults in (self.text, self.infinite):
            if not faults.count:
                continue
            more = f"; and {faults.count - len(faults.cited):,} more" if faults.count > _CITED else ""
            text = f"{self.table.label} holds {faults.what}: {'; '.join(faults.cited)}{more}."
            if not getattr(self.file, faults.option):
                remedy = f'Correct the file, or treat them as missing ("{faults.option}").'
                choices = {"Treat them as missing": {faults.option: True}, **CORRECT_THE_FILE}
                raise Doubt(faults.option.split("_")[0] + "_values", text, remedy, choices, self.table)
            yield warning(f"{text} {counted(faults.count, 'cell')} thus became missing.")


def read_genes_in_rows(layout: MatrixLayout, file: ExpressionFile, samples: Ints) -> Matrix:
    """`samples` gives each row of the cohort its position among the matrix's samples, or -1."""
    table, reader = layout.table, _Reader(layout, file)
    capacity = table.most_rows()
    limits.MATRIX_CELLS.check(capacity * max(len(samples), len(layout.values)), table.label)
    matched = np.flatnonzero(samples >= 0)
    columns = np.array(layout.values)[samples[matched]]
    values = np.empty((len(samples), capacity))
    values[samples < 0] = np.nan
    lines, labels, count = [], [], 0
    for batch in table.batches():
        rows = np.arange(len(batch.lines))
        values[matched, count : count + len(rows)] = reader.block(batch, rows, columns).T
        # As lists: a slice of the batch would keep all its text alive.
        labels += tidy_all(reader.cells(batch, rows, np.array(layout.labels))).to_list()
        lines.append(batch.lines)
        count += len(rows)
    if not count:
        raise InputError(f"{table.label} has a header but no rows.")

    present: Bools | None = None
    if table.calls:
        present, filled = np.zeros((len(samples), count), bool), 0
        for batch in table.calls.batches():
            rows = np.arange(len(batch.lines))
            called = (reader.cells(batch, rows, columns).str.strip_chars() == "P").to_numpy()
            present[matched, filled : filled + len(rows)] = called.reshape(len(rows), -1).T
            filled += len(rows)
    genes, *others = (labels[k :: len(layout.labels)] for k in range(len(layout.labels)))
    annotations = {
        table.header[j] or f"column {j + 1}": tuple("" if text.lower() in MISSING else text for text in texts)
        for j, texts in zip(layout.labels[1:], others, strict=True)
    }
    annotations = {name: texts for name, texts in annotations.items() if any(texts)}
    expression = Expression(tuple(genes), _narrowed(values, count), annotations, present)
    return Matrix(expression, np.concatenate(lines), list(reader.notes()))


def _narrowed(values: Floats, width: int) -> Floats:
    """The first columns, moved together within the same memory."""
    flat = values.reshape(-1)
    for row in range(1, len(values)):
        flat[row * width : (row + 1) * width] = values[row, :width]
    return flat[: len(values) * width].reshape(len(values), width)


def read_genes_in_columns(layout: MatrixLayout, file: ExpressionFile, lines: Ints) -> Matrix:
    """`lines` gives each row of the cohort its line in the file, or -1."""
    reader, columns = _Reader(layout, file), np.array(layout.values)
    limits.MATRIX_CELLS.check(len(lines) * len(columns), layout.table.label)
    values = np.full((len(lines), len(columns)), np.nan)
    order = np.argsort(lines)
    ascending = lines[order]
    for batch in layout.table.batches():
        targets = order[slice(*np.searchsorted(ascending, [batch.lines[0], batch.lines[-1] + 1]))]
        if len(targets):
            values[targets] = reader.block(batch, np.searchsorted(batch.lines, lines[targets]), columns)
    notes = list(reader.notes())
    if ignored := [layout.table.header[j] for j in layout.labels[1:]]:
        notes.append(warning(f"Left out of {layout.table.label}, as they are not genes: {listed(ignored)}."))
    return Matrix(Expression(tuple(layout.value_names), values), None, notes)


def sample_rows(layout: MatrixLayout) -> tuple[Sequence[str], Ints]:
    """The names and lines of the samples of a matrix whose genes are columns."""
    limits.MATRIX_CELLS.check(layout.table.most_rows() * len(layout.values), layout.table.label)
    batches = list(layout.table.batches(layout.labels[:1]))
    if not batches:
        raise InputError(f"{layout.table.label} has a header but no rows.")
    names = tidy_all(pl.concat(batch.cells for batch in batches)).to_list()
    return names, np.concatenate([batch.lines for batch in batches])
