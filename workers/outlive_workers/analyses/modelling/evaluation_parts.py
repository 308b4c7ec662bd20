"""The tables and figures of fixed scores, judged in one cohort or several."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from outlive_workers.analyses.curves.tables import known_at
from outlive_workers.analyses.modelling import figures, tables, words
from outlive_workers.analyses.selection import Selection
from outlive_workers.figures import prediction_plots as plots
from outlive_workers.figures.forest_plot import forest_plot
from outlive_workers.figures.marks import Figure, Remark
from outlive_workers.result import Table, column, interval_columns
from outlive_workers.stats.intervals import Interval, Pooled
from outlive_workers.stats.kaplan_meier import curves_by_group
from outlive_workers.stats.outcomes import Classes, Numbers, Survival
from outlive_workers.stats.prediction import Roc, dynamic_rocs, score_ranks
from outlive_workers.stats.rank_tests import log_rank
from outlive_workers.validation.calibration import calibration_groups
from outlive_workers.validation.external import Case, Evaluation
from outlive_workers.validation.risk_groups import GROUP_NAMES, assign_groups
from outlive_workers.wording import listed, number, p_value

MEASURES = "All measures"
CALIBRATION = "Calibration"
_OWNER = ("cohort", "Cohort")
_FRONT = ("auc", "brier", "calibration_slope", "accuracy", "sensitivity", "specificity", "r_squared", "rmse")

Parts = tuple[dict[str, Table], dict[str, Figure]]


@dataclass(frozen=True)
class Entry:
    """One cohort's fixed scores."""

    name: str
    selection: Selection
    case: Case
    cuts: Sequence[float]
    cuts_from: str  # ends "Patients are grouped at ..."


@dataclass(frozen=True)
class Judged(Entry):
    evaluation: Evaluation

    @property
    def c(self) -> Interval:
        return self.evaluation.estimates["c_index"]

    @property
    def horizon(self) -> str:
        return words.horizon_text(self.case.yardstick, self.selection)


def c_label(one: Judged) -> str:
    return words.c_label(one.case.outcome)


def tables_and_figures(judged: Sequence[Judged], pooled: Pooled | None, groups: int | None) -> Parts:
    """With several cohorts, the names of each one's own parts end in its number."""
    several = len(judged) > 1
    all_tables = {"performance": _performance_table(judged)}
    all_figures = {"forest": _forest(judged, pooled)} if several else {}
    for k, one in enumerate(judged):
        lead, rest = (one.name, one.name) if several else ("", "")
        if isinstance(one.case.outcome, Survival):
            own = [_risk_groups(one, lead), _over_time(one, rest), _calibration(one, groups, rest)]
        else:
            own = [_not_survival(one, lead)]
        suffix = f"_{k + 1}" * several
        for own_tables, own_figures in own:
            all_tables |= {name + suffix: table for name, table in own_tables.items()}
            all_figures |= {name + suffix: figure for name, figure in own_figures.items()}
    estimates = {one.name: one.evaluation.estimates for one in judged}
    horizons, owner = [one.horizon for one in judged], _OWNER if several else None
    all_tables["metrics"] = tables.metrics_table("All measures", estimates, horizons, owner, "", MEASURES)
    return all_tables, all_figures


def _performance_table(judged: Sequence[Judged]) -> Table:
    survival, horizons = isinstance(judged[0].case.outcome, Survival), {one.horizon for one in judged}
    columns = [
        column(*_OWNER, [one.name for one in judged], "text"),
        column("n", "Patients", [one.selection.flow.patients for one in judged], "integer"),
        *[column("events", "Events", [one.selection.flow.events for one in judged], "integer")] * survival,
        *interval_columns("c_index", c_label(judged[0]), [one.c for one in judged]),
    ]
    if len(horizons) > 1:
        columns.append(column("horizon", "Horizon", [one.horizon for one in judged], "text"))
    for name in _FRONT[0 if survival else 1 :]:
        if any(name in one.evaluation.estimates for one in judged):
            label = words.metric_label(name, judged[0].horizon if len(horizons) == 1 else "")
            values = [one.evaluation.estimates.get(name, Interval()).value for one in judged]
            columns.append(column(name, label, values, missing="not available"))
    return Table(title="Performance", columns=columns, caption="Nothing was refitted to these patients.")


def _forest(judged: Sequence[Judged], pooled: Pooled | None) -> Figure:
    label = c_label(judged[0])
    rows = [figures.interval_row(one.name, one.c, f"{one.selection.flow.patients:,}") for one in judged]
    if pooled:
        total = sum(one.selection.flow.patients for one in judged)
        rows.append(figures.interval_row("Random effects", pooled.interval, f"{total:,}", summary=True))
    headings, caption = ["Patients", f"{label} (95% CI)"], "The dashed line is chance."
    return forest_plot(
        f"{label} by cohort", rows, label, headings, left=1, log=False, reference=0.5, caption=caption
    )


def _risk_groups(one: Judged, section: str) -> Parts:
    outcome, count = one.selection.survival, len(one.cuts) + 1
    codes = assign_groups(one.case.predictions.scores, one.cuts)
    caption = f"Patients are grouped at {one.cuts_from}: {listed([number(cut) for cut in one.cuts])}."
    figure = figures.risk_groups_figure(
        one.selection, codes, count, f"Risk groups in {one.name}", caption, section
    )
    if figure is None or outcome.competing is not None:
        return {}, {"risk_groups": figure} if figure else {}
    present, dense = np.unique(codes, return_inverse=True)
    curves, horizon = curves_by_group(outcome, dense), np.array([one.case.yardstick.horizon])
    test = "Every patient falls into one group." if len(curves) == 1 else ""
    if len(curves) > 1 and (found := log_rank(outcome, dense)).df:
        test = f"Log-rank {p_value(found.p)}"
        figure = figure.model_copy(
            update={"remarks": [Remark(key="p", label="Log-rank test", text=test, shown=True)]}
        )
    survival = [curve.at(horizon)[0] if known_at(curve, horizon)[0] else np.nan for curve in curves]
    table = Table(
        title=f"Risk groups in {one.name}",
        columns=[
            column("group", "Group", [GROUP_NAMES[count][code] for code in present], "text"),
            column("n", "Patients", np.bincount(dense), "integer"),
            column("events", "Events", np.bincount(dense, outcome.event).astype(int), "integer"),
            column("median", "Median", [curve.median() for curve in curves], missing="not reached"),
            column("survival", f"Survival at {one.horizon}", survival, "percent", missing="follow-up ends"),
        ],
        caption=test,
        section=section,
    )
    return {"risk_groups": table}, {"risk_groups": figure}


def _over_time(one: Judged, section: str) -> Parts:
    yardstick, selection, curves = one.case.yardstick, one.selection, one.evaluation.curves
    if yardstick.censoring is None:
        return {}, {}
    section, times = section or "Over time", yardstick.times[yardstick.of_interest]
    columns = [column("time", selection.time_label, times)]
    for name, found in one.evaluation.at_times.items():
        wide = interval_columns(name, words.metric_label(name), found, prefix=f"{name}_")
        columns += wide if name in ("auc", "brier") else wide[:1]
    rocs = dynamic_rocs(
        selection.survival, one.case.predictions.scores, yardstick.censoring, times, one.case.strata
    )
    named = {words.time_text(time, selection): roc for time, roc in zip(times, rocs, strict=True)}
    caption = "Cases had the event by that time, and controls were followed beyond it."
    caption += " Each curve is the mean of the strata's." * (one.case.strata is not None)
    drawn = {
        "roc": plots.roc_figure(named, f"ROC curves in {one.name}", caption, section),
        "auc": plots.auc_figure(yardstick.times, {one.name: curves["auc"]}, selection.time_label, section),
    }
    if "brier" in curves and np.isfinite(curves["brier"]).sum() > 1:
        brier = {one.name: curves["brier"]}
        drawn["brier"] = plots.brier_figure(
            yardstick.times, brier, curves["brier_null"], selection.time_label, section
        )
    return {"times": Table(title=f"At chosen times in {one.name}", columns=columns, section=section)}, drawn


def _calibration(one: Judged, count: int | None, section: str) -> Parts:
    if (risk := one.case.risk) is None:
        return {}, {}
    outcome, horizon, section = one.selection.survival, one.case.yardstick.horizon, section or CALIBRATION
    groups = {one.name: calibration_groups(outcome, risk, horizon, count)}
    decisions, _ = figures.decision_curves(
        outcome, {"The model": risk[None, :]}, horizon, one.horizon, section
    )
    drawn = {
        "calibration": figures.calibration_plot(groups, one.horizon, section),
        "decision_curves": decisions,
    }
    return {"calibration": tables.calibration_table(groups, _OWNER, section)}, drawn


def _not_survival(one: Judged, section: str) -> Parts:
    outcome, scores = one.case.outcome, one.case.predictions.scores
    if isinstance(outcome, Numbers):
        return {}, {
            "predictions": plots.observed_figure(
                outcome.values, scores, f"Predictions in {one.name}", section
            )
        }
    assert isinstance(outcome, Classes)
    roc = Roc.of(score_ranks(scores), outcome.target, ~outcome.target)
    confusion = tables.confusion_table({one.name: scores > 0}, outcome, _OWNER, "")
    figure = plots.roc_figure({one.name: roc}, f"ROC curve in {one.name}", "", section)
    return {"confusion": confusion.model_copy(update={"section": section})}, {"roc": figure}
