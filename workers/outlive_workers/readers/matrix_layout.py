"""Which way round a matrix lies, and which of its columns hold values."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby

from outlive_workers.errors import InputError
from outlive_workers.readers import names
from outlive_workers.readers.cells import is_words, mostly_numbers, tidy
from outlive_workers.readers.doubt import Doubt
from outlive_workers.readers.ids import overlap
from outlive_workers.readers.records import find_name
from outlive_workers.readers.request import ExpressionFile
from outlive_workers.readers.table import Table

# Fewer numeric columns beside clinical ones serve as well as ordinary variables.
FEWEST_GENES = 10
# More columns than this are genes, whatever they are called.
_SURELY_GENES = 100
_MOST_SAMPLES_BY_DEFAULT = 3000
_JUDGED_ROWS = 25


@dataclass(frozen=True)
class MatrixLayout:
    table: Table
    genes_in_rows: bool
    # The first names the rows; the others describe them.
    labels: list[int]
    values: list[int]

    @property
    def value_names(self) -> list[str]:
        return [self.table.header[j] for j in self.values]


def _holds_values(cells: tuple[str, ...]) -> bool:
    return mostly_numbers(cells[:_JUDGED_ROWS]) or not any(map(is_words, cells))


def _are_measurements(cells: tuple[str, ...]) -> bool:
    """Numbers that could not be ids."""
    return mostly_numbers(cells) and any("." in cell or "," in cell for cell in cells)


def _name_column(table: Table) -> int:
    """The first that is in use, unless it only counts the rows, or holds values and names come later."""
    columns = table.head_columns
    used = [j for j, cells in enumerate(columns) if table.header[j] or any(cells)] or [0]
    first, *others = used
    if not mostly_numbers(columns[first]) or names.names_genes(table.header[first]):
        return first
    if others and not table.header[first] and not _holds_values(columns[others[0]]):
        return others[0]
    if _are_measurements(columns[first]) or names.names_genes(table.header[used[-1]]):
        return next((j for j in others if not _holds_values(columns[j])), first)
    return first


def row_names(table: Table) -> list[str]:
    """Those of the first rows."""
    return [tidy(cell) for cell in table.head_columns[_name_column(table)]]


def looks_like_matrix(table: Table) -> bool:
    """Numbers under names of samples or genes, beside a few columns of labels at most."""
    if table.holds:
        return table.holds == "expression"
    first = _name_column(table)
    filled = [
        j for j, cells in enumerate(table.head_columns[: 3 * _SURELY_GENES]) if j != first and any(cells)
    ]
    numeric = [table.header[j] for j in filled if mostly_numbers(table.head_columns[j][:_JUDGED_ROWS])]
    if len(numeric) < max(2, 0.6 * len(filled)):
        return False
    if names.names_genes(table.header[first]):
        return True
    identifiers = sum(map(names.is_identifier, numeric))
    return len(numeric) > _SURELY_GENES or identifiers >= max(0.8 * len(numeric), 5)


def lay_out(table: Table, file: ExpressionFile, ids: Sequence[str]) -> MatrixLayout:
    """`ids` are the names that the clinical table has for its samples, if there is one."""
    if file.orientation is not None:
        genes_in_rows = file.orientation == "genes_in_rows"
    else:
        genes_in_rows = table.holds == "expression" or _genes_in_rows(table, ids)
    first, known = _name_column(table), set(ids)
    if genes_in_rows and table.header[first] in known and mostly_numbers(table.head_columns[first]):
        raise InputError(
            f'{table.label} has no column of gene names: its first, "{table.header[first]}", is a sample.'
        )
    labels, values = [first], []
    for j, (name, cells) in enumerate(zip(table.header, table.head_columns, strict=True)):
        if j == first or (j < first and not name):
            continue
        if j < table.label_columns:
            labels.append(j)
        elif name not in known and (names.names_annotation(name) or not _holds_values(cells)):
            if not name and mostly_numbers(cells):
                raise InputError(f"Column {j + 1} of {table.label} holds numbers but has no name.")
            labels += [j] if any(cells) else []
        else:
            values.append(j)
    if not values:
        raise InputError(f"{table.label} has no columns of numbers, so it is not an expression matrix.")
    return MatrixLayout(table, genes_in_rows, labels, values)


def _genes_in_rows(table: Table, ids: Sequence[str]) -> bool:
    down = row_names(table)
    across_share = overlap(table.header, ids) / (len(table.header) - 1)
    down_share = overlap(down, ids) / max(len(down), 1)
    if across_share and down_share:  # both sides are numbered
        down_share = min(down_share, len(set(ids)) / table.most_rows())
    if abs(across_share - down_share) > 0.2 * max(across_share, down_share):
        return across_share > down_share
    corner = table.header[_name_column(table)]
    if names.names_genes(corner):
        return True
    # Xena heads its genes "sample".
    if names.names_patients(corner) and corner.lower() not in ("id", "sample"):
        return False
    if across_share:
        raise Doubt(
            "orientation",
            f"The patients' ids fit both the rows and the columns of {table.label}.",
            'Set "orientation".',
            {
                "Each row is a gene": {"orientation": "genes_in_rows"},
                "Each column is a gene": {"orientation": "genes_in_columns"},
            },
            table,
        )
    return len(table.header) <= _MOST_SAMPLES_BY_DEFAULT and _variety(table.header[1:]) <= _variety(down)


def _variety(labels: Sequence[str]) -> int:
    """Low for the names of samples, which mostly start alike, and high for those of genes."""
    if any(names.names_genes(label) or label.startswith("ENS") for label in labels[:20]):
        return 100
    return len({label[:1] if label[:1].isalpha() else "0" for label in labels[:100]})


def guess_gene_columns(table: Table, used: Collection[str]) -> list[int]:
    """The longest run of numeric columns with the names of genes; empty if there is none."""

    def may_be_gene(j: int) -> bool:
        name = table.header[j]
        return j > 0 and bool(name) and name not in used and _holds_values(table.head_columns[j])

    runs = [list(run) for fits, run in groupby(range(len(table.header)), may_be_gene) if fits]
    run = max(runs, key=len, default=[])
    many = len(run) > _SURELY_GENES

    def is_gene(j: int) -> bool:
        name, cells = table.header[j], table.head_columns[j]
        if len(set(cells)) <= 4 < len(cells) / 3 and not name.isupper():
            return False  # codes
        return names.is_identifier(name) or (many and name.istitle() and not names.is_clinical(name))

    genes = [j for j in run if is_gene(j)]
    if len(genes) < max(FEWEST_GENES, 0.7 * len(run)):
        return []
    return list(range(genes[0], genes[-1] + 1))


def lay_out_within(table: Table, file: ExpressionFile, used: Collection[str]) -> MatrixLayout:
    """The genes among the columns of a clinical table. Those in `used` are ids and endpoints."""
    if file.first_gene is None:
        values = guess_gene_columns(table, used)
    else:
        first = table.header.index(find_name(file.first_gene, table.header, table.label))
        last = find_name(file.last_gene, table.header, table.label) if file.last_gene else table.header[-1]
        stop = len(table.header) - table.header[::-1].index(last)
        values = [j for j in range(first, stop) if table.header[j] and table.header[j] not in used]
    if not values:
        raise InputError(f'No genes were found among the columns of {table.label}. Name the "first_gene".')
    return MatrixLayout(table, False, [], values)
