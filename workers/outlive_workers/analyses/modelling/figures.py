"""The figures of a cross-validation."""

from collections.abc import Mapping, Sequence

import numpy as np

from outlive_workers.analyses.modelling.tables import VALIDATION, calibration_table, confusion_table
from outlive_workers.analyses.modelling.words import APPROXIMATE, horizon_text, main_metric, metric_label
from outlive_workers.analyses.selection import Selection
from outlive_workers.arrays import Floats, Ints
from outlive_workers.figures import prediction_plots as plots
from outlive_workers.figures.forest_plot import ForestRow, forest_plot
from outlive_workers.figures.marks import Axis, Colour, Figure, Mark, Panel
from outlive_workers.figures.survival_curves import at_risk_mark, step_marks, survival_marks
from outlive_workers.result import Table, column
from outlive_workers.stats.competing_risks import cumulative_incidence
from outlive_workers.stats.intervals import Interval
from outlive_workers.stats.kaplan_meier import IntervalKind, any_cause, kaplan_meier
from outlive_workers.stats.outcomes import Classes, Survival
from outlive_workers.stats.prediction import Roc, score_ranks
from outlive_workers.validation.calibration import (
    THRESHOLDS,
    CalibrationGroup,
    calibration_groups,
    net_benefit,
)
from outlive_workers.validation.performance import Performance
from outlive_workers.validation.risk_groups import GROUP_NAMES, UNRANKED, groups_within_folds


def interval_row(label: str, found: Interval, *texts: str, summary: bool = False) -> ForestRow:
    text = f"{found.value:.3f}" if np.isfinite(found.value) else "undefined"
    text += f" ({found.lower:.3f} to {found.upper:.3f})" if np.isfinite(found.lower) else ""
    return ForestRow(
        label, found.value, found.lower, found.upper, [*texts, text], "summary" if summary else "plain"
    )


def comparison_figure(performances: Sequence[Performance]) -> Figure:
    metric = main_metric(performances[0].study)
    label, chance = metric_label(metric), 0.0 if metric == "r_squared" else 0.5
    return forest_plot(
        f"{label} in held-out patients",
        [interval_row(one.title, one.estimates[metric]) for one in performances],
        f"Out-of-fold {label}",
        [f"{label} (95% CI)"],
        log=False,
        reference=chance,
        caption=f"The dashed line is chance. All were judged on the same folds. {APPROXIMATE}",
    )


def risk_groups_figure(
    selection: Selection, codes: Ints, groups: int, title: str, caption: str, section: str
) -> Figure | None:
    """Kaplan-Meier curves or, with competing events, incidence curves. None where nobody is ranked."""
    if (codes == UNRANKED).all():
        return None
    codes, outcome = np.where(codes == UNRANKED, groups, codes), selection.survival
    if (codes == groups).any():
        caption += " Patients whose model gave everybody one score are not ranked."
    names = [*GROUP_NAMES[groups], "Not ranked"]
    # Low and high risk keep their colours, however many groups lie between them.
    colours: list[Colour] = [0, *range(2, groups), 1, "muted"]
    bands: IntervalKind | None = "log" if groups == 2 else None
    marks: list[Mark] = []
    for code in np.unique(codes).tolist():
        own, name, colour = outcome.take(codes == code), names[code], colours[code]
        if own.competing is None:
            marks += survival_marks(kaplan_meier(own), name, colour, bands)
        else:
            curve = kaplan_meier(any_cause(own))
            found = cumulative_incidence(curve, own.event)
            limits = found.limits(bands) if bands else None
            marks += [
                *step_marks(found.times, found.values, limits, 0.0, name, colour),
                at_risk_mark(curve, name, colour),
            ]
    y = Axis(
        label="Survival probability" if outcome.competing is None else "Cumulative incidence", limits=(0, 1)
    )
    panel = Panel(marks=marks, x=Axis(label=selection.time_label), y=y)
    return Figure(title=title, panels=[panel], caption=caption, section=section)


def held_out_groups_figure(
    one: Performance, selection: Selection, groups: int, section: str
) -> Figure | None:
    repeat = ", in the first repeat" if len(one.scores) > 1 else ""
    return risk_groups_figure(
        selection,
        groups_within_folds(one.scores[0], one.folds.codes[0], groups),
        groups,
        f"{one.title}: {groups} risk groups, out of fold",
        f"Patients are grouped within their fold{repeat}, by a model that never saw them. A log-rank test of "
        "these curves would not be valid: for a p-value, run the permutation test.",
        section,
    )


def calibration_plot(groups: Mapping[str, Sequence[CalibrationGroup]], horizon: str, section: str) -> Figure:
    points = {
        name: np.array([[g.predicted, g.observed.value, g.observed.lower, g.observed.upper] for g in found])
        for name, found in groups.items()
    }
    return plots.calibration_figure(points, horizon, section)


def decision_curves(
    outcome: Survival, risks: Mapping[str, Floats], horizon: float, worded: str, section: str
) -> tuple[Figure, Table]:
    """Each of `risks` is repeats x rows."""
    curves = {
        name: np.mean([net_benefit(outcome, r, horizon) for r in rows], axis=0)
        for name, rows in risks.items()
    }
    treat_all = net_benefit(outcome, np.ones(len(outcome)), horizon)
    columns = [
        column("threshold", "Threshold", THRESHOLDS, "percent"),
        *(column(f"model_{k + 1}", name, values) for k, (name, values) in enumerate(curves.items())),
        column("treat_all", "Treat all", treat_all),
    ]
    table = Table(title=f"Net benefit at {worded}", columns=columns, section=VALIDATION)
    return plots.decision_figure(THRESHOLDS, curves, treat_all, worded, section), table


def diagnostics(
    performances: Sequence[Performance], selection: Selection
) -> tuple[dict[str, Table], dict[str, Figure]]:
    """What suits the outcome, for all the learners together."""
    study = performances[0].study
    outcome, yardstick, owner = study.data.outcome, study.yardstick, ("learner", "Learner")
    first = " Of the first repeat." if len(performances[0].scores) > 1 else ""
    if isinstance(outcome, Classes):
        rocs = {
            o.title: Roc.of(score_ranks(o.pooled_scores[0]), outcome.target, ~outcome.target)
            for o in performances
        }
        calls = {one.key: one.scores[0] > 0 for one in performances}
        caption = f"The scores of all folds, pooled, so the AUC can differ from the folds' mean.{first}"
        roc = plots.roc_figure(rocs, "ROC curves, out of fold", caption, "")
        return {"confusion": confusion_table(calls, outcome, owner, f"Out of fold.{first}")}, {"roc": roc}
    if not isinstance(outcome, Survival):
        return {}, {}
    tables, figures = {}, {}
    auc, brier = (
        {one.title: curve for one in performances if (curve := one.curve(name)) is not None}
        for name in ("auc", "brier")
    )
    if auc:
        figures["auc"] = plots.auc_figure(yardstick.times, auc, selection.time_label, VALIDATION)
    with_risk = [(one, one.risk[0]) for one in performances if one.risk is not None]
    if with_risk and (null := with_risk[0][0].curve("brier_null")) is not None:
        figures["brier"] = plots.brier_figure(yardstick.times, brier, null, selection.time_label, VALIDATION)
        groups = [(one, calibration_groups(outcome, risk, yardstick.horizon)) for one, risk in with_risk]
        horizon = horizon_text(yardstick, selection)
        figures["calibration"] = calibration_plot({one.title: g for one, g in groups}, horizon, VALIDATION)
        tables["calibration"] = calibration_table({one.key: g for one, g in groups}, owner, VALIDATION)
    return tables, figures
