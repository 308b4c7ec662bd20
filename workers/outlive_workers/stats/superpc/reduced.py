"""Gene importance, and the predictor that soft-thresholding it reduces to fewer genes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.stats.clustering import unit_rows
from outlive_workers.stats.superpc.split import Components, Split, Study
from outlive_workers.stats.superpc.threshold import HeldOut

Signs = Literal["both", "positive", "negative"]


@dataclass(frozen=True)
class Reduced:
    """A component with no gene left is NaN."""

    weights: Floats  # the genes that passed x components
    training: Floats  # rows x components
    held_out: Floats

    def score(self, values: Floats, coef: Floats) -> Floats:
        """One number per row. Components and coefficients are both turned, so it rises with the risk."""
        return np.asarray(np.nansum(values * coef, axis=1) / max(int(self.weights.any(axis=0).sum()), 1))

    def gene_weights(self, coef: Floats) -> Floats:
        """Of the centred genes that passed, in `score`."""
        return self.score(self.weights / np.maximum(np.count_nonzero(self.weights, axis=0), 1), coef)


@dataclass(frozen=True)
class Shrinking:
    study: Study
    threshold: float
    components: int
    shrinkages: Floats
    signs: Signs


def importance(components: Components, signs: Signs = "both") -> Floats:
    """The inner product of each gene that passed with each component, over the training rows."""
    values = components.centred[:, : len(components.training)] @ components.training
    return np.asarray(
        np.clip(values, 0 if signs == "positive" else -np.inf, 0 if signs == "negative" else np.inf)
    )


def correlations(split: Split, components: Components) -> Floats:
    """Of every gene with each component, over the training rows. NaN for a constant gene."""
    genes = unit_rows(split.genes[split.training].T)
    return np.where(genes.any(axis=1, keepdims=True), genes @ unit_rows(components.training.T).T, np.nan)


def shrinkage_grid(importances: Floats, count: int) -> Floats:
    return np.asarray(np.arange(count) / count * np.abs(importances).max(initial=0))


def reduce(components: Components, importances: Floats, shrinkage: float) -> Reduced:
    weights = np.sign(importances) * np.maximum(np.abs(importances) - shrinkage, 0)
    genes, n = np.count_nonzero(weights, axis=0), len(components.training)
    values = components.centred.T @ weights / np.where(genes > 0, genes, np.nan)
    return Reduced(weights, values[:n], values[n:])


def held_out_curve(split: Split, components: Components, shrinking: Shrinking) -> HeldOut:
    """The genes and the scores are those of the first reduced component."""
    importances, steps = importance(components, shrinking.signs), len(shrinking.shrinkages)
    genes, statistics = np.zeros(steps, np.int64), np.full((steps, shrinking.components), np.nan)
    scores, regression = np.full((steps, len(split.held_out)), np.nan), split.held_out_regression
    for k, shrinkage in enumerate(shrinking.shrinkages if importances.size else ()):
        reduced = reduce(components, importances, shrinkage)
        genes[k], scores[k] = np.count_nonzero(reduced.weights[:, 0]), reduced.held_out[:, 0]
        statistics[k, : importances.shape[1]] = regression.statistics(reduced.held_out[None])[0]
    return HeldOut(genes, statistics, regression.clinical_only.residual_df, scores)


def try_shrinkages(shrinking: Shrinking, held_out: Ints) -> tuple[HeldOut, Floats]:
    """Also gives every gene's importance for each component, without the held-out rows."""
    split = Split(shrinking.study, held_out)
    components = split.components(shrinking.threshold, shrinking.components)
    of_all = np.zeros((split.genes.shape[1], shrinking.components))
    of_all[components.genes, : len(components.coef)] = importance(components)
    return held_out_curve(split, components, shrinking), of_all


def stability(importances: Sequence[Floats]) -> tuple[Floats, Floats]:
    """From one component's importances per held-out set: a gene's median rank, and how often it passed."""
    ranks = []
    for values in importances:
        sizes = -np.abs(values)
        ordered = np.sort(sizes)
        ranks.append(
            (np.searchsorted(ordered, sizes, "left") + np.searchsorted(ordered, sizes, "right") + 1) / 2
        )
    return np.median(ranks, axis=0), np.mean(np.array(importances) != 0, axis=0)


def group_cuts(training: Floats, count: int) -> Floats:
    return np.quantile(training, np.arange(1, count) / count)


def groups(training: Floats, values: Floats, count: int) -> Ints:
    """From 0, cut at the training quantiles. A value at a cut goes down, and the outer groups have no end."""
    return np.searchsorted(group_cuts(training, count), values, "left")
