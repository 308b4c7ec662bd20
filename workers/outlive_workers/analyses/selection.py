"""The rows that an analysis works on, and how it came to them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from outlive_workers.arrays import Floats, Ints, Plain
from outlive_workers.cohort.cohort import Cohort, Endpoint, TimeUnit
from outlive_workers.cohort.column import Column, level_key
from outlive_workers.errors import InputError
from outlive_workers.learners.data import Dataset
from outlive_workers.result import Highlight, Note
from outlive_workers.stats.outcomes import Outcome, Survival
from outlive_workers.wording import counted, listed, number

MOST_GROUPS = 50


class Dropped(Plain):
    reason: str
    rows: int


class Flow(Plain):
    """The flow of patients, for a report. A row that fails in several ways counts under the first."""

    in_cohort: int
    dropped: list[Dropped]
    analysed: int
    patients: int  # fewer than `analysed` with (start, stop] rows
    events: int | None


@dataclass(frozen=True)
class Selection:
    source: Cohort  # after the steps, with all its rows
    rows: Ints  # the rows of `source` that give each analysed row its variables
    columns: Mapping[str, Column]
    weights: Floats | None
    # With near ties merged, and times counted from the landmark.
    endpoint: Endpoint | None
    landmark: float | None
    known_outcome: Outcome | None
    flow: Flow
    notes: list[Note]
    methods: str  # sentences on the steps and the landmark, each followed by a space
    # Where the classes are survival past a time: the endpoint, and that time.
    survival_past: tuple[Endpoint, float] | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def outcome(self) -> Outcome:
        assert self.known_outcome is not None, "these parameters have no endpoint"
        return self.known_outcome

    @property
    def survival(self) -> Survival:
        assert isinstance(self.known_outcome, Survival), "the outcome is not an endpoint"
        return self.known_outcome

    @property
    def _is_whole(self) -> bool:
        return len(self.rows) == len(self.source) and self.landmark is None

    @cached_property
    def cohort(self) -> Cohort:
        """The analysed rows. This copies the matrix if any row was dropped."""
        cohort = self.source if self._is_whole else self.source.take(self.rows)
        return replace(cohort, endpoints=(self.endpoint,)) if self.endpoint else cohort

    @cached_property
    def ids(self) -> tuple[str, ...]:
        ids = self.source.ids
        return ids if self._is_whole else tuple(ids[row] for row in self.rows.tolist())

    @cached_property
    def patients(self) -> Ints:
        """A number per row, from 0 without gaps, shared by the rows of one patient."""
        numbers = self.source.patients
        return numbers if self._is_whole else np.unique(numbers[self.rows], return_inverse=True)[1]

    @property
    def unit(self) -> TimeUnit | None:
        return self.endpoint.unit if self.endpoint else None

    @property
    def time_label(self) -> str:
        since = " since the landmark" if self.landmark else ""
        return f"Time{since} ({self.unit})" if self.unit else f"Time{since}"

    def duration(self, time: float) -> str:
        """A time with its unit, for a sentence."""
        unit = self.unit or ""
        return f"{number(time)} {unit.removesuffix('s') if time == 1 else unit}".strip()

    def count_highlight(self) -> Highlight:
        detail = "" if self.flow.events is None else counted(self.flow.events, "event")
        return Highlight(label="Patients", value=f"{self.flow.patients:,}", detail=detail)

    def usual_times(self) -> Floats:
        """Whole years where the follow-up spans some, and otherwise round times."""
        end = float(self.survival.time.max())
        start = self.survival.start
        first = 0.0 if start is None else float(start.min())
        year = {"days": 365, "weeks": 52, "months": 12, "years": 1, None: np.inf}[self.unit]
        years = year * np.array([1.0, 2, 3, 5, 10])
        years = years[(years > first) & (years <= end)]
        if len(years) > 1 or end == 0:
            return np.asarray(years)
        steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10((end - first) / 5))
        step = steps[np.searchsorted(steps, (end - first) / 5.001)]
        multiples = np.arange(first // step + 1, end // step + 1)
        return np.array([float(f"{time:.12g}") for time in step * multiples])

    def summary(self) -> dict[str, Any]:
        events = {} if self.flow.events is None else {"events": self.flow.events}
        return {"n": len(self), **events, "flow": self.flow.model_dump()}

    def groups(self, names: Sequence[str], most: int = MOST_GROUPS) -> tuple[Ints, tuple[str, ...]]:
        """A code per row, and the labels, of the combinations that occur. The last variable runs fastest."""
        codes = np.zeros(len(self), np.int64)
        labels: tuple[str, ...] = ("All patients",)
        for position, name in enumerate(names):
            own, levels = self.columns[name].factor()
            if len(names) > 1:
                levels = tuple(f"{name} {level}" for level in levels)
            if position:
                pairs, codes = np.unique(codes * len(levels) + own, return_inverse=True)
                labels = tuple(
                    f"{labels[k // len(levels)]}, {levels[k % len(levels)]}" for k in pairs.tolist()
                )
            else:
                codes, labels = own, levels
            if len(labels) > most:
                raise InputError(
                    f"Grouping by {listed(names[: position + 1])} gives {len(labels):,} groups, and the "
                    f"limit is {most:,}. Add a step that splits the number into groups, or that merges "
                    "categories."
                )
        return codes, labels

    def dataset(self, terms: Sequence[Sequence[str]] = (), genes: bool = True) -> Dataset:
        """Each term is the names of its variables, all of which were given to `select`."""
        matrix = self.source.expression if genes else None
        if matrix and not self._is_whole:
            matrix = matrix.take(self.rows)
        return Dataset(
            outcome=self.outcome,
            genes=matrix.values if matrix else np.empty((len(self), 0)),
            gene_names=matrix.genes if matrix else (),
            clinical={name: self.columns[name] for term in terms for name in term},
            terms=tuple(tuple(term) for term in terms),
            patients=self.patients,
            present=matrix.present if matrix else None,
        )


def legend_names(names: Sequence[str], labels: Sequence[str]) -> list[str]:
    """Labels that make sense alone: a bare code such as "2" or "> 60" gets its variable's name."""
    bare = any(
        not label[:1].isalpha()
        or len(label) < 3
        or level_key(label) in ("yes", "true", "false", "high", "low")
        for label in labels
    )
    return [f"{names[0]} {label}" if bare and len(names) == 1 else label for label in labels]
