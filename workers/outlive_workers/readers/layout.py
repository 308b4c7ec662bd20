"""Finds the table among rows that people wrote: titles, comments, units, footnotes and totals around it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

from outlive_workers.errors import InputError
from outlive_workers.readers.cells import NO_NUMBER, is_number, is_words, mostly_numbers, shortened, tidy
from outlive_workers.readers.names import word_set
from outlive_workers.readers.table import NotATable, Row, Table, first_rows
from outlive_workers.readers.text import COMMENT_MARKS
from outlive_workers.wording import listed

_TOTALS = frozenset(
    spelling + end
    for word in ("total", "totals", "grand total", "sum", "mean", "median", "average", "summe", "gesamt")
    for spelling in (word, word.upper(), word.title(), word.capitalize())
    for end in ("", ":")
)
# Only below a total, since MAX is also a gene.
_SPREADS = word_set("sd std stdev se sem min max minimum maximum range iqr n count")
# HTSeq and STAR list the reads that belong to no gene as if they were genes.
_UNASSIGNED_READS = word_set(
    "__no_feature __ambiguous __too_low_aQual __not_aligned __alignment_not_unique "
    "N_unmapped N_multimapping N_noFeature N_ambiguous"
)
_FOOTNOTE = re.compile(r"(?i)(notes?|source|legend|key|abbreviations?|quelle|anmerkung)\s*:|n\s*=\s*\d")
# Enough columns to tell a header from data.
_JUDGED_COLUMNS = 300


def find_table(
    label: str,
    format: str,
    rows: Callable[[], Iterator[Row]],
    most_rows: Callable[[], int],
    *,
    separator: str | None = None,
    row_word: str = "line",
) -> Table:
    remarks: dict[int, str] = {}
    filled = (row for row in rows() if any(map(str.strip, row[1])))
    comment: Row | None = None
    head: list[Row] = []
    for row in filled:
        if not row[1][0].startswith(COMMENT_MARKS):
            head = first_rows(chain([row], filled))
            break
        comment = row
        remarks[row[0]] = _quoted(row[1])
    if not head:
        raise NotATable(f"{label} holds no table.")

    if comment and _is_marked_header(comment[1], head[0][1]):
        del remarks[comment[0]]
        first, *others = comment[1]
        head.insert(0, (comment[0], [first.lstrip("# ") or first, *others]))
        top = 0
    else:
        top = _header_position(head)
    remarks |= {line: _quoted(cells) for line, cells in head[:top]}
    (last_line, names), body = head[top], head[top + 1 :]
    header = _fitted([tidy(name) for name in names], [cells for _, cells in body])
    if len(header) < 2 or 2 * sum(len(cells) == len(header) for _, cells in body) < len(body) - 4:
        raise NotATable(
            f"{label} holds no table: it needs two or more columns, and rows as long as the header "
            f"({row_word} {last_line})."
        )

    descriptions: dict[str, str] = {}
    while len(body) > 3 and _is_subheader(body[0][1], [cells for _, cells in body[3:]], len(header)):
        last_line, cells = body.pop(0)
        remarks[last_line] = _quoted(cells)
        descriptions = dict(zip(header, cells, strict=True)) | descriptions

    table: Table = Table(
        label,
        format,
        header,
        lambda: data_rows(table, (row for row in rows() if row[0] > last_line)),
        most_rows,
        row_word=row_word,
        separator=separator,
        descriptions=descriptions,
        remarks=remarks,
    )
    return table


def _quoted(cells: Sequence[str]) -> str:
    return shortened(" ".join(cells[:20]))


def _is_marked_header(comment: Sequence[str], first: Sequence[str]) -> bool:
    """Whether the last comment is the header, as in "#id time status" with data right below."""
    if len(comment) != len(first) or not comment[0].startswith("#"):
        return False
    named = sum(map(is_words, comment[:_JUDGED_COLUMNS]))
    wordier = named >= min(len(comment), _JUDGED_COLUMNS) > sum(map(is_words, first[:_JUDGED_COLUMNS]))
    return wordier and (all(first[1:]) or any(map(is_number, first)))


def _header_position(head: list[Row]) -> int:
    """The wordiest row, down to the first that fills every column in use."""
    rows = [[cell.strip() for cell in cells[:_JUDGED_COLUMNS]] for _, cells in head]
    lower = rows[len(rows) // 2 :]
    width = Counter(map(len, lower)).most_common(1)[0][0]
    used = sorted({j for cells in lower for j, cell in enumerate(cells[:width]) if cell})
    best, best_words = 0, -1
    for position, cells in enumerate(rows):
        if len(cells) == width - 1:
            cells = ["", *cells]
        names = {cell for cell in cells if cell}
        # A matrix's corner is often empty; a title stands in that very column.
        complete = all(j < len(cells) and cells[j] for j in used[1:])
        if 2 * len(names) <= len(used) - complete:
            continue
        if (words := sum(map(is_words, names))) > best_words:
            best, best_words = position, words
        if complete:
            break
    return best


def _fitted(header: list[str], body: list[Sequence[str]]) -> list[str]:
    """The header at the rows' usual length, where a row name or a trailing separator explains the gap."""
    width = Counter(map(len, body)).most_common(1)[0][0] if body else len(header)
    if width < len(header):
        return header if any(header[width:]) else header[:width]
    if not any(any(cells[len(header) :]) for cells in body if len(cells) == width):
        return header + [""] * (width - len(header))
    return ["", *header] if width == len(header) + 1 else header


def _is_subheader(cells: Sequence[str], below: list[Sequence[str]], width: int) -> bool:
    """Units or a second set of names: words above numbers, and nothing that recurs in its column."""
    below = [row[:_JUDGED_COLUMNS] for row in below if len(row) == width]
    if len(cells) != width or not below or any(map(is_number, cells)):
        return False
    pairs = [pair for pair in zip(cells, zip(*below, strict=True), strict=False) if is_words(pair[0])]
    above_numbers = sum(mostly_numbers(column) for _, column in pairs)
    enough = 1 if above_numbers == len(pairs) or not cells[0] else 2
    return above_numbers >= enough and not any(cell in column for cell, column in pairs)


def data_rows(table: Table, rows: Iterator[Row]) -> Iterator[Row]:
    """The rows that hold data. Remarks are recorded, and a row of the wrong length is refused."""
    width = len(table.header)
    totals: list[Row] = []  # held back: they are totals only if nothing follows them
    totals_are_data = False
    for row in rows:
        line, cells = row
        if not cells:
            continue
        start = cells[0]
        if (start == table.header[0] and list(cells) == table.header) or start in _UNASSIGNED_READS:
            table.remarks[line] = _quoted(cells)
            continue
        if totals or len(cells) != width or not (start and cells[-1]) or start in _TOTALS:
            first = next(filter(None, map(str.strip, cells)), None)
            if first is None:
                continue
            if _is_remark(cells, first, width):
                table.remarks[line] = _quoted(cells)
                continue
            if len(cells) != width:
                raise _ragged(table, chain([row], islice(rows, 1000)))
            if (first in _TOTALS and not totals_are_data) or (totals and first.lower() in _SPREADS):
                totals.append(row)
                continue
        if totals:
            yield from totals
            totals, totals_are_data = [], True
        yield row
    table.remarks.update({line: _quoted(cells) for line, cells in totals})


def _is_remark(cells: Sequence[str], first: str, width: int) -> bool:
    if not cells[0] and all(cell.strip().lower() in NO_NUMBER for cell in cells):
        return True
    if _FOOTNOTE.match(first) or first == "\x1a":  # the latter ends a file of DOS
        return True
    marked = first.startswith((*COMMENT_MARKS, "*", "†"))
    if not marked and " " not in first and not first.endswith(":"):
        return False
    alone = sum(map(bool, cells)) == 1
    return alone or (len(cells) != width and (marked or not any(map(is_number, cells))))


def _ragged(table: Table, rows: Iterator[Row]) -> InputError:
    width = len(table.header)
    faults = [
        f"{table.place(line)} ({shortened(cells[0])}) has {len(cells)}"
        for line, cells in rows
        if len(cells) != width and any(cells) and not _is_remark(cells, cells[0], width)
    ]
    return InputError(
        f"Every row of {table.label} should have {width} cells, but {listed(faults)}. "
        "Look for a lost or stray separator there, or export the file again."
    )
