"""Ridge Cox regression, the default learner."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import ConfigDict, Field

from outlive_workers.arrays import Floats
from outlive_workers.figures.marks import Axis
from outlive_workers.learners.base import Fit, Learner
from outlive_workers.learners.data import Dataset
from outlive_workers.learners.penalised import (
    TUNED,
    Part,
    Problem,
    limit_note,
    loss_figure,
    reciprocal,
    tuning_words,
)
from outlive_workers.learners.tuning import InnerFolds
from outlive_workers.options import ADVANCED
from outlive_workers.result import warning
from outlive_workers.stats.penalised.ridge_path import Components, ridge_genes, ridge_scores

PENALTIES = 100
GENES_LISTED = 50


def penalty_grid(components: Components, events: int) -> Floats:
    """Falling penalties, relative to the genes' total variance so that their unit does not matter.

    That variance over the penalty is the prior variance of a patient's log hazard ratio.
    """
    variance = components.squares.sum() / len(components.genes)
    return np.asarray(variance / np.geomspace(1 / max(events, 1), 100, PENALTIES))


class Ridge(Learner):
    """Uses every gene, each shrunk a little. Usually the most accurate choice."""

    model_config = ConfigDict(title="Ridge Cox")

    name: Literal["ridge"] = "ridge"
    top_genes: int | None = Field(
        None,
        ge=1,
        le=100_000,
        title="Refit on the top genes",
        description="Keep this many genes, those with the largest effects, and fit them again.",
        json_schema_extra={"x-placeholder": "All genes"},
    )
    scale: bool = Field(
        False,
        title="Scale the genes",
        description="Give every gene sd 1. Unscaled, genes that vary more weigh more, as suits log values.",
        json_schema_extra=ADVANCED,
    )
    penalty: float | None = Field(
        None,
        gt=0,
        title="Penalty",
        description="Half of this, times the sum of squared coefficients, is taken from the log-likelihood.",
        json_schema_extra=TUNED,
    )
    inner_folds: InnerFolds = 10

    title: ClassVar[str] = "Ridge Cox"
    honours_delayed_entry: ClassVar[bool] = True
    references: ClassVar[tuple[str, ...]] = (
        "Verweij PJM, van Houwelingen HC (1994). Penalized likelihood in Cox regression. "
        "Statistics in Medicine 13:2427–2436.",
    )

    def methods(self) -> str:
        genes = "standardised" if self.scale else "centred, unscaled"
        tuning = tuning_words("The penalty", self.penalty, f"among {PENALTIES} values", self.inner_folds)
        refit = (
            f" The {self.top_genes:,} genes with the largest effects per sd were then fitted again."
            if self.top_genes
            else ""
        )
        return f"Ridge Cox regression (Breslow ties) used {genes} genes. {tuning}{refit}"

    def fit(self, data: Dataset, seed: int, explain: bool = False) -> Fit:
        problem = Problem(data)
        sds, events = problem.centred.sds, int(data.survival.event.sum())
        weights = np.zeros(len(sds))
        if not sds.any() or not events:
            return problem.finish(weights, {}, [], None)
        scales = reciprocal(sds) if self.scale else (sds > 0) * 1.0
        genes = problem.centred.genes * scales if self.scale else problem.centred.genes
        components, kept = Components.of(genes), np.arange(len(sds))
        parts = [] if self.penalty else problem.inner_parts(self.inner_folds, seed)
        grid = penalty_grid(components, events)
        curve = _tuning_curve(problem, parts, [components] * len(parts), grid)
        penalty = self.penalty or float(grid[np.argmin(curve)])

        if self.top_genes and self.top_genes < np.count_nonzero(sds):
            # Each inner fold picks its own genes; those picked on all rows would favour too small a penalty.
            fits = (ridge_genes(p.loss, components, p.terms, penalty)[0] for p in [problem.whole, *parts])
            picks = [problem.ranking(fit * scales)[: self.top_genes] for fit in fits]
            kept, components = picks[0], Components.of(genes[:, picks[0]])
            grid = penalty_grid(components, events)
            curve = _tuning_curve(problem, parts, (Components.of(genes[:, pick]) for pick in picks[1:]), grid)
            penalty = self.penalty or float(grid[np.argmin(curve)])

        coefficients, converged = ridge_genes(problem.whole.loss, components, problem.whole.terms, penalty)
        weights[kept] = coefficients * scales[kept]
        notes = [] if converged else [warning("Ridge Cox did not converge fully. Use a larger penalty.")]
        if parts and penalty == grid[-1]:
            notes.append(limit_note("the smallest penalty", "Scaling the genes may help."))
        figures = {}
        if explain and parts:
            axis, curves = Axis(label="Penalty", log=True), {"": (grid, curve)}
            figures["tuning"] = loss_figure("the penalty", axis, curves, penalty)
        listed = self.top_genes or GENES_LISTED
        return problem.finish(weights, {"Penalty": penalty}, notes, figures if explain else None, listed)


def _tuning_curve(
    problem: Problem, parts: Sequence[Part], components: Iterable[Components], grid: Floats
) -> Floats:
    curve = np.zeros(len(grid))
    for part, used in zip(parts, components, strict=True):
        curve += problem.cvpl(part, ridge_scores(part.loss, used, part.terms, grid)) / len(parts)
    return curve
