"""Columns of dates. A cohort holds them as categories, and the overview shows them along the calendar."""

from calendar import month_abbr
from dataclasses import dataclass

import numpy as np
import polars as pl

from outlive_workers.arrays import Floats
from outlive_workers.cohort.column import Column
from outlive_workers.readers.dates import are_dates, parse_dates, spell_date

_JUDGED_LEVELS = 100
_MOST_PERIODS = 8
_MONTHS_IN_PERIOD = (1, 3, 6, *(12 * years for years in (1, 2, 5, 10, 20, 50, 100, 500, 2000)))


@dataclass(frozen=True)
class DateColumn:
    days: Floats  # per row, since 1970; NaN is no date

    @property
    def known(self) -> Floats:
        return self.days[~np.isnan(self.days)]

    def describe(self) -> str:
        low, median, high = map(spell_date, np.quantile(self.known, [0, 0.5, 1], method="lower"))
        return f"median {median}, from {low} to {high}"

    def periods(self) -> tuple[list[str], Floats]:
        """The names of a few equal stretches of the calendar, and the rows in each."""
        months = self.known.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) + 12 * 1970
        length = next(k for k in _MONTHS_IN_PERIOD if months.max() // k - months.min() // k < _MOST_PERIODS)
        first = int(months.min()) // length
        counts = np.bincount(months // length - first).astype(np.float64)
        return [_period_name((first + k) * length, length) for k in range(len(counts))], counts


def _period_name(first_month: int, length: int) -> str:
    ends = (first_month, first_month + length - 1)
    if length >= 12:
        return "–".join(dict.fromkeys(str(month // 12) for month in ends))
    return "–".join(dict.fromkeys(month_abbr[month % 12 + 1] for month in ends)) + f" {first_month // 12}"


def as_dates(variable: Column) -> DateColumn | None:
    """None unless it holds dates, and they show whether the day or the month comes first."""
    levels = variable.levels
    if not levels or not are_dates(levels[:: len(levels) // _JUDGED_LEVELS + 1]):
        return None
    dates = parse_dates(pl.Series(levels))
    if dates.proven_order is None and dates.differing.any():
        return None
    days = np.append(dates.readings[dates.proven_order or "day_first"], np.nan)
    found = DateColumn(days[np.nan_to_num(variable.values, nan=-1).astype(np.int64)])
    return found if len(found.known) else None
