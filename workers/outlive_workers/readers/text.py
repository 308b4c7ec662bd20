"""Delimited text: from bytes to rows of cells."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, islice
from typing import BinaryIO

from outlive_workers.errors import InputError
from outlive_workers.readers import limits, wide_row
from outlive_workers.readers.encoding import NAMES, find_encoding
from outlive_workers.readers.table import NotATable, Row

CHUNK = 1 << 20
# The encoding is judged from this much, until the whole file has to be read anyway.
FIRST_CHUNKS = 16
SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars", " ": "spaces"}
COMMENT_MARKS = ("#", "!", "^", "//", "```")


@dataclass(frozen=True)
class Survey:
    encoding: str
    lines: int


class Text:
    def __init__(self, label: str, open: Callable[[], BinaryIO]) -> None:
        self.label, self._open = label, open
        self._encoding = self._survey(FIRST_CHUNKS).encoding

    @cached_property
    def _whole(self) -> Survey:
        survey = self._survey(None)
        self._encoding = survey.encoding
        return survey

    def count_lines(self) -> int:
        """Passes over the whole file, which also settles its encoding and shows that it is complete."""
        return self._whole.lines

    def _survey(self, most_chunks: int | None) -> Survey:
        sample, lines, size = b"", 1, 0
        with self._open() as stream:
            for chunk in islice(iter(lambda: stream.read(CHUNK), b""), most_chunks):
                if sample.isascii():
                    while chunk[-1] > 127 and (rest := stream.read(2)):  # never end within a character
                        chunk += rest
                    sample = (sample or chunk[:200]) if chunk.isascii() else chunk
                lines += chunk.count(b"\n")
                if b"\r" in chunk:
                    lines += chunk.count(b"\r") - chunk.count(b"\r\n")
                limits.UNPACKED_BYTES.check(size := size + len(chunk), self.label)
                limits.ROWS.check(lines - 2, self.label)
        if not size:
            raise InputError(f"{self.label} is empty.")
        if (encoding := find_encoding(sample)) is None:
            raise NotATable(f"{self.label} is not text in an encoding that Outlive knows. Save it as UTF-8.")
        return Survey(encoding, lines)

    def lines(self) -> Iterator[str]:
        with io.TextIOWrapper(self._open(), self._encoding) as stream:
            try:
                while line := stream.readline(limits.LINE_LENGTH.most + 1):
                    if len(line) > CHUNK:
                        limits.LINE_LENGTH.check(len(line), self.label)
                    yield line
            except UnicodeDecodeError as error:
                raise InputError(f"{self.label} mixes text encodings. Save it as UTF-8.") from error

    @cached_property
    def first_lines(self) -> list[str]:
        return [line.strip() for line in islice(filter(str.strip, self.lines()), 5)]

    @cached_property
    def separator(self) -> str:
        from clevercsv import Sniffer

        body = dropwhile(lambda line: line.startswith(COMMENT_MARKS), filter(str.strip, self.lines()))
        # What is quoted separates nothing.
        unquoted = re.sub(r'"[^"]*"', "q", "".join(islice(body, 40)))
        sample = [line[:300].replace('"', "") for line in unquoted.split("\n") if line]
        lines_with = {mark: sum(mark in line for line in sample) for mark in "\t,;|"}
        most = max(lines_with.values())
        # Spaces occur within cells too, so they are offered only where nothing else separates.
        offered = (
            [mark for mark, count in lines_with.items() if 2 * count > most]
            if 3 * most > len(sample)
            else [" "]
        )
        dialect = Sniffer().sniff("\n".join(sample), delimiters=offered) if len(offered) > 1 else None
        return dialect.delimiter if dialect and dialect.delimiter in offered else offered[0]

    def rows(self, separator: str, *, quotes: bool = True) -> Iterator[Row]:
        quote = '"' if quotes else None
        line, wide = 1, list[wide_row.WideRow]()

        def narrow_lines() -> Iterator[str]:
            """The reader sees an empty line in place of a wide row, unless it is within a quoted cell."""
            for text in self.lines():
                is_wide = len(text) >= wide_row.LEAST_CHARACTERS and reader.line_num < line
                if is_wide and (row := wide_row.WideRow.parse(text, separator, quote)):
                    wide.append(row)
                yield "" if wide else text

        reader = csv.reader(narrow_lines(), delimiter=separator, quotechar=quote, skipinitialspace=True)
        try:
            for cells in reader:
                if reader.line_num > line and _swallows_rows(cells, separator):
                    raise csv.Error
                yield line, wide.pop() if wide else cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"Line {line} of {self.label} opens a quotation mark that it does not close, or holds a cell "
                f"of more than {csv.field_size_limit():,} characters."
            ) from error

    def describe(self, separator: str) -> str:
        encoding = "" if self._encoding == "utf-8-sig" else f" in {NAMES[self._encoding]}"
        return f"Text{encoding}, separated by {SEPARATORS[separator]}"


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether a quoted cell holds whole rows of the table, rather than a remark of several lines."""
    later_lines = (line for cell in cells for line in cell.split("\n")[1:])
    enough = max(len(cells) - 1, 1)
    return any(line.count(separator) >= enough and line.count(" ") <= 2 * enough for line in later_lines)
