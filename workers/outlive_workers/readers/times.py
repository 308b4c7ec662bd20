"""Reads the columns that an endpoint's times come from, as durations or as dates."""

import numpy as np

from outlive_workers.arrays import Bools, Floats
from outlive_workers.errors import InputError
from outlive_workers.readers.dates import spell_date
from outlive_workers.readers.doubt import CORRECT_THE_FILE, Doubt
from outlive_workers.readers.records import Field, Records, quoted
from outlive_workers.readers.request import CohortRequest, DateOrder
from outlive_workers.result import Note, info, warning
from outlive_workers.wording import listed


class Times:
    """Serves one endpoint. The rows that it had to refuse gather in `invalid`."""

    def __init__(self, records: Records, request: CohortRequest, notes: list[Note]) -> None:
        self._records, self._request, self._notes = records, request, notes
        self.invalid: Bools = np.zeros(len(records), bool)

    def refuse(self, rows: Bools, fault: str, *fields: Field) -> None:
        if not (rows := rows & ~self.invalid).any():
            return
        text = f"In {fields[0].table.label}, {fault}: {self._records.cite(rows, *fields)}."
        if not self._request.exclude_invalid:
            choices = {"Exclude these rows": {"exclude_invalid": True}, **CORRECT_THE_FILE}
            remedy = 'Correct the file, or exclude these rows (in the API, "exclude_invalid").'
            raise Doubt("invalid_times", text, remedy, choices)
        self._notes.append(warning(f"{text} These rows are excluded from the endpoint."))
        self.invalid |= rows

    def durations(self, field: Field, needed: Bools) -> Floats:
        if field.looks_like_dates:
            raise InputError(f'"{field.name}" holds dates. Name the date that time starts from as "origin".')
        self.refuse(field.numbers.text & needed, f'"{field.name}" holds text among its times', field)
        return field.numbers.values

    def dates(self, field: Field, needed: Bools, together: list[Field]) -> Floats:
        """`together` are all the endpoint's date columns."""
        _refuse_half_converted(field)
        order = self._order(field, together)
        self.refuse(field.dates.faults(order) & needed, f'"{field.name}" holds what is not a date', field)
        if field.dates.assumed:
            self._notes.append(info(f'In "{field.name}", {listed(field.dates.assumed)}.'))
        return field.dates.readings[order]

    def _order(self, field: Field, together: list[Field]) -> DateOrder:
        if (order := self._request.date_order or field.dates.proven_order) is not None:
            return order
        if not field.dates.differing.any():
            return "day_first"
        others = [f for f in self._records.fields.values() if f.table is field.table and f.looks_like_dates]
        proven: set[DateOrder] = {order for f in others if (order := f.dates.proven_order)}
        if len(proven) == 1:
            return proven.pop()
        row = int(field.dates.differing.argmax())
        day_first, month_first = (spell_date(days[row]) for days in field.dates.readings.values())
        columns = listed([quoted(f.name) for f in together if f.dates.differing.any()])
        raise Doubt(
            "date_order",
            f'The dates in {columns} can be read with the day or the month first: "{field.cells[row]}" of '
            f"{self._records.place(row, field.table)} is {day_first} or {month_first}.",
            'Set "date_order" to "day_first" or "month_first".',
            {"Day first": {"date_order": "day_first"}, "Month first": {"date_order": "month_first"}},
        )


def _refuse_half_converted(field: Field) -> None:
    """A spreadsheet set to the other order swaps the dates that it can read, and leaves the rest as text."""
    days = field.cells.str.extract(r"^\d{4}-\d\d-(\d\d)").drop_nulls()
    as_text = field.cells.filter(field.cells.str.contains(r"^\d\d?/\d\d?/"))
    if len(days) > 3 and len(as_text) and (days <= "12").all() and not field.dates.differing.any():
        raise InputError(
            f'In {field.table.label}, "{field.name}" mixes text such as "{as_text[0]}" with converted dates, '
            "none after the 12th of a month. A spreadsheet has probably swapped their days and months: "
            "export the dates again."
        )
