"""SignS's three files: covariates with an optional "#name" line, and one line each of times and events."""

from collections.abc import Iterator
from itertools import islice

from outlive_workers.errors import InputError
from outlive_workers.readers.cells import NO_NUMBER, is_number, is_words, tidy
from outlive_workers.readers.layout import data_rows
from outlive_workers.readers.table import Row, Table, samples_table
from outlive_workers.readers.text import Text

_NAME_MARKS = ("#name", "#NAME", "#Name")
# Above the genes' names in an ordinary header, whose samples may be numbered.
_CORNERS = ("gene", "genes", "id", "id_ref", "gene_id", "probe", "symbol", "name", "sample")
_FEWEST_SAMPLES = 5


def _all_numbers(cells: list[str]) -> bool:
    numbers = sum(map(is_number, cells))
    return numbers >= _FEWEST_SAMPLES and all(is_number(c) or c.strip().lower() in NO_NUMBER for c in cells)


def _data(text: Text) -> Iterator[Row]:
    return (row for row in text.rows("\t") if any(row[1]) and not row[1][0].startswith("#"))


def is_outcome_line(text: Text) -> bool:
    """One line of numbers, which further lines do not continue as a table."""
    first, *others = [line.split("\t") for line in text.first_lines] or [[]]
    return _all_numbers(first) and all(len(cells) < len(first) / 2 for cells in others)


def read_outcome_line(text: Text) -> Table:
    cells = [tidy(cell) for cell in next(_data(text))[1]]
    cells = cells if cells[-1] else cells[:-1]
    name = "event" if len({cell for cell in cells if is_number(cell)}) <= 3 else "time"
    table = samples_table(text.label, "SignS", [(name, cells)])
    table.positional = True
    return table


def is_covariates(text: Text) -> bool:
    """It has a line of names, or no header: its first row holds measurements like the others."""
    if text.separator != "\t":
        return False
    corner, *values = next(_data(text), (0, [""]))[1]
    if any(cells[0].strip() in _NAME_MARKS for _, cells in islice(text.rows("\t"), 20) if len(cells) > 1):
        return 2 * sum(map(is_words, values)) < len(values)
    if not corner or corner.lower() in _CORNERS:
        return False
    commented = any(line.startswith("#") and line.count("\t") >= len(values) for line in text.first_lines)
    return not commented and _all_numbers(values) and any("." in cell or "-" in cell for cell in values)


def read_covariates(text: Text) -> Table:
    named = [row for row in text.rows("\t") if len(row[1]) > 1 and row[1][0].strip() in _NAME_MARKS]
    if len(named) > 1:
        raise InputError(f"Lines {named[0][0]} and {named[1][0]} of {text.label} both name the samples.")
    width = len(next(_data(text), (0, []))[1])
    names = [tidy(name) for name in named[0][1][1:]] if named else [f"Sample {k}" for k in range(1, width)]
    while len(names) >= max(width, 1) and not names[-1]:
        names.pop()
    table: Table = Table(
        text.label,
        "SignS",
        ["gene", *names],
        lambda: data_rows(table, _data(text)),
        text.count_lines,
        holds="expression",
        separator="\t",
    )
    return table
