"""GEO series matrices: the samples' descriptions above, and the matrix below."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from outlive_workers.errors import InputError
from outlive_workers.readers.cells import tidy
from outlive_workers.readers.layout import data_rows
from outlive_workers.readers.table import Row, Table, samples_table
from outlive_workers.readers.text import Text

FORMAT = "GEO series matrix"
# The other lines describe protocols and contacts.
_KEPT = ("geo_accession", "title", "source_name_ch1", "organism_ch1")


def is_series_matrix(text: Text) -> bool:
    return any(line.lstrip('"').startswith(("!Series_", "!Sample_")) for line in text.first_lines)


def read_series_matrix(text: Text) -> list[Table]:
    rows = (row for row in text.rows("\t") if row[1])
    above = list(takewhile(lambda row: row[1][0] != "!series_matrix_table_begin", rows))
    samples = _samples(text.label, [row for row in above if row[1][0].startswith("!Sample_")])
    top, header = next(rows, (0, []))
    if not header:
        raise InputError(f"{text.label} is incomplete: it ends before its matrix begins. Download it again.")
    if next(rows, (0, [""]))[1][0] == "!series_matrix_table_end":
        return [samples]  # sequencing studies keep their counts in another file

    def body() -> Iterator[Row]:
        for row in text.rows("\t"):
            if row[1] and row[1][0] == "!series_matrix_table_end":
                return
            if row[0] > top:
                yield row
        raise InputError(f"{text.label} is incomplete: its matrix has no closing line. Download it again.")

    matrix: Table = Table(
        text.label,
        FORMAT,
        [tidy(name) for name in header],
        lambda: data_rows(matrix, body()),
        text.count_lines,
        sheet="matrix",
        holds="expression",
    )
    samples.sheet = "samples"
    return [samples, matrix]


def _samples(label: str, rows: list[Row]) -> Table:
    named = {cells[0].removeprefix("!Sample_"): cells[1:] for _, cells in rows}
    if "geo_accession" not in named:
        raise InputError(f'{label} has no line "!Sample_geo_accession", which names the samples.')
    count = len(named["geo_accession"])
    columns = {name: list(named[name]) for name in _KEPT if name in named}
    # A sample that lacks a characteristic has its later ones a line higher, so only the keys count.
    seen: Counter[tuple[int, str]] = Counter()
    for line, (name, *cells) in rows:
        if len(cells) != count:
            raise InputError(f"Line {line} of {label} describes {len(cells)} samples, not {count}.")
        if not name.startswith("!Sample_characteristics"):
            continue
        for sample, cell in enumerate(cells):
            for key, value in map(_split, _entries(cell)):
                seen[sample, key] += 1
                key += f" ({seen[sample, key]})" if seen[sample, key] > 1 or key in _KEPT else ""
                if key not in columns:
                    columns[key] = [""] * count
                columns[key][sample] = value
    return samples_table(label, FORMAT, list(columns.items()))


def _entries(cell: str) -> list[str]:
    """Older series put all of a sample's characteristics in one cell, as in "age: 61; stage: II"."""
    for separator in ";,":
        parts = [part for part in re.split(rf"{separator}(?![^(]*\))", cell[:5000]) if part.strip()]
        if len(parts) > 1 and all(re.match(r"\s*[^\W\d].*[:=]", part) for part in parts):
            return parts
    return [cell] if cell.strip() else []


def _split(cell: str) -> tuple[str, str]:
    """The key and the value. A colon within brackets, as in "death (1: yes): 1", belongs to the key."""
    mark = ":" if ":" in cell else "="
    marks = [k for k, character in enumerate(cell[:300]) if character == mark]
    outside = [k for k in marks if cell.count("(", 0, k) <= cell.count(")", 0, k)] or marks
    return (tidy(cell[: outside[0]]), cell[outside[0] + 1 :]) if outside else ("characteristics", cell)
