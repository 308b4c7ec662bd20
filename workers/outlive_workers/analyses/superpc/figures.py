"""The figures of the analysis of supervised principal components."""

import numpy as np

from outlive_workers.analyses.superpc.outcome_models import OutcomeModel, group_labels, score_title
from outlive_workers.analyses.superpc.tables import PREDICTIONS, REDUCED, SPENT, THRESHOLD
from outlive_workers.analyses.superpc.workflow import OnTest, Workflow
from outlive_workers.arrays import Floats
from outlive_workers.figures.marks import Axis, Figure, HeatMap, Line, Panel, Points, Remark
from outlive_workers.figures.superpc_curves import BAND_CAPTION, curve_figure, genes_passing, threshold_figure
from outlive_workers.figures.survival_curves import survival_figure
from outlive_workers.stats.kaplan_meier import curves_by_group, kaplan_meier
from outlive_workers.stats.outcomes import Numbers, Survival
from outlive_workers.wording import number, p_value

_MOST_STRIPS = 12


def make_figures(flow: Workflow, models: dict[str, OutcomeModel]) -> dict[str, Figure]:
    found = {}
    for name in flow.scores:
        key, section = {"score": ("prediction", ""), "reduced": ("reduced", REDUCED)}.get(
            name, (name, PREDICTIONS)
        )
        if isinstance(flow.outcome, Survival):
            found[key] = _curves(flow, flow.outcome, name, models[f"{name}_groups"], section)
        else:
            found[key] = _scatter(flow, flow.outcome, name, section)
    reduction, scores = flow.reduction, flow.split.scores
    return found | {
        "rainbow": _rainbow(flow),
        "threshold_curve": threshold_figure(flow.validated, flow.threshold, scores, THRESHOLD),
        "prevalidated_curve": curve_figure(
            flow.prevalidated,
            flow.threshold,
            genes_passing(scores, flow.prevalidated.settings),
            title="Pre-validation of the threshold",
            setting="Threshold",
            caption="One fit to the pooled held-out scores. Each depends on the other patients' outcomes, so "
            "the statistic has no known distribution.",
            section=THRESHOLD,
            tested=False,
        ),
        "test_curve": _test_curve(flow.on_test, flow.threshold, "Threshold", THRESHOLD),
        "shrinkage_curve": curve_figure(
            reduction.validated,
            reduction.shrinkage,
            reduction.on_test.curve.genes,
            title="Cross-validation of the shrinkage",
            setting="Shrinkage",
            caption=BAND_CAPTION,
            section=REDUCED,
        ),
        "reduced_test_curve": _test_curve(reduction.on_test, reduction.shrinkage, "Shrinkage", REDUCED),
    }


def _test_curve(test: OnTest, chosen: float, setting: str, section: str) -> Figure:
    wrong = test.c_index < 0.5
    figure = curve_figure(
        test.curve,
        chosen,
        test.curve.genes,
        title=f"Every {setting.lower()} on the test set",
        setting=setting,
        caption=SPENT,
        section=section,
    )
    if wrong.any():
        x, y = test.curve.settings[wrong], test.curve.statistic[0, wrong]
        figure.panels[-1].marks.append(Points(x=x, y=y, name="Points the wrong way", colour="ink"))
    return figure


def _curves(flow: Workflow, outcome: Survival, name: str, model: OutcomeModel, section: str) -> Figure:
    present, codes = np.unique(flow.groups[name], return_inverse=True)
    lines = [f"Likelihood ratio {p_value(model.test.p)}"] if model.test.df else []
    if model.test.df == 1 and np.isfinite(model.fit.se[0]):
        lines.insert(0, f"Hazard ratio {number(np.exp(model.fit.coef[0]))}")
    return survival_figure(
        curves_by_group(outcome, codes),
        [group_labels(flow)[k] for k in present],
        title=f"Test patients by {score_title(name).lower()}",
        time_label=flow.patients.time_label,
        caption="The groups are cut at quantiles of the training scores.",
        section=section,
        remarks=[Remark(key="test", label="Test", text="\n".join(lines), shown=True)] if lines else [],
    )


def _scatter(flow: Workflow, outcome: Numbers, name: str, section: str) -> Figure:
    predicts = name == "score"
    x = flow.predicted if predicts else flow.scores[name][1]
    ends = np.array([x.min(), x.max()])
    panel = Panel(
        marks=[
            *[Line(x=ends, y=ends, colour="muted", dash="dashed")] * predicts,
            Points(x=x, y=outcome.values, labels=flow.patients.test_ids),
        ],
        x=Axis(label=f"Predicted {flow.params.outcome}" if predicts else score_title(name)),
        y=Axis(label=f"Observed {flow.params.outcome}"),
    )
    return Figure(
        title=f"Test patients by {score_title(name).lower()}",
        panels=[panel],
        caption="On the dashed line the prediction is exact." if predicts else "",
        section=section,
    )


def expected_times(outcome: Survival) -> Floats:
    """A censored time becomes its Kaplan-Meier expectation given survival so far, up to the last time."""
    curve = kaplan_meier(outcome)
    areas = curve.survival * np.diff(curve.times, append=curve.times[-1])
    slot, times = np.searchsorted(curve.times, outcome.time), outcome.time.copy()
    censored = slot[~outcome.event]
    times[~outcome.event] += np.cumsum(areas[::-1])[::-1][censored] / curve.survival[censored]
    return times


def _rainbow(flow: Workflow) -> Figure:
    scores, outcome = flow.scores["score"][1], flow.outcome
    order, caption = np.argsort(scores, kind="stable"), "Each column is a patient."
    strips: list[tuple[str, Floats, tuple[str, ...]]] = [(score_title("score"), scores, ())]
    if isinstance(outcome, Survival):
        strips.append((flow.patients.time_label, expected_times(outcome), ()))
        caption += " A censored time is replaced by its expectation, given survival so far."
    else:
        strips.append((str(flow.params.outcome), outcome.values, ()))
    for name, variable in flow.patients.test.clinical.items():
        codes, levels = variable.factor()
        strips.append((name, codes.astype(float), levels) if variable.levels else (name, variable.values, ()))
    if len(strips) > _MOST_STRIPS:
        caption += f" Only the first {_MOST_STRIPS - 2} competing predictors are shown."
    strips, panels = strips[:_MOST_STRIPS], []
    samples = Axis(
        label="Test patients, by rising score", categories=[flow.patients.test_ids[k] for k in order]
    )
    for row, (name, values, levels) in enumerate(strips):
        # A few levels get a row each, which names them without a legend.
        cells = values[order][None]
        if levels:
            cells = np.where(cells == np.arange(len(levels))[:, None], cells, np.nan)
        scale = "" if levels else f": {number(values.min())} (light) to {number(values.max())} (dark)"
        panels.append(
            Panel(
                marks=[HeatMap(values=cells, scale="categories" if levels else "sequential")],
                x=samples if row == len(strips) - 1 else Axis(hidden=True),
                y=Axis(categories=list(levels), reverse=True) if levels else Axis(hidden=True),
                title=name + scale,
                row=row,
            )
        )
    heights = [float(np.clip(len(levels) / 2, 1, 5)) for _, _, levels in strips]
    return Figure(
        title="Rainbow plot",
        panels=panels,
        caption=caption,
        section=PREDICTIONS,
        row_heights=heights,
        share_x=True,
        size=(8, 1.2 + 0.8 * sum(heights)),
    )
