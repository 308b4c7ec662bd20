"""The data of the method, and one division of them into training and held-out rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import eigh

from outlive_workers.arrays import Floats, Ints
from outlive_workers.errors import InputError
from outlive_workers.stats.outcomes import Numbers, Survival
from outlive_workers.stats.superpc.kernels import gather
from outlive_workers.stats.superpc.lanczos import lanczos
from outlive_workers.stats.superpc.outcome_fit import OutcomeFit, Regression
from outlive_workers.stats.superpc.scores import GeneScores, gene_scores

FEWEST_GENES = 2
_NO_VARIANCE = 1e-10  # of the largest eigenvalue


@dataclass(frozen=True)
class Study:
    """Complete rows x genes, with two sets of clinical columns. Either may have none."""

    genes: Floats
    outcome: Survival | Numbers
    adjusted_for: Floats  # stand beside the components in every fit
    decorrelated_from: Floats  # are regressed out of every gene
    s0_quantile: float | None = 0.5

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

    def _centred(self, genes: Ints) -> Floats:
        """Rows x these genes, less their training means. The training rows come first."""
        centred = np.empty((len(self.genes), len(genes)))
        gather(self.genes, np.append(self.training, self.held_out), genes, self.scores.means[genes], centred)
        return centred

    def components(self, threshold: float, count: int) -> Components:
        """Fewer where the genes span fewer dimensions, and none from fewer than two genes."""
        genes, n = self.scores.passing(threshold), len(self.training)
        if len(genes) < FEWEST_GENES:
            genes = genes[:0]
        centred = self._centred(genes).T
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
        n, steps = len(self.training), len(thresholds)
        # From the smallest score. Genes without one come last.
        sizes = np.abs(self.scores.values)
        order = np.argsort(sizes)[: np.count_nonzero(~np.isnan(sizes))]
        starts = np.searchsorted(sizes[order], thresholds)
        kept = len(order) - starts
        added = [np.sort(genes) for genes in np.split(order, starts)[1:]]
        blocks = np.split(self._centred(np.concatenate(added)), starts[1:] - starts[0], axis=1)
        axes, variances, gram = np.zeros((steps, count, n)), np.full((steps, count), np.nan), np.zeros((n, n))
        for t in reversed(range(steps)):
            gram += blocks[t][:n] @ blocks[t][:n].T
            if kept[t] >= FEWEST_GENES:
                found, vectors = lanczos(gram, count)
                real = _real(found)
                axes[t, : len(real)], variances[t, : len(real)] = vectors[real], found[real]
        held_out = np.zeros((steps * count, len(self.held_out)))
        for t, block in enumerate(blocks):
            # These genes belong to this threshold and to all the lower ones.
            held_out[: (t + 1) * count] += axes[: t + 1].reshape(-1, n) @ block[:n] @ block[n:].T
        values = np.empty((steps, count, len(self.genes)))
        values[:, :, self.training] = axes * variances[:, :, None]
        values[:, :, self.held_out] = held_out.reshape(steps, count, len(self.held_out))
        values[np.isnan(variances)] = np.nan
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
