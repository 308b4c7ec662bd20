"""How much of a score is left when genes are missing, without keeping the training patients.

Each gene contributes weight x value to the score. The model keeps a factor of the covariance of those
contributions, with at most `RANK` rows: exact for that many genes or patients, and beyond it exact along the
score and a random projection across it.
"""

import numpy as np

from outlive_workers.arrays import Bools, Floats
from outlive_workers.learners.base import Model
from outlive_workers.learners.saved import GeneProfile, SavedModel

RANK = 64
LOWEST_CORRELATION = 0.9


def gene_profile(model: Model, x: Floats, scores: Floats) -> GeneProfile | None:
    """From the training rows and their scores."""
    predictors = model.predictors
    if not predictors.genes:
        return None
    genes = x[:, : len(predictors.genes)]
    weights = _gene_weights(model, x, scores)
    factor = _shorten(genes, genes @ weights) * (weights / np.sqrt(max(len(x) - 1, 1)))
    # Principal axes depend on the covariance alone, so no row is a patient.
    factor = np.linalg.eigh(factor @ factor.T)[1][:, -min(RANK, len(weights)) :].T @ factor
    scale = float(np.abs(factor).max()) or 1.0
    return GeneProfile(
        lowest=genes.min(axis=0) + predictors.gene_means,
        highest=genes.max(axis=0) + predictors.gene_means,
        loadings=(factor / scale).astype(np.float16),
        scale=scale,
    )


def _gene_weights(model: Model, x: Floats, scores: Floats) -> Floats:
    """The coefficients or, for a model without any, those of a linear likeness of its scores."""
    count, coefficients = len(model.predictors.genes), model.coefficients()
    if coefficients is not None:
        return coefficients[:count]
    sds = x.std(axis=0)
    z = x / np.where(sds > 0, sds, 1)
    scores = scores - scores.mean()
    penalty = 0.01 * max(z.shape)
    if z.shape[1] <= len(z):
        weights = np.linalg.solve(z.T @ z + penalty * np.eye(z.shape[1]), z.T @ scores)
    else:
        weights = z.T @ np.linalg.solve(z @ z.T + penalty * np.eye(len(z)), scores)
    return np.asarray(weights / np.where(sds > 0, sds, 1))[:count]


def _shorten(genes: Floats, score: Floats) -> Floats:
    """At most `RANK` rows with about the same cross-product."""
    n, count = genes.shape
    if n <= RANK:
        return genes
    if count <= RANK:
        return np.asarray(np.linalg.qr(genes, mode="r"))
    basis = np.linalg.qr(np.column_stack([score, np.random.default_rng(0).standard_normal((n, RANK - 1))]))[0]
    basis[:, 1:] *= np.sqrt((n - 1) / (RANK - 1))
    return np.asarray(basis.T @ genes)


def _loadings(saved: SavedModel) -> Floats:
    assert saved.genes is not None
    return saved.genes.loadings.reshape(-1, len(saved.genes.lowest)).astype(np.float64)


def remaining_correlation(saved: SavedModel, missing: Bools) -> Floats:
    """Per row of `missing`, how the genes' score without those genes correlates with their full score."""
    correlation = np.ones(len(missing))
    rows = np.flatnonzero(missing.any(axis=1))
    if not len(rows):
        return correlation
    if saved.genes is None:
        # A published signature: its genes are taken as independent.
        weights = saved.model.coefficients()
        assert weights is not None
        shares = (weights[: missing.shape[1]] * saved.model.predictors.gene_sds) ** 2
        correlation[rows] = np.sqrt(~missing[rows] @ shares / shares.sum()) if shares.any() else 1
        return correlation
    loadings = _loadings(saved)
    full, kept = loadings.sum(axis=1), ~missing[rows] @ loadings.T
    if full.any():
        lengths = np.linalg.norm(kept, axis=1) * np.linalg.norm(full)
        correlation[rows] = kept @ full / np.where(lengths > 0, lengths, 1)
    return correlation


def gene_score_sd(saved: SavedModel) -> float:
    """The spread, in training, of the genes' part of the score."""
    return float(np.linalg.norm(_loadings(saved).sum(axis=1)) * saved.genes.scale) if saved.genes else np.nan
