"""Reads a status column: 0 for censored, 1 for the event, and 2, 3, ... for competing events."""

from dataclasses import dataclass

import polars as pl

from outlive_workers.arrays import Floats
from outlive_workers.errors import InputError
from outlive_workers.readers.cells import UNKNOWN
from outlive_workers.readers.columns import MOST_LEVELS, code_key
from outlive_workers.readers.records import Field, quoted
from outlive_workers.readers.request import EndpointRequest
from outlive_workers.wording import counted, listed


@dataclass
class Code:
    text: str  # its label, or else its first spelling
    spellings: list[str]
    count: int = 0

    @property
    def unknown(self) -> bool:
        return self.text.lower() in UNKNOWN

    def among(self, values: list[str | bool | int | float]) -> bool:
        return not {code_key(self.text), code_key(self.spellings[0])}.isdisjoint(map(code_key, values))


def status_codes(field: Field) -> list[Code]:
    if field.distinct > MOST_LEVELS:
        raise InputError(f'"{field.name}" has {field.distinct:,} different values, so it is not a status.')
    codes: dict[float | str, Code] = {}
    for text, count in field.counts.items():
        code = codes.setdefault(code_key(text), Code(field.labels.get(text, text), []))
        code.spellings.append(text)
        code.count += count
    return [codes[key] for key in sorted(codes, key=lambda key: (isinstance(key, str), key))]


def describe_codes(codes: list[Code]) -> str:
    return listed([f"{quoted(code.text)} ({counted(code.count, 'row')})" for code in codes], 10)


def read_status(field: Field, endpoint: EndpointRequest) -> tuple[Floats, tuple[str, ...]]:
    """Each row's status, and the names of the competing events."""
    codes = status_codes(field)
    lists = (endpoint.censored_values, endpoint.event_values, endpoint.competing_values)
    status: dict[str, float] = {}
    competing: list[str] = []
    unplaced = []
    for code in codes:
        places = [k for k, values in enumerate(lists) if code.among(values)]
        if len(places) > 1:
            raise InputError(f'The code "{code.text}" of "{field.name}" is given two meanings. Keep one.')
        if not places:
            unplaced.append(code)
        if places == [2]:
            competing.append(code.text)
            places = [1 + len(competing)]
        status |= dict.fromkeys(code.spellings, places[0] if places else 0)
    if len(unplaced) > (not endpoint.censored_values) or any(code.unknown for code in unplaced):
        raise InputError(
            f'"{field.name}" has the codes {describe_codes(codes)}. Say what '
            f"{listed([quoted(code.text) for code in unplaced])} means: put each under "
            '"event_values", "censored_values", "competing_values" or "missing_values".'
        )
    empty = 0.0 if "" in endpoint.censored_values else None
    values = field.cells.replace_strict(status, default=empty, return_dtype=pl.Float64)
    return values.to_numpy(writable=True), tuple(competing)
