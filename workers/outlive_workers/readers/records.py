"""A clinical table held as columns of tidy text, which remember where in which file they stood."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property

import numpy as np
import polars as pl

from outlive_workers.arrays import Bools, Ints
from outlive_workers.errors import InputError
from outlive_workers.readers import limits
from outlive_workers.readers.cells import MISSING, NO_NUMBER, is_number, plain_name, shortened, tidy_all
from outlive_workers.readers.dates import Dates, are_dates, parse_dates
from outlive_workers.readers.numbers import Numbers, find_notation, parse_numbers
from outlive_workers.readers.table import Table
from outlive_workers.result import Note, info, warning
from outlive_workers.wording import listed

_SAMPLE = 300


@dataclass(frozen=True)
class Field:
    name: str
    cells: pl.Series  # null is missing
    table: Table
    decimal: str | None = None
    # What each code stands for, in the levels' order.
    labels: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def sample(self) -> list[str]:
        """Cells from all over the column, without those that say that there is no value."""
        filled = self.cells.drop_nulls()
        spread = filled.gather_every(len(filled) // _SAMPLE + 1)
        return [cell for cell in spread.to_list() if cell.lower() not in NO_NUMBER]

    @cached_property
    def looks_like_dates(self) -> bool:
        return are_dates(self.sample)

    @cached_property
    def looks_numeric(self) -> bool:
        return 2 * sum(map(is_number, self.sample)) > len(self.sample) and not self.looks_like_dates

    @cached_property
    def numbers(self) -> Numbers:
        """An infinite value counts as text: no clinical variable has one."""
        notation = find_notation(self.cells, self.table, self.decimal, f'the column "{self.name}"')
        parsed = parse_numbers(self.cells, notation)
        infinite = np.isinf(parsed.values)
        return Numbers(np.where(infinite, np.nan, parsed.values), parsed.text | infinite)

    @cached_property
    def dates(self) -> Dates:
        return parse_dates(self.cells)

    @cached_property
    def distinct(self) -> int:
        return self.cells.drop_nulls().n_unique()

    @cached_property
    def counts(self) -> dict[str, int]:
        """Each distinct text, in order of appearance."""
        filled = self.cells.drop_nulls()
        return dict(zip(filled.unique(maintain_order=True), filled.unique_counts(), strict=True))

    @property
    def description(self) -> str:
        return self.table.descriptions.get(self.name, "")


@dataclass(frozen=True)
class Records:
    label: str
    fields: Mapping[str, Field]
    # For each table that was joined, each row's line in it; -1 if it has none.
    lines: Mapping[Table, Ints]
    id_column: str | None = None
    notes: tuple[Note, ...] = ()

    def __len__(self) -> int:
        return len(next(iter(self.lines.values())))

    @cached_property
    def ids(self) -> list[str]:
        if self.id_column is None:
            return list(map(str, range(1, len(self) + 1)))
        return self.fields[self.id_column].cells.fill_null("").to_list()

    def __getitem__(self, name: str) -> Field:
        return self.fields[find_name(name, list(self.fields), self.label)]

    def take(self, rows: Ints | Bools) -> Records:
        """A position of -1 gives an empty row."""
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        positions = pl.Series(rows).set(pl.Series(rows < 0), None)
        return replace(
            self,
            fields={name: replace(f, cells=f.cells.gather(positions)) for name, f in self.fields.items()},
            lines={table: np.where(rows < 0, -1, lines[rows]) for table, lines in self.lines.items()},
        )

    def noting(self, *notes: Note) -> Records:
        return replace(self, notes=(*self.notes, *notes))

    def with_fields(self, *fields: Field) -> Records:
        return replace(self, fields={**self.fields, **{f.name: f for f in fields}})

    def without(self, names: Sequence[str]) -> Records:
        return replace(self, fields={name: f for name, f in self.fields.items() if name not in names})

    def merged(self, key: str) -> Records:
        """One row for each value of `key`, with the columns that never have two values for it."""
        keys, names = self.fields[key].cells, [name for name in self.fields if name != key]
        frame = pl.DataFrame(
            [keys.alias("key"), *(self.fields[n].cells.alias(str(k)) for k, n in enumerate(names))]
        )
        groups = frame.group_by("key", maintain_order=True)
        distinct = groups.agg(pl.all().drop_nulls().n_unique()).max()
        values = groups.agg(pl.all().drop_nulls().first())
        varying = [name for k, name in enumerate(names) if distinct[str(k)][0] > 1]
        merged = self.take(np.flatnonzero(keys.is_first_distinct()))
        merged = merged.with_fields(
            *(replace(merged.fields[n], cells=values[str(k)]) for k, n in enumerate(names))
        )
        notes = [info(f"The {len(self):,} rows of {self.label} became one row per patient.")]
        if varying:
            notes.append(
                warning(f"Left out, as they change between a patient's rows: {listed(varying, 20)}.")
            )
        return merged.without(varying).noting(*notes)

    def place(self, row: int, table: Table) -> str:
        """ "P017 (line 18)", or the line alone where there are no ids."""
        line = table.place(self.lines[table][row])
        return f"{self.ids[row]} ({line})" if self.id_column and self.ids[row] else line

    def cite(self, rows: Bools, *fields: Field) -> str:
        """The first few of these rows, with their cells."""
        found = np.flatnonzero(rows).tolist()
        cited = [
            f"{self.place(row, fields[0].table)} has "
            + " and ".join(f'"{shortened(f.cells[row] or "")}"' for f in fields)
            for row in found[:5]
        ]
        return "; ".join(cited) + (f"; and {len(found) - 5:,} more" if len(found) > 5 else "")


def find_name(name: str, names: list[str], label: str) -> str:
    """The column of this name, whatever its case and punctuation if only one fits."""
    if name in names:
        return name
    alike = [known for known in names if plain_name(known) == plain_name(name)]
    if len(alike) == 1:
        return alike[0]
    close = alike or get_close_matches(name[:100], names[:2000], n=2)
    hint = f"Did you mean {' or '.join(map(quoted, close))}?" if close else f"It has {listed(names, 12)}."
    raise InputError(f'{label} has no column "{name}". {hint}')


def quoted(text: str) -> str:
    return f'"{text}"'


def read_records(table: Table, columns: Sequence[int], decimal: str | None) -> Records:
    limits.CLINICAL_COLUMNS.check(len(columns), table.label)
    limits.CLINICAL_CELLS.check(table.most_rows() * len(columns), table.label)
    if not columns:
        raise InputError(f"{table.label} has no clinical columns beside its genes.")
    if 3 * sum(is_number(table.header[j]) for j in columns) > len(columns) and table.holds is None:
        raise InputError(
            f"{table.label} needs a row of column names above its patients, but begins with "
            f"{listed(table.header)}."
        )
    parts, lines = [], []
    for batch in table.batches(None if len(columns) == len(table.header) else columns):
        cells = tidy_all(batch.cells)
        parts.append(cells.set(cells.str.to_lowercase().is_in(list(MISSING)), None))
        lines.append(batch.lines)
    if not parts:
        raise InputError(f"{table.label} has a header but no rows.")
    cells = pl.concat(parts, rechunk=True)
    found = [(j, cells.gather_every(len(columns), k)) for k, j in enumerate(columns)]
    named, notes = _named(table, [(j, column) for j, column in found if column.count()])
    if empty := [table.header[j] for j, column in found if table.header[j] and not column.count()]:
        # They stay for now, since an endpoint may name one, such as the dates of death where nobody died.
        named |= {name: cells.clear(len(found[0][1])) for name in empty if name not in named}
    fields = {
        name: Field(name, column, table, decimal, table.value_labels.get(name, {}))
        for name, column in named.items()
    }
    return Records(table.label, fields, {table: np.concatenate(lines)}, None, (*table.notes(), *notes))


def _named(table: Table, found: list[tuple[int, pl.Series]]) -> tuple[dict[str, pl.Series], list[Note]]:
    """Every column gets a name of its own. Different columns of one name all lose it, so none is mistaken."""
    copies = Counter(table.header[j] for j, _ in found)
    first = {table.header[j]: column for j, column in reversed(found)}
    differing = {
        name for j, column in found if copies[name := table.header[j]] > 1 and not column.equals(first[name])
    }
    named, notes = {}, []
    for j, column in found:
        name = table.header[j]
        if not name:
            name = "id" if j == found[0][0] and "id" not in copies else f"column {j + 1}"
            notes.append(info(f'Column {j + 1} of {table.label} has no name, and is called "{name}".'))
        elif name in differing:
            name = f"{name} (column {j + 1})"
        named[name] = column
    if repeated := sorted(differing - {""}):
        notes.append(
            warning(f"{table.label} repeats the column names {listed(repeated)}; their positions were added.")
        )
    return named, notes
