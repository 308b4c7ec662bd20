"""The matrix of a cohort: each sample's distribution, and principal components that show batches."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from outlive_workers.analyses.overview.dates import as_dates
from outlive_workers.analyses.overview.variables import FEW_VALUES, MOST_COLUMNS, without_ids
from outlive_workers.analyses.selection import legend_names
from outlive_workers.arrays import Floats, Ints
from outlive_workers.cohort.cohort import Cohort
from outlive_workers.cohort.column import Column
from outlive_workers.figures.condensing import evenly
from outlive_workers.figures.marks import Axis, Band, Figure, Line, Mark, Panel, Points
from outlive_workers.readers.dates import spell_date
from outlive_workers.result import Table, column
from outlive_workers.stats.components import Components, centred, principal_components
from outlive_workers.wording import counted, number

MOST_SAMPLES = 5000
PCA_GENES = 1000
_QUANTILE_GENES = 4000
_SAMPLES_TO_RANK_GENES = 250
_MOST_COLOURS = 20
_SECTION = "Matrix"


def _quantiles(values: Floats, shares: list[float]) -> Floats:
    """Per row, ignoring NaN. NumPy's `nanquantile` loops over the rows in Python."""
    ordered = np.sort(values, axis=1)
    positions = np.outer(np.maximum((~np.isnan(values)).sum(axis=1) - 1, 0), shares)
    below, above = (
        np.take_along_axis(ordered, edge(positions).astype(int), 1) for edge in (np.floor, np.ceil)
    )
    return np.asarray(below + (above - below) * (positions % 1)).T


def sample_distributions(cohort: Cohort, rows: Ints) -> Figure:
    values = cohort.matrix().values
    genes = evenly(values.shape[1], _QUANTILE_GENES)
    low, q1, median, q3, high = _quantiles(values[np.ix_(rows, genes)], [0.05, 0.25, 0.5, 0.75, 0.95])
    x = np.arange(1.0, len(rows) + 1)
    edges = np.arange(len(rows) + 1) + 0.5

    def band(lower: Floats, upper: Floats) -> Band:
        return Band(x=edges, lower=np.append(lower, lower[-1]), upper=np.append(upper, upper[-1]), steps=True)

    ids = [cohort.ids[row] for row in rows.tolist()]
    marks: list[Mark] = [
        band(low, high),
        band(q1, q3),
        Line(x=np.repeat(x, 3), y=np.column_stack([q1, q3, x * np.nan]).ravel(), width=0.4),
        Points(x=x, y=median, labels=ids, colour="ink", size=0.6),
    ]
    sampled = f" Taken from {len(genes):,} evenly spaced genes." if len(genes) < values.shape[1] else ""
    return Figure(
        title="Values in each sample",
        panels=[Panel(marks=marks, x=Axis(label="Sample, in the cohort's order"), y=Axis(label="Value"))],
        caption="The median (dot), the middle half (dark) and the middle 90% (light). Samples that were "
        f"normalised together look alike.{sampled}",
        section=_SECTION,
        size=(7.0, 3.4),
    )


@dataclass(frozen=True)
class SampleMap:
    cohort: Cohort
    rows: Ints
    n_genes: int
    components: Components

    def explained(self, variable: Column) -> Floats:
        """Per component, the adjusted share of its variance that lies between the variable's groups."""
        codes, names = _groups(variable.take(self.rows))
        known = codes >= 0
        codes, scores = codes[known], centred(self.components.scores[known])
        if not 1 < len(names) < len(codes) / 2:
            return np.zeros(2)
        between = [np.sum(np.bincount(codes, score) ** 2 / np.bincount(codes)) for score in scores.T]
        left = 1 - between / np.maximum((scores**2).sum(axis=0), 1e-300)
        return np.asarray(np.maximum(1 - left * (len(codes) - 1) / (len(codes) - len(names)), 0))

    def associations(self) -> Table:
        """The clinical columns, from the one that goes most with the two components."""
        variables = without_ids(self.cohort)[:MOST_COLUMNS]
        shares = np.array([self.explained(variable) for variable in variables]).reshape(-1, 2)
        order = np.argsort(-shares @ self.components.shares, kind="stable")
        return Table(
            title="What the components follow",
            columns=[
                column("variable", "Variable", [variables[k].name for k in order], "text"),
                column("first", "First component", shares[order, 0], "percent"),
                column("second", "Second component", shares[order, 1], "percent"),
            ],
            caption="The share of a component's variance that lies between the variable's groups (adjusted "
            "R²). A large share for a centre, plate or date points to a batch effect.",
            section=_SECTION,
        )

    def figure(self, colour_by: Column | None) -> Figure:
        x, y = self.components.scores.T
        codes, names = _groups(colour_by.take(self.rows)) if colour_by else (np.zeros(len(x), np.int64), [""])
        names = legend_names([colour_by.name], names) if colour_by else names
        marks: list[Mark] = []
        for code, name in [*enumerate(names), (-1, "Missing")]:
            if len(chosen := np.flatnonzero(codes == code)):
                ids = [self.cohort.ids[row] for row in self.rows[chosen].tolist()]
                colour = code if code >= 0 else "muted"
                marks.append(Points(x=x[chosen], y=y[chosen], labels=ids, name=name, colour=colour))
        first, second = (
            Axis(label=f"Component {k} ({share:.1%} of the variance)")
            for k, share in enumerate(self.components.shares, 1)
        )
        return Figure(
            title="Principal components" + (f", by {colour_by.name}" if colour_by else ""),
            panels=[Panel(marks=marks, x=first, y=second)],
            caption=f"Each dot is a sample, placed by the {counted(self.n_genes, 'most variable gene')}. "
            "Separate clouds are batches or subtypes.",
        )


def map_samples(cohort: Cohort, rows: Ints) -> SampleMap | None:
    """None where there is too little to have two components."""
    values = cohort.matrix().values
    if len(rows) < 3 or values.shape[1] < 2:
        return None
    some = rows[evenly(len(rows), _SAMPLES_TO_RANK_GENES)]
    blocks = range(0, values.shape[1], _QUANTILE_GENES)
    spread = np.concatenate(
        [(centred(values[some, k : k + _QUANTILE_GENES]) ** 2).sum(axis=0) for k in blocks]
    )
    genes = np.sort(np.argsort(-spread, kind="stable")[:PCA_GENES])
    components = principal_components(values[np.ix_(rows, genes)], 2)
    return SampleMap(cohort, rows, len(genes), components) if components.shares[0] > 0 else None


def _quarters(numbers: Floats, spell: Callable[[float], str]) -> tuple[Ints, list[str]]:
    known = ~np.isnan(numbers)
    codes, values = np.full(len(numbers), -1), numbers[known]
    quarters = np.searchsorted(np.quantile(values, [0.25, 0.5, 0.75]), values)
    found, codes[known] = np.unique(quarters, return_inverse=True)
    ends = [(values[quarters == k].min(), values[quarters == k].max()) for k in found]
    return codes, [" to ".join(dict.fromkeys(map(spell, pair))) for pair in ends]


def _groups(variable: Column) -> tuple[Ints, list[str]]:
    """Categories, with the rarest of many merged; or the quarters of numbers or dates. -1 is missing."""
    codes, levels = variable.factor()
    if variable.levels is None and len(levels) > FEW_VALUES:
        return _quarters(variable.values, number)
    if len(levels) <= _MOST_COLOURS:
        return codes, list(levels)
    if dates := as_dates(variable):
        return _quarters(dates.days, spell_date)
    known = codes >= 0
    common = np.sort(np.argsort(-np.bincount(codes[known]), kind="stable")[: _MOST_COLOURS - 1])
    merged = np.full(len(levels), len(common))
    merged[common] = np.arange(len(common))
    return np.where(known, merged[codes], -1), [*(levels[k] for k in common), "All others"]
