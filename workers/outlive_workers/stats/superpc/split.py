"""The data of the method, and one division of them into training and held-out rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import eigh

from outlive_workers.arrays import Floats, Ints
from outlive_workers.errors import InputError
from outlive_workers.stats.outcomes import Numbers, Survival
from outlive_workers.stats.superpc.kernels import gather, project
from outlive_workers.stats.superpc.lanczos import lanczos
from outlive_workers.stats.superpc.outcome_fit import OutcomeFit, Regression
from outlive_workers.stats.superpc.scores import GeneScores, gene_scores

FEWEST_GENES = 2
_GENES_AT_ONCE = 512
_NO_VARIANCE = 1e-10  # of the largest eigenvalue


@dataclass(frozen=True)
class Study:
    """Complete rows x genes, with two sets of clinical columns. Either may have none."""

    genes: Floats
    outcome: Survival | Numbers
    adjusted_for: Floats  # stand beside the components in every fit
    decorrelated_from: Floats  # are regressed out of every gene
    s0_quantile: float | None = 0.5

    @cached_property
    def by_gene(self) -> Floats:
        return np.ascontiguousarray(self.genes.T)

    def regression(self, rows: Ints) -> Regression:
        return Regression(self.outcome.take(rows), self.adjusted_for[rows])


@dataclass(frozen=True)
class Components:
    """Each is a weighted mean of the genes, turned so that it rises with the risk, or with the outcome."""

    genes: Ints
    centred: Floats  # genes x rows, the training rows first
    loadings: Floats  # genes x components
    singular_values: Floats
    training: Floats  # rows x components
    held_out: Floats
    coef: Floats  # per component, never negative
    fit: OutcomeFit  # before turning


class Split:
    """All that it learns comes from the training rows."""

    def __init__(self, study: Study, held_out: Ints) -> None:
        self.study, self.held_out = study, held_out
        self.training = np.delete(np.arange(len(study.outcome)), held_out)
        if not len(self.training):
            raise InputError("Supervised principal components need more than one patient.")
        self.genes = study.genes
        self.slopes = np.zeros((0, study.genes.shape[1]))  # clinical columns x genes
        if study.decorrelated_from.shape[1]:
            self._decorrelate(study.decorrelated_from)
        self.scores: GeneScores = gene_scores(self.genes, study.outcome, self.training, study.s0_quantile)

    def _decorrelate(self, clinical: Floats) -> None:
        clinical = clinical - clinical[self.training[0]]
        clinical = clinical - clinical[self.training].mean(axis=0)
        lengths = np.linalg.norm(clinical[self.training], axis=0)
        lengths[lengths == 0] = 1
        inverse = np.linalg.pinv(clinical[self.training] / lengths, rcond=1e-7) / lengths[:, None]
        before = self.genes[self.training]
        before -= before[0].copy()
        self.slopes = inverse @ before
        self.genes = self.genes - clinical @ self.slopes
        # Of a gene that the clinical columns explain, only rounding error is left.
        explained = np.ptp(self.genes[self.training], axis=0) <= 1e-10 * np.ptp(before, axis=0)
        self.genes[:, explained] = 0

    @cached_property
    def training_regression(self) -> Regression:
        return self.study.regression(self.training)

    @cached_property
    def held_out_regression(self) -> Regression:
        return self.study.regression(self.held_out)

    @cached_property
    def _by_gene(self) -> Floats:
        return self.study.by_gene if self.genes is self.study.genes else self.genes.T.copy()

    def components(self, threshold: float, count: int) -> Components:
        """Fewer where the genes span fewer dimensions, and none from fewer than two genes."""
        genes, n = self.scores.passing(threshold), len(self.training)
        if len(genes) < FEWEST_GENES:
            genes = genes[:0]
        centred = self.genes.take(genes, axis=1)[np.append(self.training, self.held_out)].T
        centred -= centred[:, :n].mean(axis=1, keepdims=True)
        axes = _sample_axes(centred[:, :n], count)
        loadings = centred[:, :n] @ axes
        singular_values = np.linalg.norm(loadings, axis=0)
        loadings /= np.abs(loadings).sum(axis=0)
        values = centred.T @ loadings
        fit = self.training_regression.fit(values[:n])
        coef = fit.coef[self.study.adjusted_for.shape[1] :]
        turn = np.where(coef < 0, -1, 1)
        values *= turn
        return Components(
            genes, centred, loadings * turn, singular_values, values[:n], values[n:], np.abs(coef), fit
        )

    def path(self, thresholds: Floats, count: int) -> tuple[Ints, Floats]:
        """For ascending thresholds, the genes kept, and thresholds x rows x components of any sign and scale.

        A component that does not exist is NaN. Each threshold adds its own genes to the Gram matrix of the
        one above, so the whole path costs about as much as its first point.
        """
        rows, n, steps = self.training, len(self.training), len(thresholds)
        reached = np.searchsorted(thresholds, np.nan_to_num(np.abs(self.scores.values), nan=-1), "right")
        kept = np.cumsum(np.bincount(reached, minlength=steps + 1)[::-1])[-2::-1]
        axes, gram = np.zeros((steps, count, len(self.genes))), np.zeros((n, n))
        buffer = np.empty((_GENES_AT_ONCE, n))
        for t in reversed(range(steps)):
            added = np.flatnonzero(reached == t + 1)
            for low in range(0, len(added), _GENES_AT_ONCE):
                block = buffer[: len(added) - low]
                gather(self._by_gene, added[low : low + _GENES_AT_ONCE], rows, block)
                gram += block.T @ block
            if kept[t] >= FEWEST_GENES:
                variances, vectors = lanczos(gram, count)
                found = vectors[_real(variances)]
                axes[t][: len(found), rows] = found
        values = np.zeros_like(axes)
        project(
            self._by_gene, reached * count, axes.reshape(steps * count, -1), values.reshape(steps * count, -1)
        )
        values -= values[:, :, rows].mean(axis=2, keepdims=True)
        values[~axes.any(axis=2)] = np.nan
        return kept, values.transpose(0, 2, 1)

    def held_out_score(self, components: Floats) -> Floats:
        """From one point of `path`: the components weighted by their fit to the training outcome."""
        defined = components[:, ~np.isnan(components[0])]
        coef = self.training_regression.fit(defined[self.training]).coef[self.study.adjusted_for.shape[1] :]
        return defined[self.held_out] @ coef


def _real(variances: Floats) -> Ints:
    """Of ascending eigenvalues, those that are more than rounding error, the largest first."""
    return np.flatnonzero(variances > _NO_VARIANCE * variances[-1])[::-1]


def _sample_axes(block: Floats, count: int) -> Floats:
    """The leading right singular vectors of genes x rows, through the smaller of its two Gram matrices."""
    genes, rows = block.shape
    if not genes:
        return np.empty((rows, 0))
    gram = block @ block.T if genes < rows else block.T @ block
    variances, vectors = eigh(gram, subset_by_index=(max(len(gram) - count, 0), len(gram) - 1))
    real = _real(variances)
    return np.asarray(
        block.T @ vectors[:, real] / np.sqrt(variances[real]) if genes < rows else vectors[:, real]
    )
