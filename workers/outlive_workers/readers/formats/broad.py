"""The Broad Institute's GCT matrices and CLS class labels."""

import re
from collections.abc import Iterator
from itertools import islice

from outlive_workers.errors import InputError
from outlive_workers.readers.cells import tidy
from outlive_workers.readers.layout import data_rows
from outlive_workers.readers.table import Row, Table, samples_table
from outlive_workers.readers.text import Text
from outlive_workers.wording import listed


def is_gct(text: Text) -> bool:
    return bool(text.first_lines) and re.fullmatch(r"#1\.[23]", text.first_lines[0]) is not None


def read_gct(text: Text) -> list[Table]:
    rows = (row for row in text.rows("\t") if any(row[1]))
    top = list(islice(rows, 3))
    sizes = " ".join(top[1][1]).split() if len(top) == 3 else []
    if len(sizes) not in (2, 4) or not all(size.isdecimal() and len(size) < 10 for size in sizes):
        raise InputError(f"Line 2 of {text.label} should give the numbers of genes and samples.")
    n_genes, n_samples, n_labels, n_traits = map(int, [*sizes, "1", "0"][:4])
    header = [tidy(name) for name in top[2][1]]
    names = [name for name in header[1 + n_labels :] if name]
    if len(names) != n_samples:
        raise InputError(f"{text.label} announces {n_samples} samples, but its header names {len(names)}.")
    traits = list(islice(rows, n_traits))
    last_line = [*top, *traits][-1][0]

    def body() -> Iterator[Row]:
        count = 0
        for row in data_rows(matrix, (row for row in text.rows("\t") if row[0] > last_line)):
            count += 1
            yield row
        if count != n_genes:
            raise InputError(f"{text.label} announces {n_genes:,} genes but holds {count:,}. Is it complete?")

    matrix: Table = Table(
        text.label, "GCT", header, body, text.count_lines, holds="expression", separator="\t"
    )
    matrix.label_columns = 1 + n_labels
    if not traits:
        return [matrix]
    columns = [(tidy(cells[0]), cells[1 + n_labels :]) for _, cells in data_rows(matrix, iter(traits))]
    samples = samples_table(text.label, "GCT", [("sample", header[1 + n_labels :]), *columns])
    samples.sheet, matrix.sheet = "samples", "matrix"
    return [samples, matrix]


def is_cls(text: Text) -> bool:
    first, second = [*text.first_lines, "", ""][:2]
    return bool(re.fullmatch(r"\d+\s+\d+\s+1|#numeric", first)) and second.startswith("#")


def read_cls(text: Text, name: str) -> Table:
    first, *lines = [line.strip() for line in text.lines() if line.strip()]
    if first == "#numeric":
        columns = [
            (title.lstrip("# "), row.split()) for title, row in zip(lines[::2], lines[1::2], strict=False)
        ]
        if len(lines) % 2 or len({len(values) for _, values in columns}) != 1:
            raise InputError(f"Each name in {text.label} needs a line with one number per sample.")
        table = samples_table(text.label, "CLS", columns)
    else:
        classes, codes = lines[0].lstrip("#").split(), " ".join(lines[1:]).split()
        n_samples, n_classes, _ = map(int, first.split())
        if len(codes) != n_samples or len(classes) != n_classes:
            raise InputError(
                f"{text.label} announces {n_samples} samples in {n_classes} classes, but holds "
                f"{len(codes)} labels and {len(classes)} class names."
            )
        table = samples_table(text.label, "CLS", [(name, codes)])
        table.value_labels = {name: (named := _class_names(text.label, classes, codes))}
        found = list(dict.fromkeys(codes))
        if found[:1] and found[0] not in classes and found != list(named)[: len(found)]:
            meanings = listed([f'{code} as "{class_name}"' for code, class_name in named.items()])
            table.cautions = [
                f"The labels of {text.label} do not first appear in the order of their numbers. Outlive "
                f"reads {meanings}, whereas GSEA names them in the order in which they appear. Check which "
                "was meant."
            ]
    table.positional = True
    return table


def _class_names(label: str, classes: list[str], codes: list[str]) -> dict[str, str]:
    """Labels are the names themselves, or positions from 0, or else stand for the names as they appear."""
    found = list(dict.fromkeys(codes))
    for keys in (classes, [str(k) for k in range(len(classes))], found):
        if len(keys) == len(classes) and set(found) <= set(keys):
            return dict(zip(keys, classes, strict=True))
    raise InputError(f"{label} names {len(classes)} classes, but has {len(found)} different labels.")
