"""Genes@Work's .affy and .cdna files: data, and phenotypes in the same layout."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from outlive_workers.errors import InputError
from outlive_workers.readers.cells import tidy
from outlive_workers.readers.table import Row, Table, samples_table
from outlive_workers.readers.text import Text

FORMAT = "Genes@Work"
_CODES = {"1": "1", "0": "0", "-1": ""}  # a sample marked -1 is ignored


@dataclass(frozen=True)
class _Layout:
    text: Text
    affy: bool
    samples: list[str]

    def rows(self, first_line: int, offset: int = 0) -> Iterator[Row]:
        """Id, description and a cell per sample: the value or, with an offset of 1, its call."""
        step = 2 if self.affy else 1
        width = 2 + step * len(self.samples)
        for line, given in self.text.rows("\t", quotes=False):
            if line < first_line or not any(given):
                continue
            if any(given[width:]):
                raise InputError(f"Line {line} of {self.text.label} has more cells than there are samples.")
            cells = [*given, *[""] * (width - len(given))]
            labels = cells[1::-1] if self.affy else cells[:2]
            yield line, labels + cells[2 + offset : width : step]


def read_genes_at_work(text: Text, name: str) -> Table:
    affy = name.lower().endswith(".affy")
    header = next((row for row in text.rows("\t", quotes=False) if any(row[1])), (1, []))
    samples = [tidy(cell) for cell in header[1][2 :: 2 if affy else 1]]
    while samples and not samples[-1]:
        samples.pop()
    if not samples:
        raise InputError(f"The first line of {text.label} should name the samples, from its third column on.")
    layout, below = _Layout(text, affy, samples), header[0] + 1
    if _holds_phenotypes(layout, below, name):
        return _phenotypes(layout, below)
    first_line = below + affy  # the second line of .affy data is never read
    table = Table(
        text.label,
        FORMAT,
        ["gene", "description", *samples],
        lambda: layout.rows(first_line),
        text.count_lines,
        holds="expression",
        strict=True,
    )
    if affy:
        table.calls = replace(table, rows=lambda: layout.rows(first_line, offset=1))
    return table


def _holds_phenotypes(layout: _Layout, first_line: int, name: str) -> bool:
    cells = [cell.strip() for _, row in islice(layout.rows(first_line, layout.affy), 20) for cell in row[2:]]
    if layout.affy:
        return not any(cells)  # no calls
    return "pheno" in name.lower() or sum(cell in _CODES for cell in cells) > 0.7 * len(cells)


def _phenotypes(layout: _Layout, first_line: int) -> Table:
    columns = [("sample", layout.samples)]
    for line, (name, _, *cells) in layout.rows(first_line):
        codes = [cell.strip() for cell in cells]
        for sample, code in zip(layout.samples, codes, strict=True):
            if code not in _CODES:
                raise InputError(
                    f'Line {line} of {layout.text.label} gives {sample} the code "{code}". '
                    "A phenotype is 1 (target), 0 (control) or -1 (ignored)."
                )
        if tidy(name) in dict(columns):
            raise InputError(f'Line {line} of {layout.text.label} repeats the phenotype "{name}".')
        columns.append((tidy(name), [_CODES[code] for code in codes]))
    table = samples_table(layout.text.label, FORMAT, columns)
    table.strict = True
    return table
