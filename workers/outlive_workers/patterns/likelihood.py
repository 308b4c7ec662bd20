"""How much more a sample looks like the samples of some patterns than like the controls."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import Field

from outlive_workers.arrays import Bools, Floats, FloatsField, IntsField, Plain
from outlive_workers.patterns.discovery import super_pattern
from outlive_workers.patterns.normalise import bandwidths
from outlive_workers.patterns.search import Pattern

# Added to both densities, per standard deviation, so that an outlier is evidence for neither.
_BACKGROUND = 0.01


def _density(values: Floats, centres: Floats, widths: Floats) -> Floats:
    total = np.zeros(values.shape)
    for centre in centres:
        total += np.exp(-0.5 * np.minimum(np.abs(values - centre) / widths, 30) ** 2)
    return total / (len(centres) * math.sqrt(2 * math.pi) * widths)


class Evidence(Plain):
    """One class's patterns. Each is its rows and columns of `cases`, whose columns are `genes`."""

    genes: IntsField
    cases: FloatsField
    controls: FloatsField
    widths: FloatsField
    background: FloatsField
    patterns: list[tuple[IntsField, IntsField]] = Field(min_length=1)

    @classmethod
    def of(cls, patterns: Sequence[Pattern], values: Floats, target: Bools) -> Self:
        whole = super_pattern(patterns)
        values = values[:, whole.genes]
        return cls(
            genes=whole.genes,
            cases=values[whole.samples],
            controls=values[~target],
            widths=bandwidths(values[~target]),
            background=_BACKGROUND / values.std(axis=0, ddof=1),
            patterns=[
                (np.searchsorted(whole.samples, one.samples), np.searchsorted(whole.genes, one.genes))
                for one in patterns
            ],
        )

    def log_ratio(self, values: Floats) -> Floats:
        """Per row, the mean over the patterns of the mean over their genes."""
        values, total = values[:, self.genes], np.zeros(len(values))
        among_controls = _density(values, self.controls, self.widths) + self.background
        for samples, genes in self.patterns:
            within = _density(values[:, genes], self.cases[np.ix_(samples, genes)], self.widths[genes])
            total += np.log((within + self.background[genes]) / among_controls[:, genes]).mean(axis=1)
        return total / len(self.patterns)
