"""A result's tables as CSV, unrounded, and its gene lists as text."""

import csv
import io
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from outlive_workers.exports.cells import byte_order_mark, inert
from outlive_workers.result import Heading, Table


def heading(column: Heading) -> str:
    """Its name, which programs rely on, unless that is only a position such as "group_2"."""
    return column.label if re.search(r"_\d+$", column.name) and column.label else column.name


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, list | tuple):
        return inert("; ".join(map(str, value)))
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return inert(value) if isinstance(value, str) else value


def table_csv(table: Table) -> bytes:
    writer = csv.writer(text := io.StringIO())
    writer.writerow(inert(heading(column)) for column in table.columns)
    columns = []
    for column in table.columns:
        cells = map(_cell, column.values)
        # A p-value below the smallest float is stored as 0, which it is not.
        columns.append(
            ("<1e-300" if cell == 0 else cell for cell in cells) if column.format == "p" else cells
        )
    writer.writerows(zip(*columns, strict=True))
    content = text.getvalue()
    return byte_order_mark(content.isascii()) + content.encode()


def gene_lists_text(lists: Mapping[str, Sequence[str]]) -> bytes:
    """One gene a line, as enrichment tools read them. Of several lists, each opens with "#" and its name."""
    blocks = [[f"#{name}"] * (len(lists) > 1) + list(genes) for name, genes in lists.items()]
    return "\n".join("".join(f"{inert(' '.join(line.split()))}\n" for line in b) for b in blocks).encode()
