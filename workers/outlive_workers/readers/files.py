"""Tells a file's format from its content, and gives the tables that it holds."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath

from outlive_workers.errors import InputError
from outlive_workers.readers import limits, unpack
from outlive_workers.readers.formats import broad, genes_at_work, geo, signs, statistical, workbook
from outlive_workers.readers.layout import find_table
from outlive_workers.readers.table import NotATable, Table
from outlive_workers.readers.text import Text
from outlive_workers.readers.unpack import Opener
from outlive_workers.storage import Source

_PACKAGES = {
    rb"\$FL[23]": "SPSS",
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01": "Stata",
    rb"HEADER RECORD\*{7}LIB": "SAS transport",
    rb"\x00{12}\xc2\xea\x81\x60": "SAS",
}
_OTHER_CONTENT = rb"%PDF|\x89PNG|\xff\xd8\xff|BZh\d|\xfd7zXZ|7z\xbc|Rar!|RD[XA]\d|X\n\x00|\x89HDF"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
# A gzipped file in a zip archive is usual; deeper nesting is not.
_DEEPEST = 3


@dataclass
class Contents:
    tables: list[Table] = field(default_factory=list)
    # By sheet or archive member: why it gave no table.
    unread: dict[str, InputError] = field(default_factory=dict)


def read_file(source: Source) -> Contents:
    return _read(f'"{source.name}"', source.name, source.open, 0)


def _read(label: str, name: str, open: Opener, depth: int) -> Contents:
    if depth > _DEEPEST:
        raise NotATable(f"{label} is packed too many times over. Unpack it first.")
    with open() as stream:
        start = stream.read(512)
    if start.startswith(b"\x1f\x8b"):
        return _read(label, re.sub(r"(?i)\.gz$", "", name), unpack.gunzipped(label, open), depth + 1)
    if start.startswith(b"PK\x03\x04"):
        return _read_zip(label, open, depth)
    if start[257:262] == b"ustar":
        return _read_members(label, unpack.tar_members(label, open), depth)
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        return _read_workbook(label, open, merges=True)
    if start.startswith(b"PAR1"):
        return Contents([statistical.read_parquet(label, unpack.seekable(label, open))])
    for signature, package in _PACKAGES.items():
        if re.match(signature, start):
            return Contents([statistical.read_package(label, unpack.seekable(label, open), package)])
    if re.match(_OTHER_CONTENT, start):
        raise NotATable(
            f"{label} is in a format that Outlive does not read. Use text, Excel, SPSS, Stata, SAS or "
            "Parquet, packed with gzip, zip or tar if you like."
        )
    return Contents(_read_text(Text(label, open), name))


def _read_text(text: Text, name: str) -> list[Table]:
    if name.lower().endswith((".affy", ".cdna")):
        return [genes_at_work.read_genes_at_work(text, name)]
    if geo.is_series_matrix(text):
        return geo.read_series_matrix(text)
    if broad.is_gct(text):
        return broad.read_gct(text)
    if broad.is_cls(text):
        return [broad.read_cls(text, PurePosixPath(name).stem)]
    if signs.is_outcome_line(text):
        return [signs.read_outcome_line(text)]
    if signs.is_covariates(text):
        return [signs.read_covariates(text)]
    separator = text.separator
    rows = partial(text.rows, separator)
    return [find_table(text.label, text.describe(separator), rows, text.count_lines, separator=separator)]


def _read_zip(label: str, open: Opener, depth: int) -> Contents:
    stream = open()
    archive = unpack.open_zip(label, stream if stream.seekable() else unpack.seekable(label, open))
    if parts := _WORKBOOK_PARTS.intersection(archive.namelist()):
        limits.HELD_BYTES.check(sum(entry.file_size for entry in archive.infolist()), label)
        workbook.check_extents(label, archive)
        return _read_workbook(label, open, merges="content.xml" not in parts)
    return _read_members(label, unpack.members(label, archive), depth)


def _read_members(label: str, members: Mapping[str, Opener], depth: int) -> Contents:
    readers = {
        name: partial(_read, f'"{name}" in {label}', name, member, depth + 1)
        for name, member in members.items()
    }
    return _gather(label, readers)


def _read_workbook(label: str, open: Opener, *, merges: bool) -> Contents:
    sheets = workbook.sheets(label, unpack.seekable(label, open), merges=merges)
    limits.PARTS.check(len(sheets), label)
    return _gather(label, {name: partial(_alone, read) for name, read in sheets.items()})


def _alone(read: Callable[[], Table]) -> Contents:
    return Contents([read()])


def _gather(label: str, readers: Mapping[str, Callable[[], Contents]]) -> Contents:
    """A part that gives no table, such as a sheet of notes, does not spoil the others."""
    contents = Contents()
    for name, read in readers.items():
        try:
            part = read()
        except limits.TooLarge:
            raise
        except InputError as error:
            contents.unread[name] = error
            continue
        for table in part.tables:
            table.sheet = name if table.sheet is None else f"{name}/{table.sheet}"
        contents.tables += part.tables
        contents.unread |= {f"{name}/{inner}": error for inner, error in part.unread.items()}
        limits.PARTS.check(len(contents.tables) + len(contents.unread), label)
    if not contents.tables:
        raise next(iter(contents.unread.values()), NotATable(f"{label} is empty."))
    return contents
