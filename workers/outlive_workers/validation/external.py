"""Judges fixed predictions in one cohort, with intervals from bootstrapping its patients."""

from dataclasses import dataclass

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.stats.concordance import concordance
from outlive_workers.stats.intervals import Interval
from outlive_workers.stats.outcomes import Outcome, Survival
from outlive_workers.stats.prediction import uno
from outlive_workers.validation.calibration import calibration_slope
from outlive_workers.validation.metrics import METRICS, Measures, Predictions, Yardstick

# From a larger cohort each resample draws this many, and the spread is scaled down to match.
MOST_DRAWN = 5000
# A measure that is undefined in more of the resamples than this gets no interval.
MOST_UNDEFINED = 0.1


@dataclass(frozen=True)
class Case:
    outcome: Outcome
    predictions: Predictions
    yardstick: Yardstick
    patients: Ints  # from 0 without gaps
    strata: Ints | None = None
    # Whether the predictions are of the cumulative incidence, and not of a cause-specific hazard.
    subdistribution: bool = False

    @property
    def risk(self) -> Floats | None:
        """At the horizon, where it is predicted."""
        survival = self.predictions.survival
        risk = None if survival is None else 1 - survival[:, self.yardstick.at_horizon]
        return risk if risk is not None and np.isfinite(risk).all() else None


@dataclass(frozen=True)
class Evaluation:
    estimates: dict[str, Interval]
    # Analytic, as R gives them.
    standard_errors: dict[str, float]
    # Over all the yardstick's times, and with intervals at its times of interest.
    curves: dict[str, Floats]
    at_times: dict[str, list[Interval]]


@dataclass(frozen=True)
class Bootstrap:
    cases: list[Case]
    resamples: int
    seed: int


def evaluate(bootstrap: Bootstrap, position: int) -> Evaluation:
    """A unit for `map`."""
    case, rng = bootstrap.cases[position], np.random.default_rng(bootstrap.seed)
    n_patients = int(case.patients.max()) + 1
    drawn = min(n_patients, MOST_DRAWN)
    whole = _measure(case, None)
    resampled = [
        _measure(case, _draw(case.patients, n_patients, drawn, rng)) for _ in range(bootstrap.resamples)
    ]

    def interval(name: str, value: float, values: list[float]) -> Interval:
        known = np.array(values)[np.isfinite(values)]
        if len(known) < (1 - MOST_UNDEFINED) * len(values) or not np.ptp(known):
            return Interval(value)
        limits = value + (np.quantile(known, [0.025, 0.975]) - value) * np.sqrt(drawn / n_patients)
        return Interval(value, *limits.tolist()).clipped(*METRICS[name].limits)

    estimates = {
        name: interval(name, v, [m.values[name] for m in resampled]) for name, v in whole.values.items()
    }
    at_times = {
        name: [
            interval(name, curve[k], [m.curves[name][k] for m in resampled])
            for k in case.yardstick.of_interest
        ]
        for name, curve in whole.curves.items()
    }
    outcome, scores, censoring = case.outcome, case.predictions.scores, case.yardstick.censoring
    errors = {"c_index": concordance(outcome, scores, strata=case.strata, clusters=case.patients).se}
    if isinstance(outcome, Survival) and censoring:
        errors["uno_c"] = uno(outcome, scores, censoring, case.yardstick.horizon, case.strata).se
    log_hazard = case.predictions.log_hazard
    if isinstance(outcome, Survival) and log_hazard is not None and _has_slope(case, outcome):
        slope = calibration_slope(outcome, log_hazard, case.patients, case.strata, case.subdistribution)
        estimates["calibration_slope"], errors["calibration_slope"] = slope
    return Evaluation(estimates, errors, whole.curves, at_times)


def _has_slope(case: Case, outcome: Survival) -> bool:
    # Fine and Gray's model allows no delayed entry.
    unfit = case.subdistribution and outcome.competing is not None and outcome.start is not None
    return not (unfit or case.yardstick.sampled_by_outcome)


def _draw(patients: Ints, n_patients: int, count: int, rng: np.random.Generator) -> Ints:
    chosen = rng.integers(n_patients, size=count)
    if n_patients == len(patients):
        return chosen
    return np.repeat(np.arange(len(patients)), np.bincount(chosen, minlength=n_patients)[patients])


def _measure(case: Case, rows: Ints | None) -> Measures:
    outcome, predictions, strata, yardstick = case.outcome, case.predictions, case.strata, case.yardstick
    if rows is not None:
        outcome, predictions = outcome.take(rows), predictions.take(rows)
        strata, yardstick = None if strata is None else strata[rows], yardstick.refitted(outcome)
    measures = yardstick.measure(outcome, predictions, strata, whole_auc=rows is None)
    if "brier" in measures.curves and yardstick.null is not None and predictions.survival is not None:
        at, null = yardstick.at_horizon, measures.curves["brier_null"]
        measures.curves["ipa"] = 1 - measures.curves["brier"] / np.where(null > 0, null, np.nan)
        measures.values["ipa"] = measures.curves["ipa"][at]
        expected = 1 - predictions.survival[:, at].mean()
        measures.values["observed_over_expected"] = (
            (1 - yardstick.null[at]) / expected if expected else np.nan
        )
    return measures
