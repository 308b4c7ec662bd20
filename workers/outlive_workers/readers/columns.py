"""Turns each clinical field into numbers or categories."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from outlive_workers.arrays import Floats
from outlive_workers.cohort.column import Column, level_key
from outlive_workers.errors import InputError
from outlive_workers.readers.cells import is_number
from outlive_workers.readers.records import Field, Records, quoted
from outlive_workers.readers.request import CohortRequest
from outlive_workers.result import Note, info, warning
from outlive_workers.wording import counted, listed

# A column with more distinct values is no factor: it is not searched for spellings of one level.
MOST_LEVELS = 1000
# With more distinct numbers than this, a few words do not make categories of a column.
_FEW_CODES = 10
# AA, Aa and aa are three genotypes.
_GENOTYPE = re.compile(r"(?i)(([a-z])\2)+")


def make_columns(records: Records, request: CohortRequest) -> tuple[dict[str, Column], list[Note]]:
    factors = {records[name].name: levels for name, levels in request.factors.items()}
    numeric = {records[name].name for name in request.numbers}
    columns: dict[str, Column] = {}
    notes: list[Note] = []
    for name, field in records.fields.items():
        if not field.cells.count():
            continue
        if name == records.id_column:
            columns[name] = _sorted_texts(field)
        elif name in factors:
            columns[name] = _categories(field, factors[name], notes)
        elif name in numeric or (
            field.looks_numeric and not _is_coded(field) and not field.numbers.text.any()
        ):
            columns[name] = _numbers(records, field, notes)
        else:
            columns[name] = _categories(field, [], notes)
            if has_stray_text(field):
                notes.append(
                    warning(
                        f"{describe_stray_text(records, field)} It is therefore categorical. To use it as a "
                        'number, correct those cells or list it under "numbers".'
                    )
                )
    if empty := [name for name in records.fields if name not in columns]:
        notes.append(info(f"Left out, as they hold no value: {listed(list(map(quoted, empty)), 20)}."))
    return columns, notes


def _is_coded(field: Field) -> bool:
    """Whether its value labels describe categories, rather than a few special values of a measurement."""
    return bool(field.labels) and sum(text not in field.labels for text in field.counts) <= _FEW_CODES


def has_stray_text(field: Field) -> bool:
    if not field.looks_numeric or not field.numbers.text.any():
        return False
    return len(np.unique(field.numbers.values)) > _FEW_CODES and bool(field.numbers.text.mean() < 0.3)


def describe_stray_text(records: Records, field: Field) -> str:
    return f'"{field.name}" holds text among its numbers: {records.cite(field.numbers.text, field)}.'


def _numbers(records: Records, field: Field, notes: list[Note]) -> Column:
    values, text = field.numbers.values, field.numbers.text
    if np.isnan(values).all():
        raise InputError(f'"{field.name}" should hold numbers, but {records.cite(text, field)}.')
    if text.any():
        notes.append(warning(f"{describe_stray_text(records, field)} These count as missing."))
    words = field.cells.filter(np.isnan(values) & ~text).drop_nulls()
    if len(words):
        spelled = listed([quoted(word) for word in words.unique(maintain_order=True)])
        notes.append(info(f'In "{field.name}", {spelled} counts as missing ({counted(len(words), "row")}).'))
    if special := [f"{code} ({label})" for code, label in field.labels.items() if code in field.counts]:
        notes.append(
            warning(
                f'"{field.name}" is read as numbers, including {listed(special)}. If those are no '
                'measurements, list them under "missing_values".'
            )
        )
    if codes := _likely_missing_codes(values):
        notes.append(
            warning(
                f'"{field.name}" holds {listed(codes)}, far from its other values. If that stands for a '
                'missing value, list it under "missing_values".'
            )
        )
    spellings: dict[float, str] = {}
    if field.cells.head(2 * MOST_LEVELS).n_unique() <= MOST_LEVELS and field.distinct <= MOST_LEVELS:
        first = np.flatnonzero(field.cells.is_first_distinct().to_numpy() & ~np.isnan(values))[::-1]
        pairs = dict(zip(values[first].tolist(), field.cells.gather(first), strict=True))
        spellings = {value: text for value, text in pairs.items() if text != f"{value:.15g}"}
    return Column(field.name, values, spellings=spellings)


def _likely_missing_codes(values: Floats) -> list[str]:
    """Such as an age of 999: rows of nines that lie further from the rest than the rest's whole range."""
    nines = np.isin(np.abs(values), (9, 99, 999, 9999, 99999)) & (values != 9)
    if not nines.any() or np.isnan(values[~nines]).all():
        return []
    low, high = np.nanmin(values[~nines]), np.nanmax(values[~nines])
    below = 0 if low >= 0 else 2 * low - high
    return [f"{code:g}" for code in np.unique(values[nines]) if not below <= code <= 2 * high - low]


def _sorted_texts(field: Field) -> Column:
    codes = field.cells.rank("dense").cast(pl.Float64).to_numpy() - 1
    levels = np.empty(field.distinct, dtype=object)
    known = ~np.isnan(codes)
    levels[codes[known].astype(np.int64)] = field.cells.drop_nulls().to_list()
    return Column(field.name, codes, tuple(levels))


def _spelling_key(code: object) -> float | str:
    """As `level_key`, and also across decimal marks, full-width letters and a final full stop."""
    text = unicodedata.normalize("NFKC", str(code)).strip()
    return level_key(re.sub(r"^(-?\d+),(\d+)$", r"\1.\2", text).removesuffix(".") or text)


def code_key(code: object) -> float | str:
    """What a request's code must share with a cell. TRUE is 1, and FALSE is 0."""
    key = _spelling_key(code)
    return {"true": 1.0, "false": 0.0}.get(key, key) if isinstance(key, str) else key


def _sort_key(text: str) -> tuple[bool, float, str]:
    key = code_key(text)
    return (False, key, "") if isinstance(key, float) else (True, 0, key)


def _categories(field: Field, order: Sequence[object], notes: list[Note]) -> Column:
    if not order and not field.labels and field.distinct > MOST_LEVELS:
        return _sorted_texts(field)
    counts = dict(field.counts)
    # Beside "+", or beside a single other level, a dash says no.
    if "-" in counts and len(counts) > 2 and not any("+" in text for text in counts) and "-" not in order:
        notes.append(info(f'In "{field.name}", "-" counts as missing ({counted(counts.pop("-"), "row")}).'))
    # Spellings of one level, the most frequent first.
    groups: dict[object, list[str]] = {}
    genotypes = all(_GENOTYPE.fullmatch(text) for text in counts) and any(map(str.istitle, counts))
    listed_apart = Counter(map(_spelling_key, set(counts).intersection(order)))
    for text in sorted(counts, key=counts.__getitem__, reverse=True):
        shown = field.labels.get(text, text)
        # Among words, 1.1 and 1.10 are different codes; and 007 is never the number 7.
        verbatim = genotypes or re.match(r"0\d", shown) or (is_number(shown) and not field.looks_numeric)
        key = _spelling_key(shown)
        groups.setdefault(shown if verbatim or listed_apart[key] > 1 else key, []).append(text)
    if merged := [group for group in groups.values() if len(group) > 1]:
        spellings = listed([" = ".join(map(quoted, group)) for group in merged])
        notes.append(info(f'In "{field.name}", these are one level each: {spellings}.'))

    place = {code: k for k, code in enumerate(field.labels)}
    levels = sorted(groups.values(), key=lambda g: (place.get(g[0], len(place)), _sort_key(g[0]), g[0]))
    if order:
        levels = _ordered(field, levels, order, notes)
    codes = {text: float(k) for k, group in enumerate(levels) for text in group}
    values = field.cells.replace_strict(codes, default=None, return_dtype=pl.Float64).to_numpy()
    return Column(field.name, values, tuple(field.labels.get(group[0], group[0]) for group in levels))


def _ordered(
    field: Field, levels: list[list[str]], order: Sequence[object], notes: list[Note]
) -> list[list[str]]:
    shown = [field.labels.get(group[0], group[0]) for group in levels]
    by_value = {code_key(group[0]): k for k, group in enumerate(levels)}
    by_value |= {code_key(text): k for k, text in enumerate(shown)}
    exact = {text: k for k, text in enumerate(shown)}
    found = [exact.get(str(level), by_value.get(code_key(level))) for level in order]
    first = dict.fromkeys(k for k in found if k is not None)
    absent = [quoted(str(level)) for level, k in zip(order, found, strict=True) if k is None]
    rest = [k for k in range(len(levels)) if k not in first]
    unlisted = listed([quoted(shown[k]) for k in rest], 10)
    if absent and rest:
        raise InputError(f'"{field.name}" has no level {listed(absent)}, but it has {unlisted}.')
    if absent:
        notes.append(warning(f'No patient has the level {listed(absent)} of "{field.name}".'))
    if rest:
        notes.append(warning(f'The order given for "{field.name}" lacks {unlisted}, which come last.'))
    return [levels[k] for k in (*first, *rest)]
