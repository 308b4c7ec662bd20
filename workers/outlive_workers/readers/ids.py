"""Matches the ids of two tables. Ids are text, and position never counts."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from outlive_workers.arrays import Ints

# The patient, then optionally the kind of sample and its vial. R writes dots for the dashes.
_BARCODE = re.compile(r"(?i)(TCGA)[-._](\w\w)[-._]([a-z\d]{4})(?:[-._](\d\d)([a-z]?))?(?:[-._].*)?")
_FIRST_NORMAL_KIND = 10
# Tools head each sample with the path of its raw file.
_RAW_FILE = r"^(?:.*[/\\])?(.+?)(?:[._]?aligned[\w.]*|[._]sorted)?\.(?:cel|bam|sam|fastq|counts?)(?:\.gz)?$"


@dataclass(frozen=True)
class Barcode:
    patient: str
    kind: int | None
    vial: str

    @classmethod
    def parse(cls, text: str | None) -> Barcode | None:
        if not (found := _BARCODE.fullmatch(text or "")):
            return None
        kind = None if found[4] is None else int(found[4])
        return cls("-".join(found.group(1, 2, 3)).upper(), kind, (found[5] or "").upper())

    @property
    def normal(self) -> bool:
        return self.kind is not None and self.kind >= _FIRST_NORMAL_KIND


def loose(ids: Sequence[str] | pl.Series) -> pl.Series:
    """What survives R's and spreadsheets' renaming: not case, punctuation, a leading X or a final ".0"."""
    lower = pl.Series(ids, dtype=pl.String).str.to_lowercase().str.replace(r"^(\d+)\.0$", "$1")
    lower = lower.str.replace(_RAW_FILE, "$1")
    return lower.str.replace(r"^x(\d)", "$1").str.replace_all(r"[\W_]", ".")


def overlap(ids: Sequence[str] | pl.Series, names: Sequence[str] | pl.Series) -> int:
    """Roughly how many different ids are among the names, for telling which columns belong together."""
    left, right = (loose(side).str.replace(r"^(tcga\.\w\w\.\w{4})\..*", "$1") for side in (ids, names))
    return int(left.unique().drop_nulls().is_in(right.filter(right != "").implode()).sum())


def match(ids: Sequence[str], names: Sequence[str]) -> Ints:
    """For each id, its position among `names`, which are distinct; -1 if it has none."""
    position = {name: k for k, name in enumerate(names) if name}
    open_ids = [name for name in dict.fromkeys(ids) if name not in position]
    if open_ids:
        taken = set(ids)
        free = {name: k for name, k in position.items() if name not in taken}
        position |= _by_spelling(open_ids, free)
        used = {position[name] for name in open_ids if name in position}
        free = {name: k for name, k in free.items() if k not in used}
        position |= _by_barcode([name for name in open_ids if name not in position], free)
    return np.fromiter((position.get(name, -1) for name in ids), np.int64, len(ids))


def _by_spelling(ids: list[str], free: dict[str, int]) -> dict[str, int]:
    """Only where the looser spelling is unique on both sides."""
    id_keys, free_keys = loose(ids).to_list(), loose(list(free)).to_list()
    among_ids, among_free = Counter(id_keys), Counter(free_keys)
    position = dict(zip(free_keys, free.values(), strict=True))
    return {
        name: position[key]
        for name, key in zip(ids, id_keys, strict=True)
        if among_ids[key] == 1 and among_free[key] == 1
    }


def _by_barcode(ids: list[str], free: dict[str, int]) -> dict[str, int]:
    """A patient takes the first tumour sample, and a sample takes one of its own kind."""
    samples: dict[str, list[tuple[Barcode, str]]] = {}
    for name in free:
        if code := Barcode.parse(name):
            samples.setdefault(code.patient, []).append((code, name))
    found = {}
    for name in ids if samples else ():
        if own := Barcode.parse(name):
            fitting = [
                (code.kind or 0, code.vial != own.vial, code.vial, other)
                for code, other in samples.get(own.patient, ())
                if code.kind is None or (not code.normal if own.kind is None else code.kind == own.kind)
            ]
            if fitting:
                found[name] = free[min(fitting)[-1]]
    return found
