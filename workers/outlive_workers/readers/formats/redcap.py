"""REDCap exports: rows of repeated forms and events, and the dictionary that explains their codes."""

import re
from dataclasses import replace

from outlive_workers.errors import InputError
from outlive_workers.readers.cells import plain_name, tidy
from outlive_workers.readers.records import Records
from outlive_workers.readers.table import Table
from outlive_workers.result import info
from outlive_workers.wording import counted

_FIXED_CHOICES = {"yesno": "0, No | 1, Yes", "truefalse": "0, False | 1, True"}


def _dictionary_columns(table: Table) -> list[int] | None:
    """Those of the name, type and choices, as the web page or the API heads them."""
    plain = [plain_name(name) for name in table.header]
    found = [
        next((j for j, name in enumerate(plain) if re.fullmatch(pattern, name)), -1)
        for pattern in ("(variable)?fieldname", "fieldtype", ".*choices.*calculations.*")
    ]
    return None if -1 in found else found


def is_dictionary(table: Table) -> bool:
    return _dictionary_columns(table) is not None


def labelled(records: Records, dictionary: Table) -> Records:
    columns = _dictionary_columns(dictionary)
    if columns is None:
        raise InputError(f"{dictionary.label} is not a REDCap data dictionary: it has no column of choices.")
    fields = []
    for _, cells in dictionary.rows():
        name, kind, choices = (tidy(cells[j]) for j in columns)
        if name in records.fields and kind in ("radio", "dropdown", *_FIXED_CHOICES):
            pairs = [choice.partition(",") for choice in _FIXED_CHOICES.get(kind, choices).split("|")]
            labels = {code.strip(): label.strip() for code, _, label in pairs if label.strip()}
            fields.append(replace(records.fields[name], labels=labels))
    return records.with_fields(*fields)


def one_row_per_record(records: Records) -> Records:
    names = {plain_name(name).removeprefix("redcap"): name for name in records.fields}
    if "repeatinstance" in names:
        repeats = records.fields[names["repeatinstance"]].cells.is_not_null().to_numpy()
        if not repeats.all():
            bookkeeping = [names[key] for key in ("repeatinstrument", "repeatinstance") if key in names]
            records = records.take(~repeats).without(bookkeeping)
            if repeats.any():
                rows = counted(int(repeats.sum()), "row")
                records = records.noting(info(f"{rows} of repeated forms in {records.label} were left out."))
    event = "redcap_event_name" if "redcap_event_name" in records.fields else "Event Name"
    record, *others = records.fields
    # A longitudinal project has a row per event.
    return records.without([event]).merged(record) if others[:1] == [event] else records
