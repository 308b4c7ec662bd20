"""The answer of a signature study, in words."""

from collections.abc import Sequence

import numpy as np

from outlive_workers.analyses.modelling.words import main_metric, metric_label
from outlive_workers.result import Highlight, Note, info
from outlive_workers.stats.intervals import Interval
from outlive_workers.stats.outcomes import Classes, Numbers
from outlive_workers.validation.performance import Performance
from outlive_workers.wording import listed


def best_of(performances: Sequence[Performance]) -> Performance:
    metric = main_metric(performances[0].study)
    return max(performances, key=lambda one: np.nan_to_num(one.estimates[metric].value, nan=-np.inf))


def _not_told_apart(performances: Sequence[Performance]) -> list[str]:
    best, metric = best_of(performances), main_metric(performances[0].study)
    # Single samples have no AUC, but they are called rightly or wrongly.
    metric = "accuracy" if metric == "auc" and best.folds.one_each else metric
    return [
        one.title for one in performances if one is not best and not best.difference(one, metric).lower > 0
    ]


def against_chance(found: Interval, chance: float = 0.5) -> str:
    if found.lower > chance:
        return "better than chance"
    if np.isclose(found.value, 1) and np.isnan(found.lower):  # a perfect score has no interval
        return "apparently better than chance"
    return "no better than chance" if found.value <= chance else "not clearly better than chance"


def headline(performances: Sequence[Performance]) -> str:
    best, outcome = best_of(performances), performances[0].study.data.outcome
    metric = main_metric(best.study)
    found, label = best.estimates[metric], metric_label(metric)
    if np.isnan(found.value):
        return f"{label} is undefined, as no fold holds a pair of patients to compare. Use fewer folds."
    task = "predicting survival in held-out patients"
    if isinstance(outcome, Classes):
        task = f"telling {outcome.worded[1]} from {outcome.worded[0]} in held-out samples"
    elif isinstance(outcome, Numbers):
        task = "predicting the outcome in held-out samples"
    verdict = against_chance(found, 0.0 if metric == "r_squared" else 0.5)
    if len(performances) == 1:
        return f"{best.title} is {verdict} at {task}, with {label} {found.text()}."
    close = _not_told_apart(performances)
    rest = "the others" if len(close) == len(performances) - 1 > 1 else listed(close)
    rivals = f"it cannot be told apart from {rest}" if close else "it is clearly ahead"
    return (
        f"{best.title} did best of {len(performances)} learners: it is {verdict} at {task}, with "
        f"{label} {found.text()}, and {rivals}."
    )


def choice_notes(performances: Sequence[Performance]) -> list[Note]:
    if len(performances) == 1:
        return []
    text = (
        f"{best_of(performances).title} was chosen as the best after looking at all {len(performances)}, so "
        "its figure is a little optimistic. Report them all, and confirm the choice in another cohort."
    )
    return [info(text)]


def interval_highlight(label: str, found: Interval, form: str = ".3f") -> Highlight:
    value = f"{found.value:{form}}" if np.isfinite(found.value) else "undefined"
    return Highlight(label=label, value=value, detail=found.limits(form))
