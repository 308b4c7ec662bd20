"""Pairs each status with its time or dates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from outlive_workers.cohort.cohort import TimeUnit
from outlive_workers.readers.guess import vocabulary
from outlive_workers.readers.guess.codes import Coding, guess_coding, says_event
from outlive_workers.readers.guess.interview import Interview
from outlive_workers.readers.guess.vocabulary import Name, read_name
from outlive_workers.readers.names import is_clinical
from outlive_workers.readers.records import Field
from outlive_workers.readers.request import EndpointRequest
from outlive_workers.readers.status import status_codes

_MOST_CODES = 6
_MOST_ENDPOINTS = 12
_MOST_CHOICES = 40
_GENERAL = ("os", "")


@dataclass(frozen=True)
class _Column:
    field: Field
    name: Name

    @property
    def few_codes(self) -> bool:
        field = self.field
        return 0 < field.distinct <= 4 * _MOST_CODES and 0 < len(self.codes) <= _MOST_CODES

    @property
    def codes(self) -> list[str]:
        return [code.text for code in status_codes(self.field) if not code.unknown]

    @property
    def typical(self) -> float:
        """Roughly the median of a numeric column."""
        numbers = (
            pl.Series(self.field.sample).str.replace(",", ".").cast(pl.Float64, strict=False).drop_nulls()
        )
        return float(np.median(numbers.to_numpy())) if len(numbers) else 0.0

    @property
    def is_date(self) -> bool:
        return self.field.looks_like_dates or (self.name.has(vocabulary.DATE) and self.field.looks_numeric)

    @property
    def is_time(self) -> bool:
        if not self.name.is_time or self.is_date or not self.field.looks_numeric:
            return False
        # "OS" and "death_5_years" may be a status, and "time" is a time however few its values.
        if self.name.has(vocabulary.STATUS - {"e"}) and not self.name.has(vocabulary.TIME):
            return False
        if self.name.words == {"t"}:  # more often the tumour's stage
            return not self.few_codes
        if self.field.distinct > 3 or not self.name.is_status:
            return True
        return self.name.has(vocabulary.TIME) and not set(self.field.counts) <= {"0", "1", "2"}

    @property
    def is_status(self) -> bool:
        if self.is_time or not self.few_codes or self.is_date:
            return False
        return self.name.is_status or self.tells_death

    @property
    def tells_death(self) -> bool:
        stated = [says_event(code) for code in self.codes]
        living = any(read_name(code).has(vocabulary.LIVING) for code in self.codes)
        # A legend beside the table says the same, in a few cells.
        return living and True in stated and 2 * self.field.cells.null_count() < len(self.field.cells)

    @property
    def is_event_time(self) -> bool:
        """Filled in only for those who had the event, as a date of death is."""
        event = self.name.has(vocabulary.DEATH | vocabulary.RELAPSE | {"event"})
        return event and self.field.cells.has_nulls() and not self.name.has(vocabulary.LAST)


def _by_name(columns: Sequence[_Column]) -> dict[str, _Column]:
    return {column.field.name: column for column in columns[:_MOST_CHOICES]}


def _fitting(status: _Column, moments: list[_Column], paired: bool) -> list[_Column]:
    """The times that may be this status's, the likeliest first. Once `paired`, general ones are taken."""
    subject = status.name.subject
    same = [m for m in moments if m.name.subject == subject]
    general = [m for m in moments if m.name.subject in _GENERAL and m not in same]
    if subject in _GENERAL or (status.tells_death and not same):
        named = [m for m in moments if m.name.subject in vocabulary.ENDPOINTS]
        found = same + general or ([] if paired or subject else named or moments)
    elif same:
        found = same
    elif subject in vocabulary.ENDPOINTS:
        abbreviated = [m for m in moments if m.name.subject and subject.startswith(m.name.subject)]
        found = abbreviated or ([] if paired else [m for m in general if not m.name.subject])
    else:
        found = []
    # First a time that everyone has, then a time of death, and last the last contact, which completes it.
    return sorted(
        found,
        key=lambda m: (
            m.name.has(vocabulary.LAST),
            m.is_event_time,
            not m.name.subject,
            not m.name.has(vocabulary.SURVIVAL),
        ),
    )


def _evident_pair(times: list[_Column], statuses: list[_Column]) -> tuple[_Column, _Column] | None:
    """Where the name gives away the time or the status, and only one column could be the other."""
    times = [c for c in times if not c.is_date and not c.few_codes]
    statuses = [c for c in statuses if set(c.field.counts) == {"0", "1"}]
    named_times = [c for c in times if c.is_time]
    named_statuses = [c for c in statuses if c.is_status and c.name.subject in _GENERAL]
    times = named_times or [c for c in times if not is_clinical(c.field.name)]
    statuses = named_statuses or [c for c in statuses if not is_clinical(c.field.name)]
    surely = named_statuses or any(
        c.name.subject in _GENERAL or c.name.has(vocabulary.ENDPOINTS | {"os"}) for c in named_times
    )
    return (times[0], statuses[0]) if surely and len(times) == len(statuses) == 1 else None


class _Guesser:
    def __init__(self, fields: Sequence[Field], interview: Interview) -> None:
        self.interview = interview
        self.columns = [_Column(field, read_name(field.name, field.description)) for field in fields]
        dates = [c for c in self.columns if c.is_date and not c.name.has(vocabulary.NO_TIME)]
        ends = vocabulary.LAST | vocabulary.DEATH | vocabulary.RELAPSE
        self.origins = [c for c in dates if c.name.has(vocabulary.ORIGIN) and not c.name.has(ends)]
        if not self.origins and len(dates) > 1:
            self.origins = [c for c in dates if not c.name.has(ends)][:1]
        self.dates = [c for c in dates if c not in self.origins] if self.origins else []
        entries = vocabulary.ENTRY | vocabulary.TIME
        self.entries = [
            c
            for c in self.columns
            if c.name.has(vocabulary.ENTRY) and c.name.words <= entries and c.field.looks_numeric
        ]
        self.times = [c for c in self.columns if c.is_time and c not in self.entries]
        self.found: dict[str, EndpointRequest] = {}
        self.used: set[str] = set()

    def guess(self) -> list[EndpointRequest]:
        subjects: dict[str, list[_Column]] = {}
        for status in (c for c in self.columns if c.is_status):
            general = status.name.subject in _GENERAL or (status.tells_death and not status.name.is_status)
            subjects.setdefault("os" if general else status.name.subject, []).append(status)
        for subject in sorted(subjects, key=lambda subject: subject != "os"):
            self._with_status(subject, subjects[subject])
        for when in (*self.times, *self.dates):
            if when.is_event_time and when.field.name not in self.used and when.name.subject not in subjects:
                self._add(when.name.subject or "os", when, None)
        if not self.used:
            self._from_answers()
        return sorted(self.found.values(), key=lambda endpoint: endpoint.name != "os")

    def _with_status(self, subject: str, statuses: list[_Column]) -> None:
        statuses = sorted(statuses, key=lambda c: (not c.name.subject, c.name.has(vocabulary.CENSORING)))
        paired = bool(self.used)
        if not (_fitting(statuses[0], self.times, paired) or _fitting(statuses[0], self.dates, paired)):
            return
        text = f'Several columns may hold the status for "{subject}". Which one is it?'
        status = self.interview.choose(f"status:{subject}", text, _by_name(statuses))
        fitting = _fitting(status, self.times, paired) or _fitting(status, self.dates, paired)
        if not fitting:
            return
        if fitting[0].is_event_time:
            fitting = [m for m in fitting if not m.name.has(vocabulary.LAST)]
        text = f'Several columns may hold the time that goes with "{status.field.name}". Which one is it?'
        when = self.interview.choose(f"time:{status.field.name}", text, _by_name(fitting))
        if subject == "os" and not status.name.subject and when.name.subject in vocabulary.ENDPOINTS:
            subject = when.name.subject
        self._add(subject, when, status)

    def _from_answers(self) -> None:
        """No names gave an endpoint away, so the user picks its columns."""
        times = [c for c in self.columns if c.field.looks_numeric and c.field.distinct > 3] + self.dates
        statuses = [c for c in self.columns if c.few_codes and not c.is_date]
        if times and statuses:
            when, status = _evident_pair(times, statuses) or (None, None)
            times.sort(key=lambda c: (c is not when, not c.name.is_time))
            statuses.sort(key=lambda c: (c is not status, not c.name.is_status))
            ask = partial(self.interview.ask, first_is_likeliest=when is not None)
            when = ask("time", "Which column holds the follow-up time?", _by_name(times))
            status = ask("status", "Which column says who had the event?", _by_name(statuses))
            if when and status:
                self._add("os", when, status)

    def _add(self, subject: str, when: _Column, status: _Column | None) -> None:
        name = subject.replace(" ", "_")[:100]
        lasts = [m for m in (self.dates if when.is_date else self.times) if m.name.has(vocabulary.LAST)]
        lasts = [m for m in lasts if m.name.unit in (None, when.name.unit)] if when.is_event_time else []
        if name in self.found or len(self.found) >= _MOST_ENDPOINTS or not (status or lasts):
            return
        first = not self.used
        self.used.add(when.field.name)
        coding = guess_coding(status.field, self.interview, required=first) if status else Coding()
        if coding is None:
            return
        columns = {"time": when, "event": status}
        if lasts:
            lasts.sort(key=lambda m: (not m.name.has(vocabulary.CONTACT), m.field.cells.null_count()))
            text = "Which column holds the last contact with patients who did not have the event?"
            columns["last_contact"] = self.interview.choose(f"last_contact:{name}", text, _by_name(lasts))
        unit: TimeUnit | None = "days"
        if when.is_date and self.origins:
            text = "From which date is time counted?"
            columns["origin"] = self.interview.choose("origin", text, _by_name(self.origins))
        else:
            columns["start"] = self._entry(when)
            unit = when.name.unit or self._unit(when)
        named = {role: column.field.name for role, column in columns.items() if column}
        self.found[name] = EndpointRequest.model_validate({"name": name, "unit": unit, **named, **coding})

    def _entry(self, when: _Column) -> _Column | None:
        if not self.entries:
            return None
        entry = self.entries[0]
        text = f'Is "{entry.field.name}" the time at which a row enters the risk set, as in delayed entry?'
        # A year of enrolment is no entry time.
        fits = entry.typical <= when.typical
        choices = {"Yes": entry, "No": None} if fits else {"No": None, "Yes": entry}
        return self.interview.ask("entry", text, choices, first_is_likeliest=True)

    def _unit(self, when: _Column) -> TimeUnit | None:
        choices = {unit.capitalize(): unit for unit in vocabulary.UNITS}
        text = f'In which unit is "{when.field.name}"? It labels the figures, and may stay open.'
        return self.interview.ask(f"unit:{when.field.name}", text, choices)


def guess_endpoints(fields: Sequence[Field], interview: Interview) -> list[EndpointRequest]:
    return _Guesser(fields, interview).guess()


def outcome_score(header: list[str]) -> int:
    """From the names alone: 2 if a table has a time and a status, or dates of an event; 1 for one of them."""
    names = [read_name(name) for name in header[:300] + header[300:][-100:]]
    moment = any(
        (name.is_time and name.has(vocabulary.TIME - {"t"})) or name.has(vocabulary.DATE) for name in names
    )
    status = any(name.is_status and name.subject in (*_GENERAL, *vocabulary.ENDPOINTS) for name in names)
    return moment + status
