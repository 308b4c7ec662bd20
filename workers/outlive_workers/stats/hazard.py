"""The hazard over time: smoothed with Mueller and Wang's boundary kernels, and as a histogram.

Both follow R's muhaz. With delayed entry they begin at the first entry instead of at 0.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import digamma, zeta

from outlive_workers.arrays import Floats
from outlive_workers.stats.kaplan_meier import Curve, Z, ratio
from outlive_workers.stats.outcomes import Survival

Boundary = Literal["both", "left", "none"]

GRID_POINTS = 101
LEAST_AT_RISK = 10


@dataclass(frozen=True)
class SmoothHazard:
    bandwidth: float
    times: Floats
    hazard: Floats
    se: Floats

    @property
    def peak(self) -> int:
        return int(self.hazard.argmax())

    def limits(self) -> tuple[Floats, Floats]:
        """On the log scale, so they are undefined where the hazard is 0, and explode near it."""
        with np.errstate(all="ignore"):
            spread = np.where(self.hazard > 1e-12, np.exp(Z * self.se / self.hazard), np.nan)
            return self.hazard / spread, self.hazard * spread


def origin(outcome: Survival) -> float:
    return 0.0 if outcome.start is None else float(outcome.start.min())


def default_end(curve: Curve) -> float:
    """The time at which 10 remain at risk, or else the last time."""
    enough = np.flatnonzero(curve.at_risk >= LEAST_AT_RISK)
    if not len(enough) or enough[-1] == len(curve.times) - 1:
        return float(curve.times[-1])
    around = [enough[-1] + 1, enough[-1]]
    return float(np.interp(LEAST_AT_RISK, curve.at_risk[around], curve.times[around]) or curve.times[-1])


def default_bandwidth(span: float, events: int) -> float:
    """It shrinks at the rate that is best for a kernel estimate, and has two significant digits."""
    return float(f"{span / (3 * max(events, 1) ** 0.2):.2g}")


def smooth_hazard(curve: Curve, bandwidth: float, end: float, boundary: Boundary = "both") -> SmoothHazard:
    slots = np.flatnonzero(curve.events)
    times, n, d = curve.times[slots], curve.at_risk[slots], curve.events[slots]
    # Tied events leave one by one: 1/n + 1/(n - 1) + ..., and likewise the squares.
    jumps, squares, tied = 1 / n, 1 / n**2, d > 1
    jumps[tied] = digamma(n[tied] + 1) - digamma(n[tied] - d[tied] + 1)
    squares[tied] = zeta(2, n[tied] - d[tied] + 1) - zeta(2, n[tied] + 1)
    start = origin(curve.outcome)
    grid = np.linspace(start, end, GRID_POINTS)
    hazard, variance = np.empty(GRID_POINTS), np.empty(GRID_POINTS)
    for k, x in enumerate(grid.tolist()):
        near = slice(*np.searchsorted(times, [x - 1.001 * bandwidth, x + 1.001 * bandwidth]))
        q, u = 1.0, (x - times[near]) / bandwidth
        if boundary != "none" and x - start < bandwidth:
            q = (x - start) / bandwidth
        elif boundary == "both" and x > end - bandwidth:
            q, u = (end - x) / bandwidth, -u
        shape = 12 * (1 + u) / (1 + q) ** 4 * (u * (1 - 2 * q) + (3 * q * q - 2 * q + 1) / 2)
        shape[(u <= -1) | (u > q)] = 0
        hazard[k], variance[k] = shape @ jumps[near], shape**2 @ squares[near]
    return SmoothHazard(bandwidth, grid, np.maximum(hazard, 0) / bandwidth, np.sqrt(variance) / bandwidth)


@dataclass(frozen=True)
class Histogram:
    """The bins are [cuts[k], cuts[k + 1])."""

    width: float
    cuts: Floats
    events: Floats
    person_time: Floats

    @property
    def hazard(self) -> Floats:
        return ratio(self.events, self.person_time)


def hazard_histogram(outcome: Survival, width: float | None = None) -> Histogram:
    start = origin(outcome)
    span = float(outcome.time.max()) - start
    width = width or span / (8 * max(int(outcome.event.sum()), 1) ** 0.2)
    cuts = start + width * np.arange(np.ceil(span / width) + 1)

    def time_before(ends: Floats) -> Floats:
        """Per bin, the time spent in it by rows followed from the origin to `ends`."""
        bins = np.searchsorted(cuts, ends, "right") - 1
        beyond = len(ends) - np.cumsum(np.bincount(bins, minlength=len(cuts)))
        return (np.bincount(bins, ends - cuts[bins], len(cuts)) + width * beyond)[:-1]

    person_time = time_before(outcome.time) - (0 if outcome.start is None else time_before(outcome.start))
    events = np.diff(np.searchsorted(np.sort(outcome.time[outcome.event]), cuts)).astype(np.float64)
    return Histogram(width, cuts, events, person_time)
