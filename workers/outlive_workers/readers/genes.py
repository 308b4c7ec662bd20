"""Names the genes of a matrix, and reports what is odd about them."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from outlive_workers.cohort.cohort import Expression
from outlive_workers.cohort.steps.genes import PROBE, symbols_in
from outlive_workers.errors import InputError
from outlive_workers.readers.cells import MISSING, tidy
from outlive_workers.readers.matrix import Matrix
from outlive_workers.readers.names import symbol_column
from outlive_workers.readers.table import Table
from outlive_workers.result import Note, info, warning
from outlive_workers.wording import counted, listed

_MONTH = "(jan|feb|mar|mrz|apr|may|sep|oct|okt|nov|dec|dez)"
# What spreadsheets make of SEPT2 or MARCH1. SEP-15 is such a date; SEP15 is a gene.
_DATE = re.compile(rf"(?i)\d\d?[-. ]+{_MONTH}(-\d+)?|{_MONTH}-\d\d?|\d+([-/])\d\d?\4\d+(T.*)?")


def name_genes(matrix: Matrix, table: Table, platform: Table | None) -> tuple[Expression, list[Note]]:
    expression, notes = matrix.expression, list[Note]()

    def place(j: int) -> str:
        return f"gene {j + 1}" if matrix.lines is None else table.place(matrix.lines[j])

    genes = list(expression.genes)
    if nameless := [j for j, gene in enumerate(genes) if gene.lower() in MISSING]:
        for j in nameless:
            genes[j] = next((texts[j] for texts in expression.annotations.values() if texts[j]), place(j))
        called = listed([f'"{genes[j]}" ({place(j)})' for j in nameless])
        notes.append(warning(f"{counted(len(nameless), 'row')} of the matrix had no name; now {called}."))
        expression = replace(expression, genes=tuple(genes))
    if dates := [f"{gene} ({place(j)})" for j, gene in enumerate(genes) if _DATE.fullmatch(gene)]:
        notes.append(
            warning(
                f"A spreadsheet has turned {counted(len(dates), 'gene name')} into dates: "
                f"{listed(dates, 30)}. They stay as they are, since 1-Mar may be MARCH1 or MARC1. Export the "
                "matrix again to mend them."
            )
        )
    if platform:
        expression = _with_symbols(expression, platform, notes)

    copies = Counter(expression.genes)
    if repeated := [f"{gene} ({count} times)" for gene, count in copies.items() if count > 1]:
        if table.strict and not platform:
            gene = next(gene for gene, count in copies.items() if count > 1)
            places = listed([place(j) for j, name in enumerate(genes) if name == gene])
            raise InputError(f'{table.label} repeats the gene id "{gene}", in {places}. Each must be unique.')
        notes.append(
            warning(
                f"The matrix repeats {counted(len(repeated), 'gene name')}: {listed(repeated, 10)}. "
                "Every row is kept; collapse them to use such a gene by name."
            )
        )
    return expression, notes


def _with_symbols(expression: Expression, platform: Table, notes: list[Note]) -> Expression:
    column = symbol_column(platform.header)
    if column is None:
        raise InputError(f'{platform.label} has no column of gene symbols, such as "Gene Symbol".')
    platform.most_rows()  # settles the encoding
    symbols = {tidy(cells[0]): _symbol(cells[column]) for _, cells in platform.rows()}
    probes = expression.genes
    if symbols.keys().isdisjoint(probes):
        raise InputError(
            f"{platform.label} lists none of the matrix's probes, such as {listed(probes[:3])}. "
            "Is it the right platform?"
        )
    unmapped = [probe for probe in probes if not symbols.get(probe)]
    rest = f" Those with no symbol or with several keep their ids: {listed(unmapped)}." if unmapped else ""
    named = f"{len(probes) - len(unmapped):,} of {counted(len(probes), 'probe')}"
    notes.append(info(f"{named} were named by their gene symbols in {platform.label}.{rest}"))
    genes = tuple(symbols.get(probe) or probe for probe in probes)
    return replace(expression, genes=genes, annotations={**expression.annotations, PROBE: probes})


def _symbol(cell: str) -> str:
    """The one gene in a cell, if it has just one."""
    found = {symbol for symbol in map(tidy, symbols_in(cell)) if symbol.lower() not in MISSING}
    return found.pop() if len(found) == 1 else ""


def report_missing(expression: Expression, measured: int) -> list[Note]:
    """`measured` is the number of rows that have an array."""
    gaps = np.zeros(len(expression.genes), np.int64)
    for row in expression.values:
        gaps += np.isnan(row)
    gaps -= len(expression.values) - measured
    notes = []
    if empty := [expression.genes[j] for j in np.flatnonzero(gaps == measured)]:
        if len(empty) == len(gaps):
            raise InputError("The matrix holds no value for any of the cohort's patients.")
        notes.append(warning(f"No patient has a value for {counted(len(empty), 'gene')}: {listed(empty)}."))
    if partial := [expression.genes[j] for j in np.flatnonzero((gaps > 0) & (gaps < measured))]:
        cells = counted(int(gaps[gaps < measured].sum()), "value")
        notes.append(
            info(f"The matrix lacks {cells}, in {counted(len(partial), 'gene')}: {listed(partial)}.")
        )
    return notes
