"""Cox regression with the lasso or the elastic net, on glmnet's scale."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import ConfigDict, Field

from outlive_workers.arrays import Floats
from outlive_workers.errors import InputError
from outlive_workers.figures.marks import Axis
from outlive_workers.learners.base import Fit, Learner
from outlive_workers.learners.data import Dataset
from outlive_workers.learners.penalised import (
    TUNED,
    Part,
    Problem,
    limit_note,
    loss_figure,
    tuning_words,
)
from outlive_workers.learners.tuning import InnerFolds
from outlive_workers.options import ADVANCED
from outlive_workers.stats.penalised.lasso_path import largest_gradient, lasso_path
from outlive_workers.wording import number

PENALTIES = 100
# The smallest penalty as a share of the largest, with more genes than patients and with fewer.
DEPTH_WIDE, DEPTH_TALL = 0.05, 0.001


class Lasso(Learner):
    """Sets most coefficients to exactly zero. Gives a short gene list."""

    model_config = ConfigDict(title="Lasso")

    name: Literal["lasso"] = "lasso"
    mix: float = Field(
        1.0,
        ge=0.01,
        le=1,
        title="Elastic-net mix",
        description="1 is the lasso. Lower values move towards ridge, and keep correlated genes together.",
    )
    penalty: float | None = Field(
        None,
        ge=1e-6,
        le=1e6,
        title="Penalty",
        description="On the scale of glmnet's lambda, for standardised genes.",
        json_schema_extra=TUNED,
    )
    ties: Literal["breslow", "efron"] = Field(
        "breslow",
        title="Tied times",
        json_schema_extra=ADVANCED | {"x-labels": {"breslow": "Breslow", "efron": "Efron"}},
    )
    inner_folds: InnerFolds = 10

    title: ClassVar[str] = "Lasso"
    honours_delayed_entry: ClassVar[bool] = True
    references: ClassVar[tuple[str, ...]] = (
        "Simon N, Friedman J, Hastie T, Tibshirani R (2011). Regularization paths for Cox's proportional "
        "hazards model via coordinate descent. Journal of Statistical Software 39(5):1–13.",
    )

    def methods(self) -> str:
        kind = "the lasso" if self.mix == 1 else f"the elastic net (mix {self.mix:g})"
        tuning = tuning_words("The penalty", self.penalty, f"among {PENALTIES} values", self.inner_folds)
        return f"Cox regression with {kind} used standardised genes and {self.ties.title()} ties. {tuning}"

    def largest_penalty(self, problem: Problem) -> float:
        """Below it the first gene enters."""
        gradient = largest_gradient(problem.whole.loss, problem.bounds(), problem.whole.terms)
        return float(gradient / np.sqrt(len(problem.data)) / self.mix)

    def _path(self, problem: Problem, part: Part, grid: Floats) -> tuple[Floats, Floats, int]:
        # glmnet's objective is per row and for genes of length sqrt(n); ours is summed, for length 1.
        n = len(problem.data)
        summed = grid * (n - part.held_out)
        l1s, l2s = summed * self.mix / np.sqrt(n), summed * (1 - self.mix) / n
        return lasso_path(part.loss, problem.bounds(), part.terms, l1s, l2s)

    def _tuning_curve(self, problem: Problem, grid: Floats, seed: int) -> Floats:
        curves = []
        for part in problem.inner_parts(self.inner_folds, seed):
            scores, _, solved = self._path(problem, part, grid)
            curves.append(np.where(np.arange(len(grid)) < solved, problem.cvpl(part, scores), np.inf))
        return np.asarray(np.mean(curves, axis=0))

    def fit(self, data: Dataset, seed: int, explain: bool = False) -> Fit:
        problem = Problem(data, efron=self.ties == "efron")
        largest, notes, figures = self.largest_penalty(problem), [], {}
        if largest < 1e-8:
            return problem.finish(np.zeros(len(data.gene_names)), {}, [], None)
        if self.penalty is None:
            depth = DEPTH_WIDE if np.count_nonzero(problem.centred.sds) >= len(data) else DEPTH_TALL
            grid = largest * np.geomspace(1, depth, PENALTIES)
            curve = self._tuning_curve(problem, grid, seed)
            path = grid[: np.argmin(curve) + 1]
            if len(path) == len(grid) and depth == DEPTH_WIDE:
                notes.append(limit_note("the smallest penalty", "Set a smaller penalty, or try ridge."))
            if explain:
                axis, curves = Axis(label="Penalty", log=True), {"": (grid, curve)}
                figures["tuning"] = loss_figure("the penalty", axis, curves, path[-1])
        else:
            # An active set needs small changes, so even one penalty is approached from above.
            path = np.geomspace(max(largest, self.penalty), self.penalty, PENALTIES)
        _, coefficients, solved = self._path(problem, problem.whole, path)
        if solved < len(path):
            raise InputError(
                f"The lasso does not converge at penalties of {number(path[solved])} or less, where the "
                "genes order the events almost perfectly. Set a larger penalty."
            )
        weights = problem.on_data_scale(coefficients)
        return problem.finish(weights, {"Penalty": float(path[-1])}, notes, figures if explain else None)
