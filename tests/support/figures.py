"""Figures that stretch the layout: long names, many groups, many rows and text that looks like markup."""

import numpy as np

from outlive_workers.figures.forest_plot import ForestRow, forest_plot, interval_text
from outlive_workers.figures.marks import Axis, Bars, Figure, HeatMap, Line, Panel, Points, Remark, Rule, Text
from outlive_workers.figures.survival_curves import survival_figure
from outlive_workers.stats.kaplan_meier import curves_by_group
from outlive_workers.stats.outcomes import Survival

MARKUP = ["<b>x</b>", "$x$", "_a", "%{x}", "=1+1 &amp;"]
LONG = "Neoadjuvant chemoradiotherapy followed by total mesorectal excision"


def survival(labels=("Male", "Female"), n=240):
    rng = np.random.default_rng(1)
    codes = np.arange(n) % len(labels)
    time = np.minimum(rng.exponential(20 + 20 * codes / len(labels)), 80).round(3)
    curves = curves_by_group(Survival(time, rng.random(n) < 0.75), codes)
    remarks = [
        Remark(key="p", label="P-value", text="Log-rank p = 0.0013", shown=True),
        Remark(key="medians", label="Medians", text="Median survival\nMale: 19 months\nFemale: 27 months"),
    ]
    return survival_figure(curves, labels, title="Survival", time_label="Time (months)", remarks=remarks)


def forest(count=8, name="Stage"):
    rng = np.random.default_rng(2)
    rows = []
    for k in range(count):
        values = np.exp(rng.normal(0, 0.5) + np.array([0, -1, 1]) * (9 if k == 3 else 0.4))
        texts = (f"{rng.integers(20, 1500):,}", interval_text(*values), f"{rng.random():.2g}")
        heading = ForestRow(f"{name} {k}", kind="heading")
        rows.append(ForestRow(f"Level {k}", *values, texts, "level") if k % 4 else heading)
    return forest_plot(
        "Forest", rows, "Hazard ratio", ("Patients", "HR (95% CI)", "p"), label_heading="Term", left=1
    )


def mixed():
    rng = np.random.default_rng(3)
    x, y = rng.normal(size=400), rng.exponential(size=400)
    top = np.argsort(-y)[:8]
    names = [f"GENE{k}" for k in range(400)]
    cloud = [
        Points(x=x, y=y, labels=names, name="Genes", colour=1),
        Text(x=x[top], y=y[top], texts=[names[k] for k in top], align="left"),
        Rule(axis="y", value=2),
    ]
    heat = HeatMap(values=rng.normal(size=(5, 5)), scale="diverging", label="z-score", print_values=True)
    bars = Bars(centres=np.arange(5.0), heights=np.arange(5.0) + 1, horizontal=True, name="Bars", colour=2)
    curve = Line(x=np.logspace(-6, 3, 50), y=np.linspace(-3e4, 2e4, 50), name="Path")
    panels = [
        Panel(marks=cloud, x=Axis(label="Coefficient"), y=Axis(label="−log10 p"), title="Volcano"),
        Panel(marks=[heat], x=Axis(categories=names[:5]), y=Axis(categories=MARKUP, reverse=True), col=1),
        Panel(
            marks=[bars],
            x=Axis(label="Count"),
            y=Axis(categories=[LONG[: 9 * k + 3] for k in range(5)]),
            row=1,
        ),
        Panel(
            marks=[curve], x=Axis(label="Penalty", log=True), y=Axis(label=LONG), row=1, col=1, title="Path"
        ),
    ]
    return Figure(title="Mixed", panels=panels, size=(8, 6))


SAMPLES = {
    "two_groups": survival,
    "markup": lambda: survival(MARKUP),
    "long_names": lambda: survival([f"{LONG} {k}" for k in range(3)]),
    "many_groups": lambda: survival([f"Centre {k}" for k in range(14)], 2800),
    "forest": forest,
    "long_forest": lambda: forest(50, LONG),
    "mixed": mixed,
}
