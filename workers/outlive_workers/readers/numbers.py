"""Numbers as people write them: either decimal mark, separators between thousands, missing codes."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from outlive_workers.arrays import Bools, Floats
from outlive_workers.readers.cells import NO_NUMBER, tidy_all
from outlive_workers.readers.doubt import Doubt
from outlive_workers.readers.table import Table

_OTHER = {".": ",", ",": "."}
_JUDGED_CELLS = 20_000
# So many numbers, all with three digits after the comma and none without it, are no thousands.
_ENOUGH_ALIKE = 30
# At least 100, whichever mark is the decimal one. Not 123.456, which may be anything.
_LARGE = r"^[-+]?[1-9](\d\d([.,]\d\d?)?$|\d{3}|\d{0,2}[.,]\d{3}[.,]\d)"


def _grouped(mark: str) -> str:
    """A number whose decimal mark is `mark`, with separators between its thousands."""
    return rf"^[-+]?[1-9]\d{{0,2}}([{_OTHER[mark]} '’]\d{{3}})+([{mark}]\d*)?$"


def _either_way(mark: str) -> str:
    return rf"^[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$"


def _proofs(cells: pl.Series) -> dict[str, int]:
    """For each decimal mark, how many of the cells are numbers only with it."""
    cell = pl.col("cell")
    clear = ~cell.str.contains(_either_way(".,"))
    counts = {
        mark: (clear & cell.str.contains(rf"^[-+−]?\d*[{mark}]\d+([eE][-+]?\d+)?$|{_grouped(mark)}")).sum()
        for mark in _OTHER
    }
    return cells.to_frame("cell").select(**counts).row(0, named=True)


def _marked(cells: pl.Series) -> pl.Series:
    return cells.filter(cells.str.contains(r"\d[.,]|[.,]\d")).head(_JUDGED_CELLS).str.strip_chars()


@dataclass(frozen=True)
class Notation:
    mark: str = "."
    # Whether the other mark may separate thousands. Among 8.79 and 9.1, "8,791" is a slip and not 8791.
    thousands: bool = False


def find_notation(cells: pl.Series, table: Table, stated: str | None, what: str) -> Notation:
    """By the cells themselves, then by the request, then by the rest of the table and by habit."""
    marked = _marked(cells)
    if marked.is_empty():  # a matrix is judged by its first rows, and later ones may have decimals
        return Notation(stated or ("," if table.separator == ";" else "."))
    large = cells.head(_JUDGED_CELLS).str.contains(_LARGE).any()
    proofs = _proofs(marked)
    if any(proofs.values()):
        return Notation(max(proofs, key=proofs.__getitem__), large)
    doubtful = marked.filter(marked.str.contains(_either_way(".,")))
    if doubtful.is_empty():
        return Notation()
    seen = "," if 2 * doubtful.str.contains(",").sum() > len(doubtful) else "."
    alike = doubtful.filter(doubtful.str.contains(seen, literal=True))
    if seen == "." and table.separator is None:
        return Notation(".", large)
    if stated:
        return Notation(stated, large or len(alike) == len(doubtful))

    elsewhere = _mark_elsewhere(table)
    if large:  # 885 beside 1,490 looks like thousands
        mark = elsewhere or ("." if table.separator == "," else None)
    elif elsewhere is None:
        mark = seen if seen == "." or table.separator == ";" or len(alike) >= _ENOUGH_ALIKE else None
    else:
        mark = seen if seen == elsewhere else None
    if mark is None:
        example: str = alike[0]
        raise Doubt(
            "decimal",
            f'In {what} of {table.label}, "{example}" may be {example.replace(seen, ".")} with decimals or '
            f"the whole number {example.replace(seen, '')}.",
            'Set the decimal mark of this file ("decimal").',
            {"A point marks decimals": {"decimal": "."}, "A comma marks decimals": {"decimal": ","}},
            table,
        )
    return Notation(mark, large)


def _mark_elsewhere(table: Table) -> str | None:
    if table.separator is None:
        return None
    cells = pl.Series([cell for _, row in table.head for cell in row], dtype=pl.String)
    proven = [mark for mark, count in _proofs(_marked(cells)).items() if count]
    return proven[0] if len(proven) == 1 else None


@dataclass(frozen=True)
class Numbers:
    values: Floats  # NaN where missing or `text`; infinities stay
    text: Bools


def parse_numbers(cells: pl.Series, notation: Notation) -> Numbers:
    mark = notation.mark
    parsed = _cast(cells, mark)
    values = parsed.to_numpy(writable=True)
    text = np.zeros(len(cells), bool)
    rest = (parsed.is_null() & cells.is_not_null()).arg_true()
    if len(rest):
        # The few cells that are not plain numbers, each distinct one worked on once.
        odd = cells.gather(rest)
        distinct = odd.unique()
        spelled = tidy_all(distinct).str.normalize("NFKC").str.replace("−", "-", literal=True)
        ungrouped = spelled.str.replace_all(f"[{_OTHER[mark] * notation.thousands} '’]", "")
        numbers = _cast(ungrouped.zip_with(spelled.str.contains(_grouped(mark)), spelled), mark)
        words = numbers.is_null() & ~spelled.str.to_lowercase().is_in(list(NO_NUMBER))
        which = odd.replace_strict(distinct, np.arange(len(distinct))).to_numpy()
        values[rest.to_numpy()] = numbers.to_numpy()[which]
        text[rest.to_numpy()] = words.to_numpy()[which]
    return Numbers(values, text)


def _cast(cells: pl.Series, mark: str) -> pl.Series:
    swapped = cells if mark == "." else cells.str.replace_many([",", "."], [".", ","])
    return swapped.cast(pl.Float64, strict=False)
