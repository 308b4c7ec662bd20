"""Builds endpoints from clinical columns, and checks them."""

from dataclasses import replace

import numpy as np

from outlive_workers.arrays import Bools, Floats
from outlive_workers.cohort.cohort import DAYS_IN, Endpoint
from outlive_workers.errors import InputError
from outlive_workers.readers.cells import UNKNOWN
from outlive_workers.readers.dates import EPOCH
from outlive_workers.readers.records import Field, Records
from outlive_workers.readers.request import CohortRequest, EndpointRequest
from outlive_workers.readers.status import read_status
from outlive_workers.readers.times import Times
from outlive_workers.result import Note, info, warning
from outlive_workers.wording import counted, listed, number


def make_endpoints(records: Records, request: CohortRequest) -> tuple[tuple[Endpoint, ...], list[Note]]:
    maker = _Maker(records, request)
    endpoints = tuple(maker.finished(endpoint.name) for endpoint in request.endpoints)
    return endpoints, list(dict.fromkeys(maker.notes))


class _Maker:
    def __init__(self, records: Records, request: CohortRequest) -> None:
        self.records, self.request = records, request
        self.notes: list[Note] = []
        self._specs = {endpoint.name: endpoint for endpoint in request.endpoints}
        self._made: dict[str, Endpoint | None] = {}

    def finished(self, name: str) -> Endpoint:
        """A row that lacks any of start, time and status lacks them all."""
        endpoint = self._make(name)
        missing = np.isnan(
            endpoint.time + endpoint.status + (0 if endpoint.start is None else endpoint.start)
        )
        if missing.all():
            raise InputError(
                f'No row has both a time and a status for "{name}" ({listed(endpoint.sources)}).'
            )
        if missing.any():
            rows = counted(int(missing.sum()), "row")
            self._warn(missing, f'"{name}" has no time or no status in {rows}, which its analyses leave out')
        status = np.where(missing, np.nan, endpoint.status)
        if not (status == 1).any():
            self.notes.append(
                warning(
                    f'"{name}" has 0 events in {counted(int((~missing).sum()), "row")}, so no test or '
                    f"model can use it. Check how {listed(endpoint.sources)} code the event."
                )
            )
        return replace(endpoint, time=np.where(missing, np.nan, endpoint.time), status=status)

    def _warn(self, rows: Bools, text: str) -> None:
        if rows.any():
            table = next(iter(self.records.fields.values())).table
            found = np.flatnonzero(rows).tolist()
            places = [*(self.records.place(row, table) for row in found[:5]), *found[5:]]
            self.notes.append(warning(f"{text}: {listed(places)}."))

    def _make(self, name: str) -> Endpoint:
        if name not in self._specs:
            raise InputError(
                f'There is no endpoint "{name}" to build on. There is {listed(list(self._specs))}.'
            )
        if name not in self._made:
            self._made[name] = None
            spec = self._specs[name]
            parts = (
                [self._from_columns(spec)] if spec.time else [self._make(part) for part in spec.earliest_of]
            )
            rivals = [self._make(rival) for rival in spec.competing_endpoints]
            endpoint = _earliest(spec, parts, rivals) if rivals or spec.earliest_of else parts[0]
            if spec.censor_after is not None:
                endpoint = self._censored(endpoint, np.full(len(self.records), spec.censor_after))
            self._made[name] = endpoint
        if (made := self._made[name]) is None:
            raise InputError(f'The endpoint "{name}" is built from itself.')
        return made

    def _from_columns(self, spec: EndpointRequest) -> Endpoint:
        records, everyone = self.records, np.ones(len(self.records), bool)
        event, last, origin, entry = (
            records[name] if name else None
            for name in (spec.event, spec.last_contact, spec.origin, spec.start)
        )
        when = records[spec.time or ""]
        used = [field for field in (origin, entry, when, last) if field]
        if len({field.name for field in (*used, event) if field}) < len(used) + bool(event):
            raise InputError(f'The endpoint "{spec.name}" uses one column for two purposes.')
        times = Times(records, self.request, self.notes)
        unit = spec.unit or ("days" if origin else None)
        days_per_unit = DAYS_IN[unit or "days"]
        zero = times.dates(origin, everyone, used) if origin else np.zeros(len(records))

        def read(field: Field, needed: Bools) -> Floats:
            if origin:
                values = (times.dates(field, needed, used) - zero) / days_per_unit
                fault, shown = f'"{field.name}" is before "{origin.name}"', [field, origin]
            else:
                values = times.durations(field, needed)
                fault, shown = f'"{field.name}" has a negative time', [field]
            times.refuse((values < 0) & needed, fault, *shown)
            return values

        competing: tuple[str, ...] = ()
        if event:
            status, competing = read_status(event, spec)
            time = read(when, status > 0 if last else everyone)
        else:
            time = read(when, everyone)
            # "Unknown" for a date of death does not say that the patient lives.
            unknown = when.cells.str.to_lowercase().is_in(list(UNKNOWN - {"not applicable"})).fill_null(False)
            status = np.where(unknown.to_numpy() | np.isnan(zero), np.nan, ~np.isnan(time))
        if last:
            censored = status == 0
            self._warn(
                censored & ~np.isnan(time), f'"{when.name}" is filled in for patients without the event'
            )
            at_last_contact = censored | ((status > 1) & np.isnan(time))
            time = np.where(at_last_contact, read(last, at_last_contact), time)
        start = read(entry, everyone) if entry else None
        if entry and start is not None:
            self._warn(start >= time, f'"{spec.name}" leaves out rows that do not end after they enter')
            time = np.where(start >= time, np.nan, time)
            times.refuse(self._overlapping(start, time), "a patient's intervals overlap", entry, when)

        sources = tuple(field.name for field in (*used, event) if field)
        status = np.where(times.invalid, np.nan, status)
        endpoint = Endpoint(spec.name, time, status, start, unit, competing, sources)
        if spec.censor_date is not None:
            endpoint = self._censored(endpoint, ((spec.censor_date - EPOCH).days - zero) / days_per_unit)
        return endpoint

    def _overlapping(self, start: Floats, time: Floats) -> Bools:
        """The rows that begin before the same patient's previous one has ended."""
        overlaps = np.zeros(len(time), bool)
        if self.records.id_column is not None and self.request.repeated_ids != "keep":
            patients = self.records.fields[self.records.id_column].cells.rank("dense").to_numpy()
            rows = np.flatnonzero(~np.isnan(start + time))
            rows = rows[np.lexsort((start[rows], patients[rows]))]
            gap = start[rows[1:]] - time[rows[:-1]]
            overlaps[rows[1:]] = (patients[rows[1:]] == patients[rows[:-1]]) & (gap < -1e-8)
        return overlaps

    def _censored(self, endpoint: Endpoint, limit: Floats) -> Endpoint:
        later = (endpoint.time > limit) & ~np.isnan(endpoint.status)
        unseen = limit < 0 if endpoint.start is None else endpoint.start >= limit
        spec = self._specs[endpoint.name]
        at = f"{number(limit[0], 6)} {endpoint.unit or ''}" if (limit == spec.censor_after).all() else None
        self.notes.append(
            info(
                f'"{endpoint.name}" is censored at {(at or str(spec.censor_date)).strip()}, which shortens '
                f"{counted(int(later.sum()), 'row')} and removes "
                f"{counted(int((later & (endpoint.status == 1)).sum()), 'event')}."
            )
        )
        time = np.where(unseen, np.nan, np.where(later, limit, endpoint.time))
        return replace(endpoint, time=time, status=np.where(later, 0.0, endpoint.status))


def _earliest(spec: EndpointRequest, parts: list[Endpoint], rivals: list[Endpoint]) -> Endpoint:
    """The first event of any of them, the endpoint's own in a tie; without one, the longest follow-up."""
    everything = [*parts, *rivals]
    units = {part.unit for part in everything} | ({spec.unit} if spec.unit else set())
    if len(units - {None}) > 1:
        raise InputError(f'"{spec.name}" combines endpoints in different units. Give them all one unit.')
    start = parts[0].start
    for part in everything:
        if (start is None) != (part.start is None) or (
            start is not None
            and part.start is not None
            and not np.array_equal(start, part.start, equal_nan=True)
        ):
            raise InputError(f'"{spec.name}" combines endpoints with different entry times.')

    # The times of each cause, infinite where it did not happen. The event itself comes first.
    causes = {"": np.min([np.where(part.status == 1, part.time, np.inf) for part in parts], axis=0)}
    found = [(name, part, k) for part in everything for k, name in enumerate(part.competing, 2)]
    for name, part, code in (*found, *((rival.name, rival, 1) for rival in rivals)):
        causes[name] = np.minimum(causes.get(name, np.inf), np.where(part.status == code, part.time, np.inf))
    times = np.array(list(causes.values()))
    first = times.min(axis=0)
    follow_up = np.fmax.reduce([part.time for part in everything])
    unknown = np.isnan(first) | np.isnan([part.status for part in everything]).any(axis=0)
    status = np.where(unknown, np.nan, np.where(np.isinf(first), 0, times.argmin(axis=0) + 1))
    return Endpoint(
        spec.name,
        np.where(np.isinf(first), follow_up, first),
        status,
        start,
        next(iter(units - {None}), None),
        tuple(causes)[1:],
        tuple(dict.fromkeys(name for part in everything for name in part.sources)),
    )
