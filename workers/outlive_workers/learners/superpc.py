"""Supervised principal components, for survival and for a number."""

from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
from pydantic import ConfigDict

from outlive_workers.arrays import Floats, Ints
from outlive_workers.figures.superpc_curves import threshold_figure
from outlive_workers.learners.base import Fit, Learner
from outlive_workers.learners.data import Centred, Dataset, centre
from outlive_workers.learners.findings import nothing_selected, unestimable
from outlive_workers.learners.linear import Baseline, LinearModel
from outlive_workers.learners.superpc_settings import REFERENCES, SuperpcSettings, why_too_few
from outlive_workers.result import Note, warning
from outlive_workers.stats.outcomes import Classes, Numbers, Outcome, Survival
from outlive_workers.stats.superpc.split import Split, Study
from outlive_workers.stats.superpc.threshold import Curve, Search, summarise, try_thresholds


class Superpc(SuperpcSettings, Learner):
    """The principal components of the genes that are most related to the outcome."""

    model_config = ConfigDict(title="Supervised principal components")

    name: Literal["superpc"] = "superpc"

    title: ClassVar[str] = "Supervised principal components"
    outcomes: ClassVar[tuple[type[Outcome], ...]] = (Survival, Numbers)
    references: ClassVar[tuple[str, ...]] = REFERENCES

    def fit(self, data: Dataset, seed: int, explain: bool = False) -> Fit:
        assert not isinstance(data.outcome, Classes)
        centred = centre(data)
        decorrelated_from = centred.clinical if self.decorrelate else centred.clinical[:, :0]
        study = Study(centred.genes, data.outcome, centred.clinical, decorrelated_from, self.s0_quantile)
        whole = Split(study, np.empty(0, np.int64))
        threshold, notes, figures = self.threshold, list[Note](), {}
        if threshold is None:
            held_out = self.held_out_sets(study, data.patients, seed)
            # Only the first component decides, so the others' curves are left to the figure.
            search = Search(study, self.grid(whole.scores), self.components if explain else 1)
            curve = summarise(search.thresholds, [try_thresholds(search, rows) for rows in held_out])
            threshold, notes = choose_threshold(curve)
            if explain and not notes:
                figures["threshold"] = threshold_figure(curve, threshold, whole.scores)
        components = whole.components(threshold, self.components)
        clinical = components.fit.coef[: centred.clinical.shape[1]]
        fit = linear_fit(centred, whole, components.genes, components.loadings @ components.coef, clinical)
        coding, count = fit.model.predictors.coding, len(components.coef)
        notes += unestimable(
            coding, [f"component {k + 1}" for k in range(count)], np.isnan(components.fit.se)
        )
        if not count:
            notes.append(nothing_selected(why_too_few(whole.scores, threshold), coding))
        tuned = {"Threshold": threshold} if self.threshold is None else {}
        return replace(fit, tuned=tuned | {"Genes kept": len(components.genes)}, notes=notes, figures=figures)

    def methods(self) -> str:
        return self.describe()


def choose_threshold(curve: Curve) -> tuple[float, list[Note]]:
    if (best := curve.best()) is not None:
        return float(curve.settings[best]), []
    text = (
        "No threshold could be tested in the inner folds, which hold too few patients, events or genes, so "
        "the middle one was taken. Use fewer folds, or set the threshold."
    )
    return float(curve.settings[len(curve.settings) // 2]), [warning(text)]


def linear_fit(centred: Centred, split: Split, genes: Ints, weights: Floats, clinical: Floats) -> Fit:
    """The model with these weights of the genes, as `split` holds them, and of the clinical columns."""
    outcome = split.study.outcome.take(split.training)
    if len(split.slopes):
        # Residuals are linear in the genes and the clinical columns, so the model still is.
        clinical = clinical - split.slopes[:, genes] @ weights
    scores = centred.genes[:, genes] @ weights + centred.clinical @ clinical
    model = LinearModel(
        predictors=centred.predictors(genes),
        weights=np.append(weights, clinical),
        intercept=outcome.values.mean() if isinstance(outcome, Numbers) else 0.0,
        baseline=Baseline.efron(outcome, scores) if isinstance(outcome, Survival) else None,
    )
    return Fit(model, centred.by_effect(genes, weights))
