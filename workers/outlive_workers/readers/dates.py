"""Dates as people write them, as days since 1970."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from outlive_workers.arrays import Bools, Floats
from outlive_workers.readers.cells import NO_NUMBER
from outlive_workers.readers.request import DateOrder

EPOCH = datetime.date(1970, 1, 1)
_SPREADSHEET_EPOCH = (datetime.date(1899, 12, 30) - EPOCH).days
# Serial numbers of the years 1927 to 2091. Smaller numbers are more likely durations or years.
_SERIALS = (10_000, 70_000)
# On a whole report in free text, the pattern would take minutes.
_LONGEST = 50
_DATE_LIKE = re.compile(
    r"\d+([-/.] ?)\d+\1\d+|.*\d.*[^\W\d_]{3}.*\d|[A-Za-z]{3,}\.? \d.* \d|\d{4}年|(19|20)\d\d[01]\d[0-3]\d$"
)
_TIME_OF_DAY = r"[t\s:]+\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]m)?\s*(z|utc|[-+]\d\d:?\d\d)?$"
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# How German, French, Spanish, Italian, Portuguese and Dutch begin the names that do not begin as in English.
_OTHER_MONTHS = {
    "jan": "ene|gen",
    "feb": "f[ée]v",
    "mar": "mär|mrz|mrt|maart",
    "apr": "avr|abr",
    "may": "mai|mag|mei",
    "jun": "juin|giu",
    "jul": "juil|lug",
    "aug": "ao[uû]|ago",
    "sep": "set",
    "oct": "okt|ott|out",
    "dec": "dez|déc|dic",
}
# After every separator has become "-". Each pattern guards a format, since "%Y" would take any digits.
_FORMATS = {
    r"^\d{4}-\d\d?-\d\d?$": "%Y-%m-%d",
    r"^(19|20)\d{6}$": "%Y%m%d",
    r"^\d{4}-[a-z]{3}-\d\d?$": "%Y-%b-%d",
    r"^\d\d?-[a-z]{3}-\d{4}$": "%d-%b-%Y",
    r"^[a-z]{3}-\d\d?-\d{4}$": "%b-%d-%Y",
}
_BY_ORDER: dict[DateOrder, str] = {"day_first": "%d-%m-%Y", "month_first": "%m-%d-%Y"}


@dataclass(frozen=True)
class Dates:
    """A column read both ways; the two differ only for dates such as 01/02/2020. NaN is no date."""

    readings: dict[DateOrder, Floats]
    filled: Bools
    # Written with dots, which no country uses with the month first.
    dotted: bool
    # What had to be assumed, as parts of a sentence.
    assumed: tuple[str, ...]

    def faults(self, order: DateOrder) -> Bools:
        return self.filled & np.isnan(self.readings[order])

    @property
    def differing(self) -> Bools:
        day_first, month_first = self.readings.values()
        return np.asarray((day_first != month_first) & ~np.isnan(day_first + month_first))

    @property
    def proven_order(self) -> DateOrder | None:
        """The order in which more of the cells are dates."""
        day_first, month_first = (self.faults(order).sum() for order in _BY_ORDER)
        if day_first == month_first:
            return "day_first" if self.dotted else None
        return "day_first" if day_first < month_first else "month_first"


def parse_dates(cells: pl.Series) -> Dates:
    lower = cells.str.normalize("NFKC").str.to_lowercase()
    days = lower.str.replace(_TIME_OF_DAY, "").fill_null("")
    distinct = days.unique()
    text = distinct.str.replace(r"(\d)(st|nd|rd|th|er)\b", "$1").str.replace_all(" de ", " ")
    for month, beginnings in _OTHER_MONTHS.items():
        text = text.str.replace(rf"(^|\P{{L}})({beginnings})", f"${{1}}{month}")
    text = (
        text.str.replace(rf"({_MONTHS})\p{{L}}*", "-$1-")
        .str.replace_all(r"[-\s./,年月日]+", "-")
        .str.strip_chars("-")
    )
    short_year = text.str.contains(r"^(\d\d?|[a-z]{3})-(\d\d?|[a-z]{3})-\d\d$")
    # A year of two digits is the latest such year that has begun.
    past = text.str.tail(2).cast(pl.Int32, strict=False) > datetime.date.today().year % 100
    century = pl.select(pl.when(past).then(pl.lit("19")).otherwise(pl.lit("20"))).to_series()
    text = (text.str.head(-2) + century + text.str.tail(2)).zip_with(short_year, text)

    numbers = distinct.cast(pl.Float64, strict=False)
    serials = (numbers.floor() + _SPREADSHEET_EPOCH).set(~numbers.is_between(*_SERIALS), None)
    which = days.replace_strict(distinct, np.arange(len(distinct))).to_numpy()
    readings = {}
    for order, format in _BY_ORDER.items():
        formats = _FORMATS | {r"^\d\d?-\d\d?-\d{4}$": format}
        tries = [
            pl.when(text.str.contains(pattern)).then(text).str.to_date(format, strict=False).cast(pl.Int32)
            for pattern, format in formats.items()
        ]
        readings[order] = (
            pl.select(pl.coalesce(*tries, serials).cast(pl.Float64)).to_series().to_numpy()[which]
        )
    assumed = {
        "numbers count as a spreadsheet's serial dates": serials.is_not_null().any(),
        "years of two digits lie within the last hundred years": short_year.any(),
        "times of day are left out": (days != lower).any(),
    }
    return Dates(
        readings,
        ~distinct.is_in(list(NO_NUMBER)).to_numpy()[which],
        distinct.str.contains(r"^\d\d?\.\s?\d\d?\.").any(),
        tuple(remark for remark, holds in assumed.items() if holds),
    )


def are_dates(sample: Sequence[str]) -> bool:
    """Whether most of these cells are dates."""
    if 2 * sum(bool(_DATE_LIKE.match(cell[:_LONGEST])) for cell in sample) <= len(sample):
        return False
    dates = parse_dates(pl.Series(sample))
    return bool(dates.faults(dates.proven_order or "day_first").mean() < 0.3)


def spell_date(days: float) -> str:
    date = EPOCH + datetime.timedelta(days)
    return f"{date.day} {date:%B %Y}"
