"""Tables of what is read from Kaplan-Meier curves."""

from collections.abc import Sequence

import numpy as np

from outlive_workers.analyses.curves.groups import Groups
from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.result import Table, TableColumn, column, interval_columns
from outlive_workers.stats.chi_square import upper_tail
from outlive_workers.stats.intervals import Interval
from outlive_workers.stats.kaplan_meier import Curve, IntervalKind, Z, median_follow_up, step_values

MOST_STEPS_IN_TABLE = 5000


def known_at(curve: Curve, times: Floats) -> Bools:
    """Past its last time a curve is unknown, unless it has fallen to 0."""
    return np.asarray((times <= curve.times[-1]) | (curve.survival[-1] == 0))


def listed_steps(curves: Sequence[Curve]) -> tuple[list[Ints], str]:
    """The steps of each curve that a table shows, and a caption if these are not all."""
    total = sum(len(curve.times) for curve in curves)
    most = total if total <= MOST_STEPS_IN_TABLE else MOST_STEPS_IN_TABLE // len(curves)
    steps = [
        np.linspace(0, len(c.times) - 1, min(len(c.times), most)).round().astype(np.int64) for c in curves
    ]
    shown = sum(map(len, steps))
    caption = (
        f"{shown:,} of the {total:,} distinct times. Counts of events and censorings run from the row above."
    )
    return steps, caption if shown < total else ""


def since_last(counts: Floats, steps: Ints) -> Floats:
    return np.add.reduceat(counts, np.append(0, steps[:-1] + 1))


def share_columns(name: str, label: str, values: Floats, lower: Floats, upper: Floats) -> list[TableColumn]:
    return [
        column(name, label, values, "percent", missing="past follow-up"),
        column("lower", "Lower 95%", lower, "percent"),
        column("upper", "Upper 95%", upper, "percent"),
    ]


def groups_table(groups: Groups, curves: list[Curve], medians: list[Interval]) -> Table:
    unit = f" ({groups.selection.unit})" if groups.selection.unit else ""
    columns = groups.count_columns()
    if (weights := groups.selection.weights) is not None:
        columns += [
            column("weighted_n", "Sum of weights", np.bincount(groups.codes, weights)),
            column("weighted_events", "Weighted events", [curve.events.sum() for curve in curves]),
        ]
    times = {
        "median": (f"Median survival{unit}", [median.value for median in medians]),
        "median_lower": ("Lower 95%", [median.lower for median in medians]),
        "median_upper": ("Upper 95%", [median.upper for median in medians]),
        "median_follow_up": (
            f"Median follow-up{unit}",
            [median_follow_up(c.outcome, c.weights) for c in curves],
        ),
    }
    columns += [column(name, label, values, missing="not reached") for name, (label, values) in times.items()]
    return Table(title="Median survival", columns=columns)


def survival_at_table(groups: Groups, curves: list[Curve], times: Floats, kind: IntervalKind) -> Table:
    def read(curve: Curve) -> Floats:
        survival = curve.at(times)
        se = survival * step_values(curve.times, curve.log_se, times, 0.0)
        return np.where(known_at(curve, times), [survival, *curve.limits_at(times, kind), se], np.nan)

    survival, lower, upper, se = np.hstack([read(curve) for curve in curves])
    return Table(
        title="Survival at chosen times",
        columns=[
            groups.label_column(len(times)),
            column("time", groups.selection.time_label, np.tile(times, len(curves))),
            column("at_risk", "At risk", np.hstack([c.number_at_risk(times) for c in curves]), "integer"),
            *share_columns("survival", "Survival", survival, lower, upper),
            column("se", "Standard error", se, "percent"),
        ],
        section="Survival over time",
    )


def life_table(groups: Groups, curves: list[Curve], kind: IntervalKind) -> Table:
    steps, caption = listed_steps(curves)

    def read(curve: Curve, shown: Ints) -> list[Floats]:
        states = [
            curve.times,
            curve.at_risk,
            curve.survival,
            *curve.limits(kind),
            curve.survival * curve.log_se,
        ]
        counts = [since_last(curve.events, shown), since_last(curve.censored, shown)]
        return [values[shown] for values in [*states, curve.cumulative_hazard()[0]]] + counts

    parts = np.hstack([read(curve, shown) for curve, shown in zip(curves, steps, strict=True)])
    time, at_risk, survival, lower, upper, se, hazard, events, censored = parts
    counts = [
        ("at_risk", "At risk", at_risk),
        ("events", "Events", events),
        ("censored", "Censored", censored),
    ]
    return Table(
        title="The curves, step by step",
        columns=[
            groups.label_column([len(shown) for shown in steps]),
            column("time", groups.selection.time_label, time),
            *(column(*count, "number" if curves[0].robust else "integer") for count in counts),
            *share_columns("survival", "Survival", survival, lower, upper),
            column("se", "Standard error", se, "percent"),
            column("cumulative_hazard", "Cumulative hazard", hazard),
        ],
        caption=caption,
        section="Survival over time",
    )


def _normal_intervals(values: Floats, se: Floats) -> list[Interval]:
    return [Interval(*row) for row in np.column_stack([values, values - Z * se, values + Z * se]).tolist()]


def restricted_mean_tables(groups: Groups, curves: list[Curve], horizon: float) -> dict[str, Table]:
    unknown = (np.nan, np.nan)
    means, se = np.array(
        [
            curve.restricted_mean(horizon) if known_at(curve, np.array(horizon)) else unknown
            for curve in curves
        ]
    ).T
    span, section = groups.selection.duration(horizon), "Restricted mean"
    tables = {
        "restricted_mean": Table(
            title=f"Restricted mean survival to {span}",
            columns=[
                groups.label_column(),
                *interval_columns("rmst", "Restricted mean", _normal_intervals(means, se), "past follow-up"),
                column("se", "Standard error", se),
            ],
            caption="The area under the curve: the mean time free of the event within this span.",
            section=section,
        )
    }
    if len(curves) > 1:
        gains, gain_se = means[1:] - means[0], np.hypot(se[1:], se[0])
        gain_se[gain_se == 0] = np.nan
        tables["restricted_mean_differences"] = Table(
            title=f"Differences in restricted mean from {groups.names[0]}",
            columns=[
                column("group", groups.label_column().label, groups.labels[1:], "text"),
                *interval_columns(
                    "difference", "Difference", _normal_intervals(gains, gain_se), "past follow-up"
                ),
                column("se", "Standard error", gain_se),
                column("p", "p", upper_tail((gains / gain_se) ** 2, 1), "p"),
            ],
            caption="These need no assumption of proportional hazards."
            + " They ignore the strata." * bool(groups.strata_name),
            section=section,
        )
    return tables
