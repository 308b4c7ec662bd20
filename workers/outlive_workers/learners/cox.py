"""The Cox model of the clinical terms, with optional strata and stepwise selection."""

import math
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from outlive_workers.arrays import Floats
from outlive_workers.cohort.coding import MOST_TERMS, Coding, Term, Variable
from outlive_workers.cohort.column import Column
from outlive_workers.errors import InputError
from outlive_workers.learners.base import Fit, Learner
from outlive_workers.learners.data import Dataset, Predictors
from outlive_workers.learners.findings import unestimable
from outlive_workers.learners.linear import Baseline, LinearModel
from outlive_workers.options import ADVANCED, ColumnName, Options, VariableName
from outlive_workers.stats.cox.fine_gray import model_data
from outlive_workers.stats.cox.fit import CoxData, Ties
from outlive_workers.stats.cox.hazards import Hazards
from outlive_workers.stats.cox.stepwise import Direction, Selection, stepwise
from outlive_workers.wording import listed

# More strata than this are matched sets or small centres, whose own baselines would predict nothing.
MOST_BASELINES = 50
MOST_BASELINE_STEPS = 20_000

TIES_NAMES = {"efron": "Efron's method", "breslow": "Breslow's method", "exact": "the exact method"}
TiesField = Annotated[
    Ties,
    Field(
        title="Tied times",
        description="How events at the same time are handled. Efron's method is R's default.",
        json_schema_extra={
            **ADVANCED,
            "x-labels": {"efron": "Efron", "breslow": "Breslow", "exact": "Exact (discrete)"},
        },
    ),
]
COX_1972 = "Cox DR (1972). Regression models and life-tables. J R Stat Soc Series B 34:187-220."


class Stepwise(Options):
    """Add or remove one term at a time, for as long as the model improves."""

    direction: Direction = Field(
        "both",
        title="Direction",
        json_schema_extra={"x-labels": {"forward": "Forward", "backward": "Backward", "both": "Both ways"}},
    )
    start: Literal["full", "empty"] = Field(
        "full",
        title="Start from",
        description="For a search both ways. Forward always starts empty, and backward full.",
        json_schema_extra={**ADVANCED, "x-labels": {"full": "All terms", "empty": "No terms"}},
    )
    criterion: Literal["aic", "bic"] = Field(
        "aic",
        title="Criterion",
        description="BIC, which counts events, keeps fewer terms.",
        json_schema_extra={**ADVANCED, "x-labels": {"aic": "AIC", "bic": "BIC"}},
    )
    keep: list[VariableName] = Field(
        [],
        max_length=MOST_TERMS,
        title="Always keep",
        description="Terms that stay in the model whatever their effect, such as the treatment.",
        json_schema_extra=ADVANCED,
    )

    @property
    def starts_full(self) -> bool:
        return self.start == "full" if self.direction == "both" else self.direction == "backward"

    def wording(self) -> str:
        way = "in both directions" if self.direction == "both" else self.direction
        kept = f", always keeping {listed(self.keep, 20)}" if self.keep else ""
        origin = "full" if self.starts_full else "empty"
        return (
            f"Terms were selected stepwise by {self.criterion.upper()}, {way} from the {origin} model{kept}."
        )

    def search(self, data: CoxData, coding: Coding) -> Selection:
        """The selection's groups are positions among the coding's terms."""
        names = [frozenset(variable.name for variable in term.variables) for term in coding.terms]
        if unknown := [name for name in self.keep if {name} not in names]:
            raise InputError(f'"{unknown[0]}" is to be kept, but is not one of the terms. Add it to them.')
        kept = [k for k, term in enumerate(names) if len(term) == 1 and term.issubset(self.keep)]
        # An interaction needs its parts. A term that needs itself can never leave.
        needs = [
            [m for m, part in enumerate(names) if part < term] + [k] * (k in kept)
            for k, term in enumerate(names)
        ]
        penalty = 2.0 if self.criterion == "aic" else math.log(max(data.counts.sum(), 1))
        start = range(len(names)) if self.starts_full else kept
        return stepwise(data, coding.groups(), start, self.direction, penalty, needs)


class CoxModel(LinearModel):
    """With `strata`, the last term is the stratum: it has no weight, and chooses the baseline."""

    kind: Literal["cox"] = "cox"  # type: ignore[assignment]
    strata: list[Baseline] = []

    @model_validator(mode="after")
    def _one_baseline_per_stratum(self) -> Self:
        groups = self.predictors.coding.groups()
        if self.strata and (not groups or len(groups[-1]) != len(self.strata) - 1):
            raise ValueError("the baselines do not match the strata")
        return self

    def survival(self, x: Floats, times: Floats) -> Floats | None:
        if not self.strata:
            return super().survival(x, times)
        # An unknown stratum arrives as the training shares, and so gets the mixture of the strata's curves.
        columns = self.predictors.coding.groups()[-1]
        shares = np.round(x[:, columns] + self.predictors.clinical_means[columns], 12)
        scores, curves = self.scores(x), np.zeros((len(x), len(times)))
        for baseline, share in zip(self.strata, [1 - shares.sum(axis=1), *shares.T], strict=True):
            rows = np.flatnonzero(share > 0)
            curves[rows] += share[rows, None] * baseline.survival(scores[rows], times)
        return np.minimum(curves, 1)


def cox_model(hazards: Hazards, coding: Coding, stratum: Column | None, with_curves: bool) -> CoxModel:
    """`coding` gives the columns of the fit, in its order."""
    weights, means = hazards.fit.coef, hazards.data.means[hazards.fit.columns]
    codes, levels = stratum.factor() if stratum else (np.empty(0, np.int64), ())
    baseline, strata = None, []
    if with_curves and len(levels) <= 1:
        baseline = _baseline(hazards, 0)
    elif with_curves and stratum and len(levels) <= MOST_BASELINES:
        strata = [_baseline(hazards, code) for code in range(len(levels))]
        term = Term(variables=[Variable(name=stratum.name, levels=list(levels))])
        coding = Coding(terms=[*coding.terms, term])
        weights = np.append(weights, np.zeros(len(levels) - 1))
        means = np.append(means, np.bincount(codes)[1:] / len(codes))
    none = np.empty(0)
    predictors = Predictors(
        genes=[],
        positions=np.empty(0, np.int64),
        gene_means=none,
        gene_sds=none,
        coding=coding,
        clinical_means=means,
    )
    return CoxModel(predictors=predictors, weights=weights, baseline=baseline, strata=strata)


def _baseline(hazards: Hazards, stratum: int) -> Baseline:
    times, hazard = hazards.baseline(stratum)
    if len(times) > MOST_BASELINE_STEPS:
        # Even in rank, and even in survival for the tail, where few events make large steps.
        even = np.linspace(0, 1, MOST_BASELINE_STEPS // 2)
        fallen = -np.expm1(-hazard)
        kept = np.union1d((even * (len(times) - 1)).astype(int), np.searchsorted(fallen, even * fallen[-1]))
        times, hazard = times[kept], hazard[kept]
    return Baseline(times=times, hazard=hazard)


class Cox(Learner):
    """Cox regression on the clinical terms alone: the yardstick that a gene signature has to beat."""

    model_config = ConfigDict(title="Cox regression")

    name: Literal["cox"] = "cox"
    stepwise: Stepwise | None = Field(None, title="Stepwise selection")
    ties: TiesField = "efron"
    strata: ColumnName | None = Field(
        None,
        title="Strata",
        description="One of the terms, whose levels get their own baseline hazards instead of coefficients.",
        json_schema_extra=ADVANCED,
    )
    weights: ColumnName | None = Field(
        None,
        title="Case weights",
        description="One of the terms, which weights the patients instead of predicting.",
        json_schema_extra=ADVANCED,
    )
    competing: Literal["cause_specific", "subdistribution"] = Field(
        "cause_specific",
        title="With competing events",
        description="Only Fine and Gray's model then predicts absolute risk.",
        json_schema_extra={
            **ADVANCED,
            "x-labels": {"cause_specific": "Cause-specific hazard", "subdistribution": "Fine-Gray"},
        },
    )

    title: ClassVar[str] = "Cox regression"
    uses_genes: ClassVar[bool] = False
    honours_delayed_entry: ClassVar[bool] = True
    honours_competing_events: ClassVar[bool] = True
    references: ClassVar[tuple[str, ...]] = (COX_1972,)

    def check(self, data: Dataset) -> None:
        super().check(data)
        for name in filter(None, [self.strata, self.weights]):
            if name not in data.clinical:
                raise InputError(f'Cox regression is to use "{name}". Add it to the clinical terms.')
        if self.weights and (data.clinical[self.weights].numbers() <= 0).any():
            raise InputError(f'Case weights must be above 0, and "{self.weights}" has some that are not.')
        if self.competing == "subdistribution" and data.survival.start is not None:
            raise InputError("Fine and Gray's model cannot use an endpoint with delayed entry.")

    def fit(self, data: Dataset, seed: int, explain: bool = False) -> Fit:
        terms = [term for term in data.terms if term not in ((self.strata,), (self.weights,))]
        coding = Coding.learn(data.clinical, terms)
        stratum = data.clinical[self.strata] if self.strata else None
        subdistribution = self.competing == "subdistribution"
        prepared = model_data(
            coding.matrix(data.clinical, len(data)),
            data.survival,
            stratum.factor()[0] if stratum else None,
            self.ties,
            data.clinical[self.weights].values if self.weights else None,
            subdistribution,
        )
        if self.stepwise:
            selection = self.stepwise.search(prepared, coding)
            fit, coding = selection.fit, Coding(terms=[coding.terms[k] for k in selection.groups])
        else:
            fit = prepared.fit()
        with_curves = subdistribution or data.survival.competing is None
        model = cox_model(Hazards(prepared, fit), coding, stratum, with_curves)
        tuned = {"Terms kept": float(len(coding.terms))} if self.stepwise else {}
        return Fit(model, np.empty(0, np.int64), tuned, unestimable(coding, [], ~fit.estimable))

    def methods(self) -> str:
        model = "Fine-Gray" if self.competing == "subdistribution" else "Cox proportional hazards"
        details = [f"{TIES_NAMES[self.ties]} for ties"]
        details += [f"strata by {self.strata}"] * bool(self.strata)
        details += [f"case weights from {self.weights}"] * bool(self.weights)
        selection = f" {self.stepwise.wording()}" if self.stepwise else ""
        return f"A {model} model was fitted, with {listed(details)}.{selection}"
