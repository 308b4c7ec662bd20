"""What is kept of a fit to all the rows."""

from dataclasses import dataclass

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.learners.base import Fit
from outlive_workers.learners.data import Dataset
from outlive_workers.learners.saved import GeneProfile
from outlive_workers.validation.overlap import Hashes, hash_predictors
from outlive_workers.validation.reliance import gene_profile


@dataclass(frozen=True)
class Final:
    fit: Fit
    scores: Floats  # of the training rows, and so optimistic
    genes: GeneProfile | None
    # Per training row, the hash of its predictors.
    hashes: Hashes
    # Why the learner gave no model; `fit` is then the empty one.
    refusal: str = ""


def describe_fit(fit: Fit, data: Dataset, refusal: str = "") -> Final:
    x = fit.model.predictors.matrix_of(data)
    scores = fit.model.scores(x)
    return Final(fit, scores, gene_profile(fit.model, x, scores), hash_predictors(x), refusal)


def selected_columns(fit: Fit) -> Ints:
    """Where the selected genes stand among the model's own; -1 for one that the model does not read."""
    positions = fit.model.predictors.positions
    columns = np.full(max(positions.max(initial=0), fit.selected.max(initial=0)) + 1, -1)
    columns[positions] = np.arange(len(positions))
    return columns[fit.selected]


def selected_values(fit: Fit) -> Floats:
    """The coefficients of the selected genes; NaN if the model has none."""
    coefficients = fit.model.coefficients()
    if coefficients is None:
        return np.full(len(fit.selected), np.nan)
    return np.append(coefficients, 0.0)[selected_columns(fit)]
