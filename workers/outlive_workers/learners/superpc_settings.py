"""The settings that the learner and the analysis of supervised principal components share."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from outlive_workers.arrays import Floats, Ints
from outlive_workers.learners.tuning import assign_folds
from outlive_workers.options import ADVANCED, Options
from outlive_workers.seeds import derive_seed
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.superpc.scores import GeneScores
from outlive_workers.stats.superpc.split import FEWEST_GENES, Study
from outlive_workers.stats.superpc.threshold import threshold_grid
from outlive_workers.wording import counted, number

REFERENCES = (
    "Bair E, Tibshirani R (2004). Semi-supervised methods to predict patient survival from gene expression "
    "data. PLoS Biology 2:e108.",
    "Bair E, Hastie T, Paul D, Tibshirani R (2006). Prediction by supervised principal components. Journal "
    "of the American Statistical Association 101:119–137.",
)


class SuperpcSettings(Options):
    threshold: float | None = Field(
        None,
        ge=0,
        title="Threshold",
        description="Genes whose score is at least this large, in either direction, form the components.",
        json_schema_extra={"x-placeholder": "Tuned"},
    )
    components: int = Field(3, ge=1, le=5, title="Components")
    decorrelate: bool = Field(
        False,
        title="Decorrelate the genes",
        description="Regress the clinical terms out of every gene, to look for what they do not carry.",
        json_schema_extra=ADVANCED,
    )
    s0_quantile: float | None = Field(
        0.5,
        ge=0,
        le=1,
        title="Damping of the scores",
        description="This quantile of the genes' standard errors is added to each. Empty gives plain z or t.",
        json_schema_extra={**ADVANCED, "x-placeholder": "None"},
    )
    thresholds: int = Field(20, ge=2, le=200, title="Thresholds to try", json_schema_extra=ADVANCED)
    min_genes: int = Field(
        5, ge=FEWEST_GENES, le=1_000_000, title="Genes at the highest threshold", json_schema_extra=ADVANCED
    )
    max_genes: int | None = Field(
        None,
        ge=FEWEST_GENES,
        le=1_000_000,
        title="Genes at the lowest threshold",
        json_schema_extra={**ADVANCED, "x-placeholder": "All"},
    )
    inner_folds: int | None = Field(
        None,
        ge=2,
        le=50,
        title="Inner folds",
        description="By default 2 for survival and 10 for a number. With censoring, drawn five times.",
        json_schema_extra=ADVANCED,
    )

    @model_validator(mode="after")
    def _genes_ascend(self) -> Self:
        if self.max_genes is not None and self.max_genes < self.min_genes:
            raise ValueError("the lowest threshold cannot keep fewer genes than the highest")
        return self

    def grid(self, scores: GeneScores) -> Floats:
        return threshold_grid(scores, self.thresholds, self.min_genes, self.max_genes)

    def held_out_sets(self, study: Study, patients: Ints, seed: int) -> list[Ints]:
        """Repeat after repeat, the rows of each fold."""
        outcome = study.outcome
        if isinstance(outcome, Survival):
            folds, repeats = 2, 1 if outcome.event.all() else 5
        else:
            # A model is fitted within each fold, which must have room for it.
            folds, repeats = int(np.clip(len(outcome) // (5 + study.adjusted_for.shape[1]), 2, 10)), 1
        drawn = [
            assign_folds(outcome, patients, self.inner_folds or folds, derive_seed(seed, repeat))
            for repeat in range(repeats)
        ]
        return [np.flatnonzero(fold == k) for fold in drawn for k in range(fold.max() + 1)]

    def describe(self) -> str:
        damping = (
            ""
            if self.s0_quantile is None
            else f", with the {self.s0_quantile:g} quantile of the standard errors added to each denominator"
        )
        threshold = (
            f"a threshold of {self.threshold:g}"
            if self.threshold is not None
            else f"the best of {self.thresholds} thresholds, by cross-validation of the first component,"
        )
        residuals = "Each gene was replaced by its residuals on any clinical terms. " * self.decorrelate
        return (
            f"{residuals}Genes were scored one at a time against the outcome (Cox score or t statistics"
            f"{damping}). Those whose absolute score reached {threshold} were centred, and the outcome was "
            f"regressed on up to {counted(self.components, 'principal component')} of them (supervised "
            "principal components)."
        )


def why_too_few(scores: GeneScores, threshold: float) -> str:
    sizes = np.sort(np.abs(scores.values[~np.isnan(scores.sd)]))
    if len(sizes) < FEWEST_GENES:
        return (
            f"The scoring emptied the gene list: {counted(len(sizes), 'gene')} could be scored, and "
            f"components need {FEWEST_GENES} that vary."
        )
    return (
        f"The threshold emptied the gene list: {counted(len(scores.passing(threshold)), 'gene')} reached "
        f"{number(threshold)}, and components need {FEWEST_GENES}. The second largest score is "
        f"{number(sizes[-FEWEST_GENES])}: set a lower threshold, or leave it to be tuned."
    )
