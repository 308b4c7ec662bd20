"""Notices a matrix that is not on a log scale, which every gene model assumes."""

from dataclasses import dataclass

import numpy as np

from outlive_workers.cohort.cohort import Expression
from outlive_workers.cohort.steps.apply import Step
from outlive_workers.cohort.steps.genes import FilterCounts
from outlive_workers.cohort.steps.scales import LogCpm, LogMatrix
from outlive_workers.wording import number

# No logarithm of an intensity or a count comes near this.
BEYOND_LOGS = 40
# A smaller panel is no library: its total says more about its genes than about the sequencing depth.
LEAST_GENES_IN_LIBRARY = 20


@dataclass(frozen=True)
class Suggestion:
    text: str
    steps: list[Step]


def suggest_steps(matrix: Expression) -> Suggestion | None:
    rows, genes = matrix.values.shape
    sample = matrix.values[:: max(1, rows // 100), :: max(1, genes // 4000)]
    known = sample[~np.isnan(sample)]
    # A stray column, such as an age among the genes, does not make a matrix unlogged.
    if not known.size or (sample > BEYOND_LOGS).any(axis=0).sum() < min(genes, 2 + sample.shape[1] // 100):
        return None
    low, middle, high = np.quantile(known, [0.01, 0.5, 0.99])
    if high - middle < 1.5 * (middle - low):
        return None
    lowest, highest = np.nanmin(matrix.values), number(np.nanmax(matrix.values))
    whole = lowest >= 0 and (known == np.rint(known)).all()
    if whole and matrix.present is None and genes >= LEAST_GENES_IN_LIBRARY:
        return Suggestion(
            f"The matrix looks like raw counts: whole numbers up to {highest}. Filter low counts and turn "
            "them into log-CPM, or sequencing depth and a few large values will dominate the results.",
            [FilterCounts(), LogCpm()],
        )
    return Suggestion(
        f"The matrix does not look log-transformed: its values run up to {highest}. Take their logarithm, "
        "or a few large values will dominate the results.",
        [LogMatrix(floor=0 if lowest < 0 else None)],
    )
