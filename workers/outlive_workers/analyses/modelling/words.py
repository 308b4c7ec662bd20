"""The sentences that go with a cross-validation."""

from collections.abc import Sequence

import numpy as np

from outlive_workers.analyses.selection import Selection
from outlive_workers.result import Note, info, warning
from outlive_workers.stats.outcomes import Classes, Outcome, Survival
from outlive_workers.validation.engine import Study
from outlive_workers.validation.metrics import METRICS, Yardstick
from outlive_workers.validation.performance import Performance

HARRELL = "Harrell FE et al. (1982). Evaluating the yield of medical tests. JAMA 247:2543-2546."
UNO = (
    "Uno H et al. (2011). On the C-statistics for evaluating overall adequacy of risk prediction procedures "
    "with censored survival data. Statistics in Medicine 30:1105-1117."
)
GRAF = (
    "Graf E et al. (1999). Assessment and comparison of prognostic classification schemes for survival data. "
    "Statistics in Medicine 18:2529-2545."
)
NADEAU = "Nadeau C, Bengio Y (2003). Inference for the generalization error. Machine Learning 52:239-281."
VICKERS = (
    "Vickers AJ et al. (2008). Extensions to decision curve analysis, a novel method for evaluating "
    "diagnostic tests, prediction models and molecular markers. BMC Med Inform Decis Mak 8:53."
)

APPROXIMATE = "Intervals are approximate: folds share their training patients."
_UNWEIGHTED = "The measures ignore the case weights."
_AT_HORIZON = ("auc", "brier", "brier_null", "ipa", "observed_over_expected")


def metric_label(metric: str, horizon: str = "") -> str:
    """`horizon` is a worded time, for a survival outcome."""
    label = METRICS[metric].label
    if horizon and metric in _AT_HORIZON:
        return f"{label} at {horizon}"
    return f"{label} to {horizon}" if horizon and (metric == "uno_c" or "integrated" in metric) else label


def c_label(outcome: Outcome) -> str:
    """For two classes, C is the AUC."""
    return metric_label("auc" if isinstance(outcome, Classes) else "c_index")


def time_text(time: float, selection: Selection) -> str:
    return f"{'' if selection.unit else 'time '}{selection.duration(time)}"


def horizon_text(yardstick: Yardstick, selection: Selection) -> str:
    return "" if np.isnan(yardstick.horizon) else time_text(yardstick.horizon, selection)


def main_metric(study: Study) -> str:
    outcome = study.data.outcome
    return (
        "c_index" if isinstance(outcome, Survival) else "auc" if isinstance(outcome, Classes) else "r_squared"
    )


def yardstick_methods(yardstick: Yardstick, selection: Selection, calibrated: bool = True) -> str:
    """Says what was measured beside Harrell's C."""
    if yardstick.censoring is None:
        outcome = selection.outcome
        competing = isinstance(outcome, Survival) and outcome.competing is not None
        return "C counted competing events as censored. " * competing
    horizon = horizon_text(yardstick, selection)
    text = (
        f"Uno's C and the cumulative/dynamic AUC were taken at {horizon}, weighted by the censoring "
        "distribution of all evaluated patients. "
    )
    if yardstick.null is not None and calibrated:
        text += "The Brier score was set against that of the Kaplan-Meier curve"
        if len(yardstick.grid):
            first, last = (time_text(time, selection) for time in yardstick.grid[[0, -1]])
            text += f", and integrated over {len(yardstick.grid)} times from {first} to {last}"
        text += ". "
    return text


def _weighted(study: Study) -> bool:
    return any(getattr(one.learner, "weights", None) for one in study.contenders)


def validation_methods(study: Study, selection: Selection) -> str:
    assert study.folds is not None
    measured = {
        "c_index": "Harrell's C was averaged over the folds. ",
        "auc": "The AUC, accuracy, sensitivity and specificity were taken from the held-out samples. ",
        "r_squared": "R² and the root mean squared error were taken from the held-out samples. ",
    }
    unweighted = f" {_UNWEIGHTED}" * _weighted(study)
    return (
        f"Performance was estimated by {study.folds.wording} (seed {study.seed}), in which every step that "
        f"learns from data was repeated within each training set. {measured[main_metric(study)]}"
        f"{yardstick_methods(study.yardstick, selection)}"
        f"Approximate 95% intervals are Nadeau and Bengio's corrected t intervals.{unweighted}"
    )


def validation_references(study: Study) -> list[str]:
    return [*yardstick_references(study.yardstick), NADEAU] if study.folds else []


def yardstick_references(yardstick: Yardstick) -> list[str]:
    used = {
        HARRELL: np.isfinite(yardstick.horizon),
        UNO: yardstick.censoring,
        GRAF: yardstick.null is not None,
    }
    return [reference for reference, wanted in used.items() if wanted]


def fold_notes(performances: Sequence[Performance]) -> list[Note]:
    first = performances[0]
    study, folds = first.study, first.folds
    notes = [*[info(_UNWEIGHTED)] * _weighted(study), *study.yardstick.notes, *folds.unestimable(study.data)]
    notes += [note for performance in performances for note in performance.notes()]
    blind, total = int(np.isnan(first.by_fold("c_index")).sum()), len(folds.splits)
    if blind == total and not isinstance(study.data.outcome, Survival):
        text = (
            "No fold holds two samples to compare, so the ranking is judged on the pooled scores. They come "
            "from different models, which makes it somewhat pessimistic."
        )
        notes.append(info(text))
    elif blind:
        text = f"{blind:,} of {total:,} folds hold no pair of patients to compare, and count in no mean of C."
        notes.append(warning(f"{text} Fewer folds would avoid that."))
    if any(np.isnan(found.lower) for one in performances for found in one.estimates.values()):
        text = "An empty cell is undefined: the scores were equal, or the folds had no spread or no event."
        notes.append(info(text))
    return notes
