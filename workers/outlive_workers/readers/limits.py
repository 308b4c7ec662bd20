"""How large a file may be. Each limit is checked before the memory that it guards is taken."""

from dataclasses import dataclass

from outlive_workers.errors import InputError


class TooLarge(InputError):
    """A limit was passed. Unlike an unreadable part of an archive, this is never passed over."""


@dataclass(frozen=True)
class Limit:
    most: int
    what: str
    remedy: str = "Split it, or leave out what is not needed."

    def check(self, found: int, label: str) -> None:
        if found > self.most:
            raise TooLarge(f"{label} is past the limit of {self.most:,} {self.what}. {self.remedy}")


UNPACKED_BYTES = Limit(4_000_000_000, "bytes when unpacked")
# Workbooks, tar archives and the files of statistics packages are held whole while they are read.
HELD_BYTES = Limit(1_000_000_000, "unpacked bytes for this format", "Unpack it, or save it as text.")
SHEET_CELLS = Limit(
    40_000_000,
    "cells in a sheet, empty ones included",
    "Delete any stray cell far from the table, or save it as text.",
)
LINE_LENGTH = Limit(20_000_000, "characters in one line")
PARTS = Limit(200, "sheets or files within one file")
ROWS = Limit(10_000_000, "rows")
COLUMNS = Limit(500_000, "columns")
MATRIX_CELLS = Limit(250_000_000, "cells in a matrix")
CLINICAL_CELLS = Limit(60_000_000, "cells in a clinical table")
CLINICAL_COLUMNS = Limit(
    10_000, "clinical columns", "If most of them are genes, name the file as the expression matrix too."
)
