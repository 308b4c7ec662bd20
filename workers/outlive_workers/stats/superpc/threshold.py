"""The cross-validation of the threshold, and the summary that the reduced predictor's shares."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.stats.superpc.scores import GeneScores
from outlive_workers.stats.superpc.split import FEWEST_GENES, Split, Study


@dataclass(frozen=True)
class Curve:
    """Geometric means over the held-out sets that have a value, as components x settings, and a band."""

    settings: Floats
    genes: Floats  # the mean number kept
    sets: Ints  # how many have a value for the first component
    statistic: Floats
    lower: Floats
    upper: Floats
    # Of a typical fit of one component to a number; None for survival.
    residual_df: int | None

    def best(self) -> int | None:
        """The setting at which the first component does best, if any has a value.

        At the far end only a set or two keep any gene, and their luck must not decide.
        """
        backed = ~np.isnan(self.statistic[0]) & (2 * self.sets >= self.sets.max())
        return int(np.argmax(np.where(backed, self.statistic[0], -1))) if backed.any() else None


@dataclass(frozen=True)
class HeldOut:
    """What one held-out set says of each setting."""

    genes: Ints
    statistics: Floats  # settings x components
    residual_df: int | None  # before any component is fitted
    scores: Floats | None = None  # settings x held-out rows


@dataclass(frozen=True)
class Search:
    study: Study
    thresholds: Floats
    components: int
    with_scores: bool = False


def threshold_grid(scores: GeneScores, count: int, fewest: int, most: int | None) -> Floats:
    """Evenly spaced, from where `most` genes pass to where `fewest` do."""
    sizes = np.abs(scores.values[~np.isnan(scores.sd)])
    if not len(sizes):
        return np.zeros(1)
    shares = np.minimum(np.array([most or len(sizes), fewest]) / len(sizes), 1)
    low, high = np.quantile(sizes, 1 - shares)
    return np.unique(np.linspace(low, high, count))


def full_grid(scores: GeneScores, count: int) -> Floats:
    """Evenly spaced, from 0 to the last threshold that leaves enough genes. There must be one."""
    return np.linspace(0, np.sort(np.abs(scores.values[~np.isnan(scores.sd)]))[-FEWEST_GENES], count)


def try_thresholds(search: Search, held_out: Ints) -> HeldOut:
    """Builds the components without the held-out rows, and tests them on those."""
    split = Split(search.study, held_out)
    genes, path = split.path(search.thresholds, search.components)
    statistics = split.held_out_regression.statistics(path[:, held_out])
    scores = np.array([split.held_out_score(point) for point in path]) if search.with_scores else None
    return HeldOut(genes, statistics, split.held_out_regression.clinical_only.residual_df, scores)


def summarise(settings: Floats, sets: Sequence[HeldOut]) -> Curve:
    statistics = np.array([one.statistics.T for one in sets])
    # A statistic of exactly 0 has no logarithm, and is as poor as one within rounding of it.
    logs, count = np.log(np.maximum(statistics, 1e-12)), (~np.isnan(statistics)).sum(axis=0)
    mean = np.nansum(logs, axis=0) / np.where(count > 0, count, np.nan)
    error = np.sqrt(np.nansum((logs - mean) ** 2, axis=0) / np.where(count > 1, count * (count - 1), np.nan))
    genes = np.mean([one.genes for one in sets], axis=0)
    dfs = [one.residual_df - 1 for one in sets if one.residual_df is not None]
    residual_df = round(float(np.mean(dfs))) if dfs else None
    statistic, lower, upper = np.exp([mean, mean - error, mean + error])
    return Curve(settings, genes, count[0], statistic, lower, upper, residual_df)


def prevalidate(search: Search, held_out: Sequence[Ints], sets: Sequence[HeldOut]) -> Curve:
    """Pools the held-out scores of each repeat, which the training fits have turned the same way, and fits
    them once. The sets of one repeat follow one another, and hold every row once."""
    n = len(search.study.outcome)
    regression, pooled = search.study.regression(np.arange(n)), np.empty((len(search.thresholds), n))
    repeats, filled = [], 0
    for rows, one in zip(held_out, sets, strict=True):
        pooled[:, rows] = one.scores
        filled += len(rows)
        if filled % n == 0:
            statistics = regression.statistics(pooled[:, :, None])
            repeats.append(HeldOut(one.genes, statistics, regression.clinical_only.residual_df))
    return summarise(search.thresholds, repeats)
