"""Runs the steps in order. Whatever is chosen is chosen on the training patients alone."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from outlive_workers.analyses.context import Context
from outlive_workers.analyses.superpc.params import Params
from outlive_workers.analyses.superpc.patients import Patients
from outlive_workers.arrays import Floats, Ints
from outlive_workers.errors import InputError
from outlive_workers.learners.data import centre
from outlive_workers.learners.superpc import choose_threshold
from outlive_workers.learners.superpc_settings import why_too_few
from outlive_workers.result import Note, warning
from outlive_workers.stats.concordance import concordance
from outlive_workers.stats.intervals import Interval, wald
from outlive_workers.stats.outcomes import Numbers, Outcome, Survival
from outlive_workers.stats.superpc import reduced
from outlive_workers.stats.superpc.split import FEWEST_GENES, Components, Split, Study
from outlive_workers.stats.superpc.threshold import (
    Curve,
    HeldOut,
    Search,
    full_grid,
    prevalidate,
    summarise,
    try_thresholds,
)
from outlive_workers.wording import counted, number

SHRINKAGES = 20


@dataclass(frozen=True)
class OnTest:
    """The first component on the test set, for each setting. The statistic is blind to its direction."""

    curve: Curve
    coef: Floats  # positive if it points the way it did in training
    c_index: Floats


@dataclass(frozen=True)
class Reduction:
    shrinkage: float
    predictor: reduced.Reduced
    validated: Curve
    on_test: OnTest
    # Per gene, for the listed component.
    median_ranks: Floats
    shares_passed: Floats


@dataclass(frozen=True)
class Workflow:
    params: Params
    patients: Patients
    split: Split
    threshold: float
    validated: Curve
    prevalidated: Curve
    on_test: OnTest
    components: Components
    reduction: Reduction
    notes: list[Note]

    @cached_property
    def outcome(self) -> Survival | Numbers:
        """Of the test set."""
        return self.split.study.outcome.take(self.split.held_out)

    @cached_property
    def scores(self) -> dict[str, tuple[Floats, Floats]]:
        """Each continuous predictor by its name, on the training and on the test patients."""
        full, short = self.components, self.reduction.predictor
        found = {"score": (full.training @ full.coef, full.held_out @ full.coef)}
        for k in range(len(full.coef)):
            found[f"component_{k + 1}"] = full.training[:, k], full.held_out[:, k]
        if short.weights.any():
            found["reduced"] = short.score(short.training, full.coef), short.score(short.held_out, full.coef)
        return found

    @cached_property
    def groups(self) -> dict[str, Ints]:
        return {name: reduced.groups(*values, self.params.groups) for name, values in self.scores.items()}

    @cached_property
    def predicted(self) -> Floats:
        """Of a number: the score, plus the training mean."""
        trained_on = self.patients.training.outcome
        assert isinstance(trained_on, Numbers)
        return np.asarray(self.scores["score"][1] + trained_on.values.mean())

    def test_c(self, score: str) -> Interval:
        found = concordance(self.outcome, self.scores[score][1])
        return wald(found.c, found.se).clipped(0, 1)

    def gene_names(self, genes: Ints) -> list[str]:
        return [self.patients.training.gene_names[j] for j in genes.tolist()]


def run_workflow(params: Params, patients: Patients, context: Context) -> Workflow:
    training, split = _studies(params, patients)
    if len(split.scores.passing(params.threshold or 0)) < FEWEST_GENES:
        raise InputError(why_too_few(split.scores, params.threshold or 0))
    held_out = params.held_out_sets(training, patients.training.patients, params.seed)
    search = Search(training, params.grid(split.scores), params.components, with_scores=True)
    sets = context.map(try_thresholds, search, held_out, "Cross-validating the threshold", (0, 0.6))
    validated = summarise(search.thresholds, sets)
    threshold, notes = choose_threshold(validated) if params.threshold is None else (params.threshold, [])

    trial = Search(split.study, full_grid(split.scores, params.thresholds), 1, with_scores=True)
    (tried,) = context.map(try_thresholds, trial, [split.held_out], "Scoring the test set", (0.6, 0.7))
    components = split.components(threshold, params.components)
    if params.listed_component > len(components.coef):
        raise InputError(
            f"There is no component {params.listed_component} to list the genes of: the model has "
            f"{counted(len(components.coef), 'component')}."
        )
    reduction = _reduce(params, context, training, held_out, split, components, threshold)
    if not reduction.predictor.weights.any():
        text = f"No gene of the allowed sign has an importance above {number(reduction.shrinkage)}"
        notes.append(warning(f"{text}, so there is no reduced predictor."))
    return Workflow(
        params=params,
        patients=patients,
        split=split,
        threshold=threshold,
        validated=validated,
        prevalidated=prevalidate(search, held_out, sets),
        on_test=_on_test(split, trial.thresholds, tried),
        components=components,
        reduction=reduction,
        notes=notes,
    )


def _studies(params: Params, patients: Patients) -> tuple[Study, Split]:
    """The training patients alone, and followed by the test patients. Both use the training means."""
    centred, n = centre(patients.training), len(patients.training)
    test = centred.all_predictors.matrix_of(patients.test)
    genes = np.vstack([centred.genes, test[:, : centred.genes.shape[1]]])
    clinical = np.vstack([centred.clinical, test[:, centred.genes.shape[1] :]])
    nothing, outcome = clinical[:, :0], _joined(patients.training.outcome, patients.test.outcome)
    whole = Study(genes, outcome, nothing, clinical if params.decorrelate else nothing, params.s0_quantile)
    training = replace(
        whole,
        genes=genes[:n],
        outcome=outcome.take(np.arange(n)),
        adjusted_for=nothing[:n],
        decorrelated_from=whole.decorrelated_from[:n],
    )
    return training, Split(whole, np.arange(n, len(genes)))


def _joined(first: Outcome, second: Outcome) -> Survival | Numbers:
    """No fit mixes the two parts, so their units of time may differ."""
    if isinstance(first, Survival) and isinstance(second, Survival):
        return Survival(np.append(first.time, second.time), np.append(first.event, second.event))
    assert isinstance(first, Numbers)
    assert isinstance(second, Numbers)
    return Numbers(np.append(first.values, second.values))


def _on_test(split: Split, settings: Floats, tried: HeldOut) -> OnTest:
    assert tried.scores is not None
    outcome, (coef, c_index) = split.study.outcome.take(split.held_out), np.full((2, len(settings)), np.nan)
    for k, scores in enumerate(tried.scores):
        if np.ptp(scores) > 0:
            fit = split.held_out_regression.fit(scores[:, None] / scores.std(ddof=1))
            coef[k] = fit.coef[0] if np.isfinite(fit.se[0]) else np.nan
            c_index[k] = concordance(outcome, scores).c
    return OnTest(summarise(settings, [tried]), coef, c_index)


def _reduce(
    params: Params,
    context: Context,
    training: Study,
    held_out: list[Ints],
    split: Split,
    components: Components,
    threshold: float,
) -> Reduction:
    importance = reduced.importance(components, params.signs)
    grid = reduced.shrinkage_grid(importance, SHRINKAGES)
    shrinking = reduced.Shrinking(training, threshold, len(components.coef), grid, params.signs)
    folds = context.map(
        reduced.try_shrinkages, shrinking, held_out, "Cross-validating the shrinkage", (0.7, 0.95)
    )
    validated = summarise(grid, [fold for fold, _ in folds])
    tried = reduced.held_out_curve(split, components, shrinking)
    # A shrinkage that leaves the whole training set no gene cannot be chosen, whatever its folds kept.
    usable = replace(validated, statistic=np.where(tried.genes > 0, validated.statistic, np.nan))
    shrinkage = float(grid[usable.best() or 0]) if params.shrinkage is None else params.shrinkage
    return Reduction(
        shrinkage,
        reduced.reduce(components, importance, shrinkage),
        validated,
        _on_test(split, grid, tried),
        *reduced.stability([values[:, params.listed_component - 1] for _, values in folds]),
    )
