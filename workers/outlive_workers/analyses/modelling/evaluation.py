"""The result of judging fixed scores in one cohort or several."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from outlive_workers.analyses.context import Context
from outlive_workers.analyses.modelling import evaluation_parts as parts
from outlive_workers.analyses.modelling import verdict, words
from outlive_workers.analyses.modelling.evaluation_parts import Entry, Judged
from outlive_workers.options import ADVANCED, Options, Seed
from outlive_workers.result import Highlight, Note, Result, info
from outlive_workers.stats.intervals import Pooled, pool_concordance
from outlive_workers.validation.external import MOST_DRAWN, Bootstrap, evaluate
from outlive_workers.wording import counted, listed, number

FEWEST_TO_POOL = 3
HARTUNG = (
    "Hartung J, Knapp G (2001). On tests of the overall treatment effect in meta-analysis with normally "
    "distributed responses. Statistics in Medicine 20:1771-1782."
)

Times = list[Annotated[float, Field(gt=0)]]
RiskGroups = Annotated[Literal[2, 3, 4], Field(title="Number of risk groups", json_schema_extra=ADVANCED)]


class Judging(Options):
    """The parameters of every analysis that judges fixed scores."""

    times: Times = Field(
        [],
        max_length=20,
        title="Further times",
        description="For ROC curves and Brier scores beside those at the horizon.",
        json_schema_extra=ADVANCED,
    )
    risk_groups: RiskGroups = 2
    calibration_groups: int | None = Field(
        None, ge=2, le=50, title="Groups in the calibration plot", json_schema_extra=ADVANCED
    )
    resamples: int = Field(500, ge=100, le=10_000, title="Bootstrap resamples", json_schema_extra=ADVANCED)
    seed: Seed = 1


def judge(entries: Sequence[Entry], subject: str, options: Judging, context: Context) -> Result:
    """`subject` opens the headline."""
    bootstrap = Bootstrap([entry.case for entry in entries], options.resamples, options.seed)
    evaluations = context.map(evaluate, bootstrap, range(len(entries)), "Bootstrapping", (0.1, 0.95))
    judged = [Judged(**vars(e), evaluation=one) for e, one in zip(entries, evaluations, strict=True)]
    pooled, first = _pool(judged), judged[0]
    tables, figures = parts.tables_and_figures(judged, pooled, options.calibration_groups)
    summaries = [_summary(one) for one in judged]
    summary: dict[str, Any] = {**first.selection.summary(), **summaries[0]}
    if len(judged) > 1:
        summary = {
            "n": sum(len(one.selection) for one in judged),
            "c_index": pooled and pooled.interval.value,
            "pooled": pooled and {**vars(pooled.interval), "tau": pooled.tau, "i_squared": pooled.i_squared},
            "cohorts": summaries,
            "flows": {one.name: one.selection.flow.model_dump() for one in judged},
        }
    cited = [text for one in judged for text in words.yardstick_references(one.case.yardstick)]
    return Result(
        headline=_headline(judged, pooled, subject),
        highlights=_highlights(judged, pooled),
        summary=summary,
        tables=tables,
        figures=figures,
        notes=_notes(judged, pooled),
        methods=_methods(judged, pooled, options),
        references=list(dict.fromkeys([*cited, *[HARTUNG] * bool(pooled)])),
    )


def _pool(judged: Sequence[Judged]) -> Pooled | None:
    c = np.array([one.c.value for one in judged])
    se = np.array([one.evaluation.standard_errors["c_index"] for one in judged])
    return pool_concordance(c, se) if len(judged) >= FEWEST_TO_POOL and (se > 0).all() else None


def _summary(one: Judged) -> dict[str, Any]:
    return {
        "cohort": one.name,
        "n": len(one.selection),
        "events": one.selection.flow.events,
        **{name: found.value for name, found in one.evaluation.estimates.items()},
        **{f"{name}_se": se for name, se in one.evaluation.standard_errors.items()},
        "c_index_lower": one.c.lower,
        "c_index_upper": one.c.upper,
        "horizon": one.case.yardstick.horizon,
        "time_unit": one.selection.unit,
    }


def _headline(judged: Sequence[Judged], pooled: Pooled | None, subject: str) -> str:
    first, label = judged[0], parts.c_label(judged[0])
    if len(judged) == 1:
        where = f'the {counted(first.selection.flow.patients, "patient")} of "{first.name}"'
        if np.isnan(first.c.value):
            return f"{label} is undefined: no two of {where} can be compared."
        if first.c.upper < 0.5:
            return f"{subject} ranks {where} the wrong way round, with {label} {first.c.text()}."
        standing = verdict.against_chance(first.c)
        return f"{subject} is {standing} at ranking {where}, with {label} {first.c.text()}."
    clear = sum(one.c.lower > 0.5 for one in judged)
    count = {0: "none", len(judged): "each"}.get(clear, str(clear))
    found = listed([f'{one.c.value:.3f} in "{one.name}"' for one in judged])
    found = f"a pooled {label} of {pooled.interval.text()}" if pooled else f"{label} {found}"
    return f"{subject} is clearly better than chance in {count} of {len(judged)} cohorts, with {found}."


def _highlights(judged: Sequence[Judged], pooled: Pooled | None) -> list[Highlight]:
    first, label = judged[0], parts.c_label(judged[0])
    if len(judged) == 1:
        estimates = first.evaluation.estimates
        wanted = ("accuracy", "r_squared", *["auc"] * bool(first.horizon), "observed_over_expected")
        more = [name for name in wanted if name in estimates and np.isfinite(estimates[name].value)]
        return [
            verdict.interval_highlight(label, first.c),
            *(verdict.interval_highlight(words.metric_label(n, first.horizon), estimates[n]) for n in more),
            first.selection.count_highlight(),
        ]
    total = sum(one.selection.flow.patients for one in judged)
    patients = Highlight(label="Patients", value=f"{total:,}", detail=f"in {len(judged)} cohorts")
    if not pooled:
        return [
            *(verdict.interval_highlight(f"{label} in {one.name}", one.c) for one in judged[:3]),
            patients,
        ]
    spread = Highlight(
        label="Heterogeneity, I²", value=f"{pooled.i_squared:.0%}", detail=f"τ = {number(pooled.tau, 2)}"
    )
    return [verdict.interval_highlight(f"Pooled {label}", pooled.interval), spread, patients]


def _notes(judged: Sequence[Judged], pooled: Pooled | None) -> list[Note]:
    notes = []
    for one in judged:
        own = [*one.selection.notes, *one.case.yardstick.notes]
        found = [
            *one.evaluation.estimates.values(),
            *(v for row in one.evaluation.at_times.values() for v in row),
        ]
        if any(np.isnan(interval.lower) for interval in found):
            own.append(
                info(
                    "An empty cell is undefined: too few events or patients, or no prediction, at that time."
                )
            )
        if one.c.upper < 0.5:
            own.append(info("A higher score is read as a higher risk, and the score was not turned round."))
        prefix = f"{one.name}: " if len(judged) > 1 else ""
        notes += [note.model_copy(update={"text": prefix + note.text}) for note in own]
    if len(judged) > 1 and not pooled:
        notes.append(info(f"A pooled C needs at least {FEWEST_TO_POOL} cohorts, each with a standard error."))
    return notes


def _methods(judged: Sequence[Judged], pooled: Pooled | None, options: Judging) -> str:
    richest = max(judged, key=lambda one: len(one.evaluation.estimates))
    measured = words.yardstick_methods(
        richest.case.yardstick, richest.selection, richest.case.risk is not None
    )
    slope = "calibration_slope" in richest.evaluation.estimates
    fine_gray = richest.case.subdistribution and richest.selection.survival.competing is not None
    model = "Fine-Gray" if fine_gray else "Cox"
    large = any(one.selection.flow.patients > MOST_DRAWN for one in judged)
    sentences = [
        f"Discrimination was measured by {parts.c_label(richest)}. {measured}",
        f"The measures' 95% intervals are percentiles of {options.resamples:,} bootstrap resamples of the "
        f"patients (seed {options.seed}).",
        f" The calibration slope, the {model} coefficient of the linear predictor, has a Wald interval."
        * slope,
        f" Resamples drew at most {MOST_DRAWN:,} patients, and were scaled to the cohort's size." * large,
        " Logit C was pooled with random effects and a Hartung-Knapp interval." * bool(pooled),
    ]
    return "".join(sentences)
