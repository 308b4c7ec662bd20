"""The cut of a marker that best separates survival, with a p-value that allows for the search."""

import numpy as np
from pydantic import Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.curves.comparison import SIGNIFICANT, HazardRatios
from outlive_workers.analyses.curves.groups import Groups, competing_caution
from outlive_workers.analyses.curves.tables import groups_table
from outlive_workers.analyses.inputs import EndpointParams, select
from outlive_workers.analyses.selection import Selection
from outlive_workers.arrays import Floats
from outlive_workers.cohort.steps.variables import range_labels
from outlive_workers.errors import InputError
from outlive_workers.figures.layout.thinning import thin_curve
from outlive_workers.figures.marks import Axis, Figure, Line, Mark, Panel, Points, Remark, Rule
from outlive_workers.figures.survival_curves import survival_figure
from outlive_workers.options import ADVANCED, Seed, VariableName
from outlive_workers.result import Highlight, Result, Table, column, info, warning
from outlive_workers.seeds import derive_seed
from outlive_workers.stats.cutpoint import (
    Candidates,
    candidates,
    improved_bonferroni_p,
    lausen_schumacher_p,
    limiting_maxima,
    permutation_p,
    shuffled_maxima,
)
from outlive_workers.stats.intervals import Interval
from outlive_workers.stats.rank_tests import log_rank
from outlive_workers.stats.risk_sets import risk_sets
from outlive_workers.wording import counted, number, p_value

SHUFFLED_AT_ONCE = 2_000_000  # values


class CutpointParams(EndpointParams):
    marker: VariableName = Field(
        title="Marker", description="A number or a gene.", json_schema_extra={"x-column-type": "number"}
    )
    min_share: float = Field(
        0.1, ge=0.01, lt=0.5, title="Smallest share on either side", json_schema_extra=ADVANCED
    )
    permutations: int = Field(10_000, ge=99, le=100_000, title="Permutations", json_schema_extra=ADVANCED)
    seed: Seed = 1


def run(params: CutpointParams, context: Context) -> Result:
    selection = select(params, context, [params.marker])
    outcome, marker = selection.survival, selection.columns[params.marker].numbers()
    if outcome.start is not None and (outcome.start.any() or selection.flow.patients < len(selection)):
        raise InputError(
            "The corrected p-value of a cut-point needs one row per patient, all followed from time 0, and "
            "this endpoint has delayed entry. Use a spline plot of the marker instead."
        )
    found = candidates(outcome, marker, params.min_share)
    if not len(found.cuts):
        return _no_cut(params, selection, marker)
    maxima = _null_maxima(params, found, context)
    cut, statistic = float(found.cuts[found.best]), float(found.statistics[found.best])
    p = permutation_p(found, maxima)
    # No permutation reached the observed statistic: the true p-value may be far smaller.
    at_floor = p * (1 + params.permutations) < 1.5
    p_text = f"p < {1 / params.permutations:.2g}" if at_floor else p_value(p)

    labels = range_labels(np.array([cut]), marker)
    groups = Groups(selection, [params.marker], (marker > cut).astype(np.int64), tuple(labels), None, None)
    curves, ratios = groups.curves(outcome), HazardRatios.of(groups, risk_sets(outcome))
    p_values = {
        "permutation": ("Permutation (report this one)", p),
        "lausen_1992": (
            "Lausen and Schumacher's approximation",
            lausen_schumacher_p(statistic, params.min_share),
        ),
        "lausen_1994": ("Improved Bonferroni bound", improved_bonferroni_p(found)),
        "uncorrected": ("Log-rank, uncorrected (too small)", log_rank(outcome, groups.codes).p),
    }
    draws = "draws from the large-sample limit of permutations" if found.in_the_limit else "permutations"
    cut_text = labels[0].removeprefix("≤ ")
    finding = "separated survival" if p < SIGNIFICANT else "did not separate survival significantly"
    return Result(
        headline=f"The best cut of {params.marker}, at {cut_text}, {finding} after allowing for the search "
        f"(corrected {p_text}).",
        highlights=[
            Highlight(
                label="Best cut",
                value=cut_text,
                detail=f"{groups.sizes[0]:,} at or below, {groups.sizes[1]:,} above",
            ),
            Highlight(
                label="Corrected for the search",
                value=p_text,
                detail=f"{counted(len(found.cuts), 'cut')} tried",
            ),
            selection.count_highlight(),
        ],
        summary={
            **selection.summary(),
            "cutpoint": cut,
            "p_corrected": p,
            "statistic": statistic,
            "n_low": int(groups.sizes[0]),
        },
        tables={
            "groups": groups_table(
                groups, curves, [Interval(c.median(), *c.median_limits()) for c in curves]
            ),
            "tests": Table(
                title="p-values of the best cut",
                columns=[
                    column(
                        "test",
                        "Method",
                        p_values,
                        "text",
                        labels={key: name for key, (name, _) in p_values.items()},
                    ),
                    column("p", "p", [value for _, value in p_values.values()], "p"),
                ],
            ),
            "hazard_ratios": ratios.table().model_copy(
                update={
                    "columns": ratios.table().columns[:-1],
                    "caption": "Exaggerated, since the cut was chosen to separate these patients.",
                    "section": "The search",
                }
            ),
            "candidates": _candidates_table(found),
        },
        figures={
            "survival": survival_figure(
                curves,
                groups.names,
                title=f"Survival at the best cut of {params.marker}",
                time_label=selection.time_label,
                caption="The cut was chosen on these patients, so the gap is wider than new patients would "
                "show.",
                remarks=[
                    Remark(key="p_value", label="p-value", text=f"Corrected {p_text}", shown=True),
                    groups.count_remark(),
                ],
            ),
            "search": _search_figure(params.marker, found, float(np.quantile(maxima, 1 - SIGNIFICANT))),
        },
        notes=[
            *selection.notes,
            warning(
                "The hazard ratio and the gap between the curves at a chosen cut are exaggerated. Confirm "
                "the cut in other patients, or keep the marker as a number in a Cox model."
            ),
            *competing_caution(selection, "the curves and the test are"),
            *groups.cautions(curves),
            *ratios.notes(),
            *[info("No permutation did as well as the best cut, so its p-value is an upper bound.")]
            * at_floor,
        ],
        methods=f"{selection.methods}The cut-point of {params.marker} maximised the standardised log-rank "
        f"statistic over the cuts that left at least {100 * params.min_share:.3g}% of the patients on "
        f"either side. Its p-value was corrected for this search by {params.permutations:,} {draws} "
        f"(seed {params.seed}).",
        references=[
            "Lausen B, Schumacher M (1992). Maximally selected rank statistics. Biometrics 48:73-85.",
            "Hothorn T, Lausen B (2003). On the exact distribution of maximally selected rank statistics. "
            "Comput Stat Data Anal 43:121-137.",
        ],
    )


def _null_maxima(params: CutpointParams, found: Candidates, context: Context) -> Floats:
    if found.in_the_limit:
        return limiting_maxima(found, params.permutations, params.seed)
    size = max(1, SHUFFLED_AT_ONCE // len(found.scores))
    batches = [
        (derive_seed(params.seed, first), min(size, params.permutations - first))
        for first in range(0, params.permutations, size)
    ]
    return np.concatenate(context.map(shuffled_maxima, found, batches, "Permuting the patients"))


def _no_cut(params: CutpointParams, selection: Selection, marker: Floats) -> Result:
    values, counts = np.unique(marker, return_counts=True)
    share = f"{100 * params.min_share:.3g}%"
    if counts.max() > len(marker) * (1 - 2 * params.min_share):
        why = (
            f"no cut leaves {share} of the patients on each side, as {counts.max():,} of {len(marker):,} "
            f"have the value {number(values[counts.argmax()])}. Lower the smallest share, or use the marker "
            "as a number."
        )
    else:
        why = "no patient was seen to outlive another."
    return Result(
        headline=f"No cut-point of {params.marker} exists that separates at least {share} of the patients "
        "from the rest.",
        highlights=[Highlight(label="Best cut", value="none"), selection.count_highlight()],
        summary={**selection.summary(), "cutpoint": None, "p_corrected": None},
        notes=[*selection.notes, warning(f"There is no cut-point of {params.marker}: {why}")],
        methods=f"{selection.methods}No cut of {params.marker} could be tested.",
    )


def _shown(found: Candidates) -> tuple[Floats, Floats]:
    """All cuts or, of very many, the highest and lowest in each stretch."""
    kept = thin_curve(np.linspace(0, 1, len(found.cuts)), found.statistics)
    return found.cuts[kept], found.statistics[kept]


def _candidates_table(found: Candidates) -> Table:
    cuts, statistics = _shown(found)
    sizes = found.low_sizes[np.searchsorted(found.cuts, cuts)]
    return Table(
        title="The cuts that were tried",
        columns=[
            column("cut", "Cut", cuts),
            column("n_low", "Patients at or below", sizes, "integer"),
            column("statistic", "Standardised statistic", statistics),
        ],
        caption=f"{len(cuts):,} of the {len(found.cuts):,} cuts." if len(cuts) < len(found.cuts) else "",
        section="The search",
    )


def _search_figure(marker: str, found: Candidates, threshold: float) -> Figure:
    cuts, statistics = _shown(found)
    best = slice(found.best, found.best + 1)
    marks: list[Mark] = [
        Line(x=cuts, y=statistics),
        Points(x=found.cuts[best], y=found.statistics[best], colour="ink"),
        Rule(axis="y", value=threshold),
    ]
    y = Axis(label="Standardised log-rank statistic", limits=(0, 1.1 * max(threshold, statistics.max())))
    return Figure(
        title="Separation at each cut",
        panels=[Panel(marks=marks, x=Axis(label=f"Cut of {marker}"), y=y)],
        caption="The dot is the best cut. By chance alone, the best cut passes the dashed line 5% of the "
        "time.",
        section="The search",
    )


CUTPOINT = Analysis(
    name="cutpoint",
    title="Best cut-point",
    description="The value of a marker that best separates survival, with a p-value corrected for the "
    "search.",
    question="Which factors matter?",
    params=CutpointParams,
    run=run,
    method="survival-curves",
    quick=True,
    rank=60,
)
