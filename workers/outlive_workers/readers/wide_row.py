"""A matrix's row, kept as one text: making a Python string of every cell would take most of an import."""

import csv
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import overload

import polars as pl

# The csv module is faster on shorter lines.
LEAST_CHARACTERS = 600


class WideRow(Sequence[str]):
    """Its length and its outer cells cost next to nothing. Any other cell splits it."""

    def __init__(self, text: str, separator: str) -> None:
        self._text, self._separator = text, separator
        self._length = text.count(separator) + 1

    @classmethod
    def parse(cls, line: str, separator: str, quote: str | None) -> WideRow | None:
        """None unless splitting at every separator gives the cells that the csv module would."""
        text = line.removesuffix("\n")
        if separator == " " or (" " in text and (text[0] == " " or f"{separator} " in text)):
            return None
        if quote and (last := text.rfind(quote)) >= 0:  # R and GEO quote the names
            end = text.find(separator, last) + 1
            try:
                front = next(csv.reader([text[:end]], delimiter=separator, strict=True))
            except csv.Error:
                return None
            if not end or separator in "".join(front):
                return None
            text = separator.join(front) + text[end:]
        row = cls(text, separator)
        # The csv module is left to refuse an enormous cell.
        return row if len(text) <= csv.field_size_limit() or len(row) * 100 > len(text) else None

    @staticmethod
    def joined(rows: Sequence[WideRow]) -> pl.Series:
        """The cells, row after row."""
        separator = rows[0]._separator
        return pl.Series([separator.join(row._text for row in rows)]).str.split(separator)[0]  # type: ignore[no-any-return]

    @cached_property
    def _cells(self) -> list[str]:
        return self._text.split(self._separator)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[str]:
        yield self[0]
        yield from self._cells[1:]

    @overload
    def __getitem__(self, index: int) -> str: ...

    @overload
    def __getitem__(self, index: slice) -> list[str]: ...

    def __getitem__(self, index: int | slice) -> str | list[str]:
        if index == 0:
            return self._text.partition(self._separator)[0]
        if index == -1:
            return self._text.rpartition(self._separator)[2]
        return self._cells[index]
