"""The leading principal components of a matrix of samples x genes."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from outlive_workers.arrays import Floats


@dataclass(frozen=True)
class Components:
    scores: Floats  # samples x components
    shares: Floats  # of the total variance


def centred(values: Floats) -> Floats:
    """Each gene minus its mean, with 0 for a missing value."""
    missing = np.isnan(values)
    means = np.where(missing, 0, values).sum(axis=0) / np.maximum((~missing).sum(axis=0), 1)
    return np.where(missing, 0, values - means)


def principal_components(values: Floats, count: int) -> Components:
    """Of centred, unscaled genes. The score furthest from 0 is positive, so that the signs are repeatable."""
    x = centred(values)
    wide = x.shape[0] <= x.shape[1]
    gram = x @ x.T if wide else x.T @ x
    count = min(count, len(gram))
    variances, vectors = eigh(gram, subset_by_index=(len(gram) - count, len(gram) - 1))
    variances, vectors = np.maximum(variances[::-1], 0), vectors[:, ::-1]
    scores = vectors * np.sqrt(variances) if wide else x @ vectors
    scores *= np.sign(scores[np.abs(scores).argmax(axis=0), np.arange(count)])
    return Components(scores, variances / (np.trace(gram) or np.nan))
