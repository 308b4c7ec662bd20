"""Excel and OpenDocument workbooks."""

import datetime
import re
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, BinaryIO

from outlive_workers.errors import InputError
from outlive_workers.readers import limits, unpack
from outlive_workers.readers.layout import find_table
from outlive_workers.readers.table import Row, Table

# The column and row of a cell with a value, a text or a formula, rather than only a format.
_FILLED_CELL = re.compile(
    rb'<(?:\w+:)?c\b[^>]*? r="([A-Z]{1,3})(\d{1,9})"[^>]*>\s*<(?:\w+:)?(?:v\b[^>/]*>[^<]|is|f)'
)


def check_extents(label: str, archive: zipfile.ZipFile) -> None:
    """The library takes memory for every cell up to the furthest one, before it tells a sheet's size."""
    for entry in archive.infolist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", entry.filename):
            continue
        width = height = 0
        with unpack.member(label, archive, entry) as stream:
            text = b""
            while chunk := stream.read(1 << 20):
                text = text[-200:] + chunk
                if cells := _FILLED_CELL.findall(text):
                    columns, rows = map(set, zip(*cells, strict=True))
                    width, height = max(width, *map(_column_number, columns)), max(height, *map(int, rows))
                    limits.SHEET_CELLS.check(width * height, label)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(letters)))


def sheets(label: str, stream: BinaryIO, *, merges: bool) -> dict[str, Callable[[], Table]]:
    """A reader for each sheet, by name. OpenDocument files do not give their `merges`."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(stream)
    except CalamineError as error:
        raise InputError(f"{label} is damaged, or protected by a password ({error}).") from error

    def read(name: str) -> Table:
        sheet_label = f'{label} (sheet "{name}")'
        try:
            sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
        except CalamineError as error:
            raise InputError(f"{sheet_label} cannot be read ({error}).") from error
        limits.SHEET_CELLS.check(sheet.height * sheet.width, sheet_label)
        rows = partial(_rows, sheet, sheet.merged_cell_ranges if merges else [])
        return find_table(sheet_label, "Workbook", rows, lambda: sheet.height, row_word="row")

    return {name: partial(read, name) for name in book.sheet_names}


def _rows(sheet: Any, merged: list[tuple[tuple[int, int], tuple[int, int]]]) -> Iterator[Row]:
    if sheet.start is None:
        return
    # A cell merged downwards holds for each of its rows.
    repeats: dict[int, list[int]] = {}
    for (top, left), (bottom, _) in merged:
        for row in range(top + 1, min(bottom, sheet.end[0]) + 1):
            repeats.setdefault(row, []).append(left - sheet.start[1])
    above: list[str] = []
    for row, values in enumerate(sheet.iter_rows(preserve_errors=True)):
        cells = [_text(value) for value in values]
        for j in repeats.get(row, ()):
            if 0 <= j < len(cells):
                cells[j] = above[j]
        yield row + 1, cells
        above = cells


def _text(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(getattr(value, "value", value)).strip()  # an error such as #DIV/0! has a value
