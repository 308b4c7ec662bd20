"""A test statistic against the threshold or the shrinkage of supervised principal components."""

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.figures.condensing import evenly
from outlive_workers.figures.marks import Axis, Band, Figure, Line, Mark, Panel, Rule, Text
from outlive_workers.stats.superpc.outcome_fit import critical_value
from outlive_workers.stats.superpc.scores import GeneScores
from outlive_workers.stats.superpc.threshold import Curve
from outlive_workers.wording import counted

_GENE_COUNTS_SHOWN = 7
BAND_CAPTION = (
    "Lines are geometric means over the held-out sets, with one standard error; the sets overlap, so the "
    "bands are too narrow. Only values that half of the sets could test are chosen. The best "
    "was tuned, and is no estimate of performance."
)


def curve_figure(
    curve: Curve,
    chosen: float,
    genes: Ints | Floats,
    *,
    title: str,
    setting: str,
    caption: str,
    section: str = "",
    tested: bool = True,
) -> Figure:
    """A line per number of components under the count of genes. `tested` adds the critical values."""
    marks: list[Mark] = []
    x, highest = curve.settings, [1.0]
    for k in np.flatnonzero(~np.isnan(curve.statistic).all(axis=1)).tolist():
        name = counted(k + 1, "component") if len(curve.statistic) > 1 else ""
        if (banded := ~np.isnan(curve.lower[k])).any():
            lower, upper = curve.lower[k, banded], curve.upper[k, banded]
            marks.append(Band(x=x[banded], lower=lower, upper=upper, name=name, colour=k))
            highest.append(min(upper.max(), 1.5 * np.nanmax(curve.statistic)))
        marks.append(Line(x=x, y=curve.statistic[k], name=name, colour=k))
        highest.append(np.nanmax(curve.statistic[k]))
        critical = critical_value(k + 1, None if curve.residual_df is None else curve.residual_df - k)
        if tested and np.isfinite(critical):
            marks.append(Rule(axis="y", value=critical, colour=k, dash="dotted"))
            highest.append(critical)
    top = 1.05 * max(highest)
    shown = evenly(len(x), _GENE_COUNTS_SHOWN)
    counts = [f"{count:,.0f}" for count in genes[shown]]
    low, high = min(x[0], chosen), max(x[-1], chosen)
    margin = 0.06 * (high - low) or 1
    limits = low - margin, high + margin
    strip = Panel(
        marks=[Text(x=x[shown], y=np.zeros(len(shown)), texts=counts)],
        x=Axis(limits=limits, hidden=True),
        y=Axis(limits=(-1, 1), hidden=True),
        title="Genes in the first component",
    )
    panel = Panel(
        marks=[*marks, Rule(axis="x", value=chosen)],
        x=Axis(label=setting, limits=limits),
        y=Axis(label=statistic_label(curve.residual_df), limits=(0, top)),
        row=1,
    )
    lines = "Dotted lines are 5% critical values; the" if tested else "The"
    return Figure(
        title=title,
        panels=[strip, panel],
        row_heights=[1, 16],
        share_x=True,
        caption=f"{caption} {lines} dashed line is the value in use.",
        section=section,
    )


def statistic_label(residual_df: int | None) -> str:
    return "Likelihood-ratio χ²" if residual_df is None else "F statistic"


def genes_passing(scores: GeneScores, thresholds: Floats) -> Ints:
    return np.array([len(scores.passing(threshold)) for threshold in thresholds])


def threshold_figure(curve: Curve, chosen: float, scores: GeneScores, section: str = "") -> Figure:
    return curve_figure(
        curve,
        chosen,
        genes_passing(scores, curve.settings),
        title="Cross-validation of the threshold",
        setting="Threshold",
        caption=BAND_CAPTION,
        section=section,
    )
