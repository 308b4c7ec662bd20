"""The score test for adding x g(t) to a Cox model: `cox.zph` of R's survival, since version 3."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.stats.chi_square import ChiSquare
from outlive_workers.stats.cox.hazards import Hazards
from outlive_workers.stats.cox.inference import quadratic_test
from outlive_workers.stats.cox.likelihood import approximate, workspace
from outlive_workers.stats.kaplan_meier import kaplan_meier
from outlive_workers.stats.outcomes import Survival

Transform = Literal["km", "rank", "identity", "log"]


def transformed(times: Floats, outcome: Survival, transform: Transform) -> Floats:
    """g at these times. The logarithm needs them positive."""
    if transform == "km":
        return 1 - kaplan_meier(outcome).before(times)
    if transform == "rank":
        stops = np.sort(outcome.time)
        return (np.searchsorted(stops, times) + np.searchsorted(stops, times, "right") + 1) / 2
    return np.log(times) if transform == "log" else times


@dataclass(frozen=True)
class Drift:
    """The scores for a change of each coefficient with time, and their variance."""

    score: Floats
    variance: Floats
    testable: Bools

    def test(self, positions: Ints) -> ChiSquare:
        """Of these columns of the fit, less those without an estimate."""
        used = positions[self.testable[positions]]
        return quadratic_test(self.score[used], self.variance[np.ix_(used, used)])


def drift(hazards: Hazards, g: Floats) -> Drift:
    """`g` has a value for each of `hazards.times`."""
    data, fit, p = hazards.data, hazards.fit, len(hazards.fit.columns)
    g = g - np.average(g, weights=data.counts) if np.ptp(g) else np.zeros(len(g))
    scratch = workspace(data.rows, p)

    def information(time_weights: Floats) -> Floats:
        rows = data.rows._replace(tie_weights=data.rows.tie_weights * time_weights)
        lower, efron = np.empty((p, p)), data.ties == "efron"
        approximate(
            data.layout, rows, fit.columns, fit.coef, efron, *scratch, np.empty(p), lower, np.empty(p)
        )
        return lower + np.tril(lower, -1).T

    plain, first, second = (information(g**power) for power in range(3))
    if not np.isfinite([plain, second]).all():
        return Drift(np.zeros(p), np.zeros((p, p)), np.zeros(p, np.bool_))
    used = np.flatnonzero(fit.estimable & (np.diag(plain) > 0))
    sd = np.sqrt(np.diag(plain)[used])
    cross = first[used] / sd[:, None]
    correlations = plain[np.ix_(used, used)] / np.outer(sd, sd)
    variance = second - cross.T @ np.linalg.pinv(correlations, rcond=1e-14, hermitian=True) @ cross
    score = (g[hazards.time_of_event] * hazards.event_weights) @ hazards.schoenfeld
    # A column that is informative at a single time cannot change with time.
    return Drift(score, variance, fit.estimable & (np.diag(variance) > 1e-9 * np.diag(second)))
