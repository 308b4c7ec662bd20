"""The one validation engine: any learners, any outcome, the same folds, one flat list of units."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.cohort.coding import Coding
from outlive_workers.errors import InputError
from outlive_workers.learners.base import Fit, Learner
from outlive_workers.learners.data import Dataset, centre
from outlive_workers.learners.linear import Baseline, LinearModel
from outlive_workers.result import Note, warning
from outlive_workers.seeds import derive_seed
from outlive_workers.stats.concordance import concordance
from outlive_workers.stats.outcomes import Classes, Numbers, Survival
from outlive_workers.validation.final import Final, describe_fit, selected_values
from outlive_workers.validation.folds import Folds
from outlive_workers.validation.metrics import Measures, Yardstick

FINAL = -1


class Map(Protocol):
    def __call__(
        self,
        function: Callable[[Any, Any], Any],
        shared: Any,
        units: Sequence[Any],
        message: str = ...,
        span: tuple[float, float] = ...,
    ) -> list[Any]: ...


@dataclass(frozen=True)
class Contender:
    key: str  # its name in tables
    title: str
    learner: Learner
    # The only terms that it may see; None for all.
    terms: tuple[tuple[str, ...], ...] | None = None
    # Per (repeat, fold), the only genes that it may see.
    genes: Mapping[tuple[int, int], Ints] | None = None
    # Whether it is also fitted to all the rows, and whether it is run on the permuted data.
    final: bool = True
    permuted: bool = False

    def strata(self, data: Dataset) -> Ints | None:
        """A stratified model's scores compare patients only within a stratum."""
        name = getattr(self.learner, "strata", None)
        return data.clinical[name].factor()[0] if name else None

    @property
    def subdistribution(self) -> bool:
        """Whether its scores are those of Fine and Gray's model."""
        return getattr(self.learner, "competing", None) == "subdistribution"


@dataclass(frozen=True)
class Study:
    data: Dataset
    contenders: Sequence[Contender]
    folds: Folds | None
    yardstick: Yardstick
    seed: int
    permutations: int = 0


class Unit(NamedTuple):
    permutation: int  # 0 is the data as they are
    repeat: int
    fold: int
    contender: int


@dataclass(frozen=True)
class HeldOut:
    """What one fold's model said of the patients that it had not seen."""

    scores: Floats
    is_constant: bool  # the model reads no predictor
    risk: Floats | None  # at the horizon
    log_hazard: Floats | None
    measures: Measures
    selected: Ints
    coefficients: Floats  # of the selected genes; NaN where the model has none
    groups: dict[int, str]
    tuned: dict[str, float]
    notes: list[Note]


@dataclass(frozen=True)
class Findings:
    contender: Contender
    final: Final | None
    held_out: list[HeldOut]  # in the order of `Folds.splits`
    # The mean C over the folds, per permutation.
    permuted: Floats = field(default_factory=lambda: np.empty(0))


@dataclass(frozen=True)
class _Work:
    study: Study
    # For permutations: the centred clinical columns, and each gene's regression on them.
    regression: tuple[Floats, Floats] | None


def run_study(
    study: Study, map_units: Map, message: str = "", span: tuple[float, float] = (0.0, 0.97)
) -> list[Findings]:
    splits = study.folds.splits if study.folds else []
    numbered = list(enumerate(study.contenders))
    for contender in study.contenders:
        contender.learner.check(_with_terms(study.data, contender.terms))
    # The final fits take longest, so they start first.
    units = [Unit(0, 0, FINAL, k) for k, contender in numbered if contender.final]
    units += [Unit(0, *split, k) for split in splits for k, _ in numbered]
    units += [
        Unit(permutation, *split, k)
        for permutation in range(1, study.permutations + 1)
        for split in splits
        for k, contender in numbered
        if contender.permuted
    ]
    work = _Work(study, _regression(study.data) if study.permutations and study.data.terms else None)
    message = message or ("Fitting and validating" if splits else "Fitting")
    done = dict(zip(units, map_units(_run_unit, work, units, message, span), strict=True))
    return [
        Findings(
            contender,
            done.get(Unit(0, 0, FINAL, k)),
            [done[Unit(0, *split, k)] for split in splits],
            np.array(
                [
                    mean_defined([done[Unit(permutation, *split, k)] for split in splits])
                    for permutation in range(1, study.permutations * contender.permuted + 1)
                ]
            ),
        )
        for k, contender in numbered
    ]


def mean_defined(values: Sequence[float]) -> float:
    defined = [value for value in values if np.isfinite(value)]
    return float(np.mean(defined)) if defined else np.nan


def _run_unit(work: _Work, unit: Unit) -> Final | HeldOut | float:
    study, contender = work.study, work.study.contenders[unit.contender]
    data = _view(study.data, contender, unit)
    if unit.fold == FINAL:
        fit, refusal = _fit(contender.learner, data, study.seed, explain=True)
        return describe_fit(fit, data, refusal)
    assert study.folds is not None
    if unit.permutation:
        data = _permuted(work, data, unit.permutation)
    held_out = study.folds.held_out(unit.repeat, unit.fold)
    # Permutations share their fold's seed: the statistic is then one fixed function of the data.
    seed = derive_seed(study.seed, 1, unit.repeat, unit.fold)
    fit, refusal = _fit(contender.learner, data.take(~held_out), seed, explain=False)
    test = data.take(held_out)
    strata = contender.strata(test)
    x = fit.model.predictors.matrix_of(test)
    if unit.permutation:
        return concordance(test.outcome, fit.model.scores(x), strata=strata).c
    predicted = study.yardstick.predict(fit.model, x)
    weights = fit.model.coefficients()
    return HeldOut(
        scores=predicted.scores,
        is_constant=weights is not None and not weights.any(),
        risk=None if predicted.survival is None else 1 - predicted.survival[:, study.yardstick.at_horizon],
        log_hazard=predicted.log_hazard,
        measures=study.yardstick.measure(test.outcome, predicted, strata),
        selected=fit.selected,
        coefficients=selected_values(fit),
        groups=fit.groups,
        tuned=fit.tuned,
        notes=[*fit.notes, *([warning(refusal)] if refusal else [])],
    )


def _with_terms(data: Dataset, terms: tuple[tuple[str, ...], ...] | None) -> Dataset:
    if terms is None:
        return data
    return replace(data, clinical={name: data.clinical[name] for term in terms for name in term}, terms=terms)


def _view(data: Dataset, contender: Contender, unit: Unit) -> Dataset:
    """The predictors that this contender may see."""
    data = _with_terms(data, contender.terms)
    if contender.learner.uses_genes and contender.genes is None:
        return data
    genes = np.empty(0, np.int64) if contender.genes is None else contender.genes[unit.repeat, unit.fold]
    return data.with_genes(genes)


def _fit(learner: Learner, data: Dataset, seed: int, explain: bool) -> tuple[Fit, str]:
    """The fit, or the empty model and the reason why there is no other."""
    outcome = data.outcome
    try:
        if isinstance(outcome, Survival) and not outcome.event.any():
            raise InputError("No training patient had an event.")
        if isinstance(outcome, Classes) and outcome.target.min() == outcome.target.max():
            raise InputError("All training samples were of one class.")
        learner.check(data)
        return learner.fit(data, seed, explain), ""
    except InputError as error:
        return _empty_fit(data), str(error)


def _empty_fit(data: Dataset) -> Fit:
    outcome, nothing = data.outcome, np.empty(0, np.int64)
    bare = _with_terms(data, ()).with_genes(nothing)
    baseline, intercept = None, 0.0
    if isinstance(outcome, Numbers):
        intercept = float(outcome.values.mean())
    elif isinstance(outcome, Classes):
        intercept = float(outcome.target.mean() - 0.5)
    else:
        baseline = Baseline.breslow(outcome, np.zeros(len(data)))
    predictors = centre(bare).all_predictors
    return Fit(
        LinearModel(predictors=predictors, weights=np.empty(0), intercept=intercept, baseline=baseline),
        nothing,
    )


def _regression(data: Dataset) -> tuple[Floats, Floats]:
    clinical = Coding.learn(data.clinical, data.terms).matrix(data.clinical, len(data))
    clinical -= clinical.mean(axis=0)
    return clinical, np.linalg.pinv(clinical) @ centre(data).genes


def _permuted(work: _Work, data: Dataset, permutation: int) -> Dataset:
    """Outcomes, clinical columns and folds stay together. The genes' residuals go to other patients."""
    order = np.random.default_rng(derive_seed(work.study.seed, 2, permutation)).permutation(len(data))
    genes = data.genes[order]
    if work.regression is not None:
        clinical, slopes = work.regression
        genes += (clinical - clinical[order]) @ slopes
    return replace(data, genes=genes, present=None if data.present is None else data.present[order])
