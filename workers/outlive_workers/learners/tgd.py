"""Threshold gradient descent, after Gui and Li."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from outlive_workers.arrays import Floats
from outlive_workers.learners.base import Fit, Learner
from outlive_workers.learners.data import Dataset
from outlive_workers.learners.penalised import (
    Part,
    Problem,
    StepCount,
    StepLimit,
    limit_note,
    tuning_words,
)
from outlive_workers.learners.tgd_display import search_tables, steps_figure
from outlive_workers.learners.tuning import InnerFolds
from outlive_workers.options import ADVANCED
from outlive_workers.result import warning
from outlive_workers.stats.penalised.stagewise import Descent, Rule

DEFAULT_THRESHOLD = 0.9
SEARCHED = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
# Below this threshold a step moves so many genes that it is slow, and the best step comes early.
LOW_THRESHOLD = 0.8
# Stopping early needs the loss to have risen this far above its minimum, per event.
CLEAR_RISE = 0.05


class ThresholdGradientDescent(Learner):
    """Moves all the genes whose gradient is near the largest, in many small steps."""

    model_config = ConfigDict(title="Threshold gradient descent")

    name: Literal["tgd"] = "tgd"
    tau: float | None = Field(
        None,
        ge=0,
        le=1,
        title="Threshold",
        description="1 moves only the best gene at each step, and 0 moves all.",
        json_schema_extra={"x-placeholder": f"{DEFAULT_THRESHOLD}"},
    )
    search_threshold: bool = Field(
        False, title="Search the threshold", description="Try 0, 0.2, …, 1 and take the best. Slower."
    )
    steps: StepCount = None
    max_steps: StepLimit = 10_000
    step_size: float = Field(
        5e-6,
        gt=0,
        le=1,
        title="Step size",
        description="Multiplies the gradient summed over the patients, so larger cohorts need smaller steps.",
        json_schema_extra=ADVANCED,
    )
    stop_early: Literal["low_thresholds", "always", "never"] = Field(
        "low_thresholds",
        title="Stop tuning early",
        description="Stop once the cross-validated loss is clearly past its minimum.",
        json_schema_extra=ADVANCED
        | {
            "x-labels": {
                "low_thresholds": f"At thresholds below {LOW_THRESHOLD}",
                "always": "Always",
                "never": "Never",
            }
        },
    )
    inner_folds: InnerFolds = 10

    title: ClassVar[str] = "Threshold gradient descent"
    honours_delayed_entry: ClassVar[bool] = True
    references: ClassVar[tuple[str, ...]] = (
        "Gui J, Li H (2005). Threshold gradient descent method for censored data regression with "
        "applications in pharmacogenomics. Pacific Symposium on Biocomputing 10:272–283.",
    )

    @model_validator(mode="after")
    def _fixed_or_searched(self) -> Self:
        if self.search_threshold and self.tau is not None:
            raise ValueError("Give a threshold or search for one, not both.")
        return self

    def _thresholds(self) -> tuple[float, ...]:
        return SEARCHED if self.search_threshold else (DEFAULT_THRESHOLD if self.tau is None else self.tau,)

    def _stops_early(self, tau: float) -> bool:
        wanted = self.stop_early == "always" or (self.stop_early == "low_thresholds" and tau < LOW_THRESHOLD)
        return wanted and self.steps is None

    def methods(self) -> str:
        fixed = None if self.search_threshold else self._thresholds()[0]
        sentences = [
            "Threshold gradient descent (Breslow ties) used standardised genes and step size "
            f"{self.step_size:g}.",
            tuning_words("The threshold", fixed, "among 0, 0.2, …, 1", self.inner_folds),
            tuning_words(
                "The number of steps", self.steps, f"from 0 to {self.max_steps:,}", self.inner_folds
            ),
        ]
        if self._stops_early(self._thresholds()[0]):
            where = "" if self.stop_early == "always" else f" at thresholds below {LOW_THRESHOLD}"
            sentences.append(f"Tuning{where} stopped once the loss was clearly past its minimum.")
        return " ".join(sentences)

    def descent(self, problem: Problem, part: Part, tau: float) -> Descent:
        # The step size is for genes of sd 1, whose length is sqrt(n - 1).
        rule = Rule(self.step_size * (len(problem.data) - 1), tau)
        return Descent(part.loss, problem.whole.loss, problem.bounds(), part.terms, rule)

    def tuning_curve(self, problem: Problem, parts: Sequence[Part], tau: float) -> Floats:
        """The CVPL after 0, 1, ... steps."""
        descents = [self.descent(problem, part, tau) for part in parts]
        limit = self.max_steps if self.steps is None else self.steps
        reached = min(limit, 20) if self._stops_early(tau) else limit
        while True:
            logliks = [descent.advance_to(reached).logliks for descent in descents]
            losses = [
                (own - every) / part.held_out for (own, every), part in zip(logliks, parts, strict=True)
            ]
            curve: Floats = np.mean(losses, axis=0)
            risen = curve[-1] - curve.min() > CLEAR_RISE * problem.data.survival.event.mean()
            if reached == limit or (risen and reached >= 2 * np.argmin(curve)):
                return curve
            reached = min(limit, reached * 5 // 4)

    def fit(self, data: Dataset, seed: int, explain: bool = False) -> Fit:
        problem, notes = Problem(data), []
        tau, curves = self._thresholds()[0], {}
        steps = dict.fromkeys(self._thresholds(), self.steps or 0)
        if self.steps is None or self.search_threshold:
            parts = problem.inner_parts(self.inner_folds, seed)
            curves = {t: self.tuning_curve(problem, parts, t) for t in self._thresholds()}
            if self.steps is None:
                steps = {t: int(np.argmin(curve)) for t, curve in curves.items()}
            tau = min(curves, key=lambda t: (curves[t][steps[t]], -t))
        if self.steps is None and steps[tau] == self.max_steps:
            notes.append(limit_note(f"the limit of {self.max_steps:,} steps", "Allow more or larger steps."))
        descents = {
            t: self.descent(problem, problem.whole, t).advance_to(steps[t])
            for t in (steps if explain else [tau])
        }
        if (np.diff(descents[tau].logliks[0]) < -0.01).any():
            notes.append(warning("Some steps overshot and made the fit worse. Use a smaller step size."))
        weights = {t: problem.on_data_scale(descent.coefficients) for t, descent in descents.items()}
        figures = {"tuning": steps_figure(curves, steps[tau], self.step_size)} if explain and curves else {}
        tuned = {"Threshold": tau, "Steps": steps[tau]}
        fit = problem.finish(weights[tau], tuned, notes, figures if explain else None)
        if explain and self.search_threshold:
            return replace(fit, tables=search_tables(problem, curves, steps, weights))
        return fit
