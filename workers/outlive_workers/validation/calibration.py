"""Whether predicted risks are the risks observed, and whether acting on them would help."""

from dataclasses import dataclass

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.stats.cox.fine_gray import model_data
from outlive_workers.stats.cox.hazards import Hazards
from outlive_workers.stats.intervals import Interval, wald
from outlive_workers.stats.kaplan_meier import kaplan_meier, rows_by_group
from outlive_workers.stats.outcomes import Survival

THRESHOLDS = np.arange(1, 100) / 100


def observed_risk(outcome: Survival, horizon: float) -> Interval:
    curve, at = kaplan_meier(outcome), np.array([horizon])
    lower, upper = curve.limits_at(at, "log-log")
    return Interval(*(1 - float(value[0]) for value in (curve.at(at), upper, lower)))


def calibration_slope(
    outcome: Survival, log_hazard: Floats, patients: Ints, strata: Ints | None, subdistribution: bool
) -> tuple[Interval, float]:
    """The Cox or Fine-Gray coefficient of the linear predictor, and its standard error.

    As in a regression, that is robust for Fine and Gray's model, and where a patient has several events.
    """
    subdistribution &= outcome.competing is not None
    data = model_data(log_hazard[:, None], outcome, strata, subdistribution=subdistribution)
    fit = data.fit()
    if not fit.estimable[0]:
        return Interval(), np.nan
    robust = subdistribution or np.bincount(patients[outcome.event]).max() > 1
    variance = Hazards(data, fit).robust_variance(patients) if robust else fit.variance
    se = float(np.sqrt(variance[0, 0]))
    return wald(float(fit.coef[0]), se), se


@dataclass(frozen=True)
class CalibrationGroup:
    n: int
    predicted: float
    observed: Interval


def calibration_groups(
    outcome: Survival, risk: Floats, horizon: float, count: int | None = None
) -> list[CalibrationGroup]:
    """By default a group for every 25 events or so. Tied risks share their lowest rank."""
    count = count or int(np.clip(outcome.event.sum() // 25, 3, 10))
    ranks = np.searchsorted(np.sort(risk), risk) + 1
    groups = rows_by_group((count * ranks - 1) // len(risk))
    return [
        CalibrationGroup(len(rows), float(risk[rows].mean()), observed_risk(outcome.take(rows), horizon))
        for rows in groups
        if len(rows)
    ]


def net_benefit(outcome: Survival, risk: Floats, horizon: float) -> Floats:
    """Per threshold, of treating those whose risk reaches it (Vickers et al. 2008)."""
    order = np.argsort(outcome.time, kind="stable")
    outcome, risk = outcome.take(order), risk[order]
    treated = len(risk) - np.searchsorted(np.sort(risk), THRESHOLDS)
    observed = {0: 0.0}
    for threshold, count in zip(THRESHOLDS, treated.tolist(), strict=True):
        if count not in observed:
            observed[count] = 1 - kaplan_meier(outcome.take(risk >= threshold)).at(np.array([horizon]))[0]
    events = np.array([observed[count] for count in treated.tolist()])
    return np.asarray(treated / len(risk) * (events - (1 - events) * THRESHOLDS / (1 - THRESHOLDS)))
