"""The maximally selected log-rank statistic, as R's maxstat defines it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from outlive_workers.arrays import Floats, Ints
from outlive_workers.stats.chi_square import SMALLEST_P
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.risk_sets import risk_sets

# Statistics this close are equal but for rounding.
SLACK = 1e-9
_MOST_SHUFFLED = 20_000  # rows
_LIMIT_CUTS = 1000
# How far a random walk's maximum falls short of Brownian motion's, in standard deviations of a step.
_SIEGMUND = 0.5826


@dataclass(frozen=True)
class Candidates:
    """The low group of a cut is the rows with marker <= cut."""

    cuts: Floats
    low_sizes: Ints
    scores: Floats  # per row, in the marker's order
    scales: Floats  # per cut, 1 / the standard deviation of the low group's summed scores
    statistics: Floats

    @property
    def best(self) -> int:
        return int((self.statistics >= self.statistics.max() - SLACK).argmax())

    @property
    def in_the_limit(self) -> bool:
        """Whether the rows are many, and so many of them matter on each side that their sums are normal."""
        n, squares = len(self.scores), self.scores**2
        smallest_side = min(self.low_sizes[0], n - self.low_sizes[-1]) / n
        return bool(n > _MOST_SHUFFLED and smallest_side * squares.sum() ** 2 > 100 * (squares @ squares))


def candidates(outcome: Survival, marker: Floats, min_share: float) -> Candidates:
    """There are none if no cut leaves `min_share` on both sides, or if all patients fare alike."""
    sets, n = risk_sets(outcome), len(marker)
    scores = outcome.event - np.cumsum(sets.events / (1 + sets.at_risk - sets.sum_ending()))[sets.last]
    scores = (scores - scores.mean())[np.argsort(marker, kind="stable")]
    cuts, counts = np.unique(marker, return_counts=True)
    sizes = np.cumsum(counts)
    allowed = (sizes >= np.floor(n * min_share)) & (sizes <= min(np.floor(n * (1 - min_share)), n - 1))
    allowed &= scores @ scores > SLACK
    cuts, sizes = cuts[allowed], sizes[allowed]
    scales = 1 / np.sqrt(sizes / n * (n - sizes) / (n - 1) * (scores @ scores))
    return Candidates(cuts, sizes, scores, scales, np.abs(np.cumsum(scores)[sizes - 1]) * scales)


def shuffled_maxima(found: Candidates, batch: tuple[int, int]) -> Floats:
    """The largest statistic in each of a batch of permutations, given as its seed and size."""
    seed, size = batch
    shuffled = np.tile(found.scores, (size, 1))
    np.random.default_rng(seed).permuted(shuffled, axis=1, out=shuffled)
    sums = np.cumsum(shuffled, axis=1, out=shuffled)[:, found.low_sizes - 1]
    maxima: Floats = (np.abs(sums) * found.scales).max(axis=1)
    return maxima


def limiting_maxima(found: Candidates, count: int, seed: int) -> Floats:
    """Draws from the limit of `shuffled_maxima` (Lausen and Schumacher 1992), at a cost free of the rows.

    In half the log odds of the low group, the statistic is an Ornstein-Uhlenbeck process. It is drawn at
    some of the cuts, and Siegmund's correction allows for those between them.
    """
    clock = np.log(found.low_sizes / (len(found.scores) - found.low_sizes)) / 2
    drawn = np.unique(np.searchsorted(clock, np.linspace(clock[0], clock[-1], _LIMIT_CUTS)))
    rng = np.random.default_rng(seed)
    statistic = rng.standard_normal(count)
    maxima = np.abs(statistic)
    for gap, cuts in zip(np.diff(clock[drawn]), np.diff(drawn), strict=True):
        statistic = np.exp(-gap) * statistic + np.sqrt(-np.expm1(-2 * gap)) * rng.standard_normal(count)
        maxima = np.maximum(maxima, np.abs(statistic) + _SIEGMUND * np.sqrt(2 * gap) * (1 - cuts**-0.5))
    return maxima


def permutation_p(found: Candidates, maxima: Floats) -> float:
    return (1 + int(np.count_nonzero(maxima >= found.statistics.max() - SLACK))) / (1 + len(maxima))


def _bounded(p: float, maximum: float) -> float:
    """A correction never falls below the p-value of the best cut alone, though these approximations can."""
    return float(np.clip(p, max(2 * ndtr(-maximum), SMALLEST_P), 1))


def lausen_schumacher_p(maximum: float, min_share: float) -> float:
    if maximum < 1:
        return 1.0
    density = np.exp(-(maximum**2) / 2) / np.sqrt(2 * np.pi)
    span = 2 * np.log((1 - min_share) / min_share)
    return _bounded(density * (4 / maximum + (maximum - 1 / maximum) * span), maximum)


def improved_bonferroni_p(found: Candidates) -> float:
    """Lausen, Sauerbrei and Schumacher (1994)."""
    maximum = float(found.statistics.max())
    odds = found.low_sizes / (len(found.scores) - found.low_sizes)
    t = np.sqrt(1 - odds[:-1] / odds[1:])
    between = np.exp(-(maximum**2) / 2) / np.pi * (t - (maximum**2 / 4 - 1) * t**3 / 6).sum()
    return _bounded(2 * ndtr(-maximum) + between, maximum)
