"""What follows from a fit: residuals, the robust variance and predicted cumulative hazards."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.stats.cox.fit import CoxData, CoxFit
from outlive_workers.stats.cox.sums import all_tie_sums, combine, sum_by_row, sum_by_time
from outlive_workers.stats.cox.swamping import is_swamped, redo_by_row, redo_by_time

# On the linear predictor, so that the squares of a diverging fit stay finite.
_CAP = 300


@dataclass(frozen=True)
class CumulativeHazard:
    """A step function of one stratum's event times."""

    times: Floats
    values: Floats
    se: Floats


class Hazards:
    """The hazard that each row takes at each event time. An exact fit uses Breslow's formulas here.

    Residuals are unweighted, as in R, and come in the caller's order of rows.
    """

    def __init__(self, data: CoxData, fit: CoxFit) -> None:
        self.data, self.fit = data, fit
        self._predictor = np.empty(len(data.order))
        combine(data.rows.x, fit.columns, fit.coef, data.rows.offset, self._predictor)
        self._risk = np.exp(np.clip(self._predictor, -_CAP, _CAP))
        self._swamped = False
        total, failing = self._by_time(data.rows.weights)
        if is_swamped(data.layout, self._risk, data.rows.weights, total):
            self._swamped = True
            total, failing = self._by_time(data.rows.weights)
        self._total = np.maximum(total, failing)
        sums = np.empty((6, len(data.slots)))
        all_tie_sums(data.layout.bounds, self._total, failing, data.ties == "efron", sums)
        self._q1, self._fq1, self._q2, self._fq2, self._ffq2 = sums[1:]
        self._unit = data.rows.tie_weights / self._total
        self._event_rows = np.flatnonzero(data.event)
        # The event time, by its number, of each event.
        self.time_of_event = np.repeat(np.arange(len(data.slots)), data.counts.astype(np.int64))
        self.times = data.sets.times[data.slots]

    def _by_time(self, values: Floats) -> tuple[Floats, Floats]:
        at_risk, events = np.empty((2, len(self.data.slots)))
        sum_by_time(self.data.layout, self._risk, values, 0, len(events), 0.0, at_risk, events)
        if self._swamped:
            redo_by_time(self.data.layout, self._risk, values, at_risk)
        return at_risk, events

    def _by_row(self, steps: Floats, spared: Floats) -> Floats:
        out = np.empty(len(self._risk))
        add_up = redo_by_row if self._swamped else sum_by_row
        add_up(self.data.layout, steps * self._unit, spared * self._unit, out)
        return out * self._risk

    def _means(self, k: int) -> tuple[Floats, Floats]:
        """The k-th column's sums over the risk set and over the events, both over the risk set's total."""
        at_risk, events = self._by_time(self.data.rows.x[self.fit.columns[k]] * self.data.rows.weights)
        return at_risk / self._total, events / self._total

    def _unsorted(self, values: Floats) -> Floats:
        out = np.empty_like(values)
        out[self.data.order] = values
        return out

    @cached_property
    def _expected(self) -> Floats:
        return self._by_row(self._q1, self._fq1)

    @property
    def linear_predictor(self) -> Floats:
        """Centred on the columns' means, which leave out wild values."""
        return self._unsorted(self._predictor)

    @cached_property
    def martingale(self) -> Floats:
        return self._unsorted(self.data.event - self._expected)

    @property
    def deviance(self) -> Floats:
        event, martingale = self.data.sets.event, self.martingale
        logs = np.log(np.where(event, np.maximum(self._unsorted(self._expected), 1e-300), 1))
        return np.asarray(np.sign(martingale) * np.sqrt(np.maximum(-2 * (martingale + logs), 0)))

    @cached_property
    def schoenfeld(self) -> Floats:
        """Events x columns, by stratum, then time, then row."""
        out = np.empty((len(self.fit.columns), len(self._event_rows)))
        for k, column in enumerate(self.fit.columns):
            mean, tied = self._means(k)
            average = (mean * self._q1 - tied * self._fq1) / self.data.counts
            out[k] = self.data.rows.x[column, self._event_rows] - average[self.time_of_event]
        return out.T

    @property
    def event_weights(self) -> Floats:
        return self.data.rows.weights[self._event_rows]

    def scaled_schoenfeld(self) -> Floats:
        """Each is a noisy estimate of the coefficients at its event's time."""
        weighted = self.schoenfeld * self.event_weights[:, None]
        return np.asarray(self.fit.coef + weighted @ (len(weighted) * self.fit.variance))

    def scores(self) -> Floats:
        """Rows x columns: each row's share of the score."""
        out = np.empty((len(self.fit.columns), len(self._risk)))
        for k, column in enumerate(self.fit.columns):
            mean, tied = self._means(k)
            shares = self._by_row(mean * self._q2 - tied * self._fq2, mean * self._fq2 - tied * self._ffq2)
            shares -= self.data.rows.x[column] * self._expected
            shares[self._event_rows] += self.schoenfeld[:, k]
            out[k, self.data.order] = shares
        return out.T

    def clustered_scores(self, clusters: Ints | None) -> Floats:
        """Clusters x columns: the weighted sums of `scores`. By default each row is a cluster."""
        scores = self.scores()
        scores *= self._unsorted(self.data.rows.weights)[:, None]
        if clusters is None or not scores.shape[1]:
            return scores
        return np.column_stack([np.bincount(clusters, column) for column in scores.T])

    def robust_variance(self, clusters: Ints | None) -> Floats:
        influence = self.clustered_scores(clusters) @ self.fit.variance
        return influence.T @ influence

    def _stratum(self, stratum: int) -> slice:
        return slice(*np.searchsorted(self.data.slots, self.data.sets.bounds[stratum : stratum + 2]))

    def baseline(self, stratum: int = 0) -> tuple[Floats, Floats]:
        """The stratum's event times, and the cumulative hazard of a row at the columns' means."""
        part = self._stratum(stratum)
        return self.times[part], np.cumsum(self._q1[part] * self._unit[part])

    @cached_property
    def _mean_steps(self) -> Floats:
        """Event times x columns: the steps of the hazard, each times its risk set's mean."""
        out = np.empty((len(self.fit.columns), len(self.times)))
        for k in range(len(out)):
            mean, tied = self._means(k)
            out[k] = (mean * self._q2 - tied * self._fq2) * self._unit
        return out.T

    def predict(self, x: Floats, variance: Floats, stratum: int = 0) -> CumulativeHazard:
        """For one row with these uncentred values of the fit's columns."""
        part, centred = self._stratum(stratum), x - self.data.means[self.fit.columns]
        times, hazard = self.baseline(stratum)
        gradient = np.outer(hazard, centred) - np.cumsum(self._mean_steps[part], axis=0)
        spread = np.cumsum(self._q2[part] * self._unit[part] / self._total[part])
        spread += np.einsum("ij,ij->i", gradient @ variance, gradient)
        risk = np.exp(min(float(centred @ self.fit.coef), _CAP))
        return CumulativeHazard(times, risk * hazard, risk * np.sqrt(np.maximum(spread, 0)))
