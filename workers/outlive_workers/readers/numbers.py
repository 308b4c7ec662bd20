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


class Decimals:
    """Decides the decimal mark of a table's columns: by their own cells, then by the rest of the table."""

    def __init__(self, table: Table, stated: str | None) -> None:
        self._table, self._stated = table, stated

    def mark(self, cells: pl.Series, what: str) -> str:
        marked = _marked(cells)
        if marked.is_empty():
            return "."
        proofs = _proofs(marked)
        if any(proofs.values()):
            return max(proofs, key=proofs.__getitem__)
        doubtful = marked.filter(marked.str.contains(_either_way(".,")))
        if doubtful.is_empty():
            return "."
        example: str = doubtful[0]
        seen = example[-4]
        if seen == "." and self._table.separator is None:
            return "."
        mark = self._stated or self._of_table() or self._by_habit(cells, len(doubtful), seen)
        if mark is None:
            raise Doubt(
                "decimal",
                f'In {what} of {self._table.label}, "{example}" may be {example.replace(seen, ".")} with '
                f"decimals or the whole number {example.replace(seen, '')}.",
                'Set the decimal mark of this file ("decimal").',
                {"A point marks decimals": {"decimal": "."}, "A comma marks decimals": {"decimal": ","}},
                self._table,
            )
        return mark

    def _of_table(self) -> str | None:
        if self._table.separator is None:
            return None
        cells = pl.Series([cell for _, row in self._table.head for cell in row], dtype=pl.String)
        proven = [mark for mark, count in _proofs(_marked(cells)).items() if count]
        return proven[0] if len(proven) == 1 else None

    def _by_habit(self, cells: pl.Series, count: int, seen: str) -> str | None:
        separator = self._table.separator
        if cells.str.contains(r"^[-+]?[1-9]\d\d$").any():  # 885 beside 1,490 looks like thousands
            return "." if separator == "," else None
        return seen if seen == "." or separator == ";" or count >= _ENOUGH_ALIKE else None


@dataclass(frozen=True)
class Numbers:
    values: Floats  # NaN where missing or `text`; infinities stay
    text: Bools


def parse_numbers(cells: pl.Series, mark: str) -> Numbers:
    parsed = _cast(cells, mark)
    values = parsed.to_numpy(writable=True)
    text = np.zeros(len(cells), bool)
    rest = (parsed.is_null() & cells.is_not_null()).arg_true()
    if len(rest):
        # The few cells that are not plain numbers, each distinct one worked on once.
        odd = cells.gather(rest)
        distinct = odd.unique()
        spelled = tidy_all(distinct).str.normalize("NFKC").str.replace("−", "-", literal=True)
        ungrouped = spelled.str.replace_all(f"[{_OTHER[mark]} '’]", "")
        numbers = _cast(ungrouped.zip_with(spelled.str.contains(_grouped(mark)), spelled), mark)
        words = numbers.is_null() & ~spelled.str.to_lowercase().is_in(list(NO_NUMBER))
        which = odd.replace_strict(distinct, np.arange(len(distinct))).to_numpy()
        values[rest.to_numpy()] = numbers.to_numpy()[which]
        text[rest.to_numpy()] = words.to_numpy()[which]
    return Numbers(values, text)


def _cast(cells: pl.Series, mark: str) -> pl.Series:
    swapped = cells if mark == "." else cells.str.replace_many([",", "."], [".", ","])
    return swapped.cast(pl.Float64, strict=False)
