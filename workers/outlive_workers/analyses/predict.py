"""Scores a cohort with a saved model. It needs no outcome."""

import numpy as np
from pydantic import Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.inputs import CohortParams
from outlive_workers.analyses.modelling.aliases import load_aliases
from outlive_workers.analyses.modelling.applying import Matching, apply_model, missing_genes_table
from outlive_workers.analyses.modelling.evaluation import RiskGroups, Times
from outlive_workers.analyses.modelling.known_classes import add_known_classes
from outlive_workers.analyses.selection import legend_names
from outlive_workers.cohort.steps.apply import apply_steps
from outlive_workers.errors import InputError
from outlive_workers.figures.prediction_plots import histogram_figure
from outlive_workers.learners.saved import SavedModel, parse_model
from outlive_workers.options import ModelId
from outlive_workers.result import Highlight, Note, Result, Table, TableColumn, column, info, warning
from outlive_workers.validation.scored import SAMPLED_TEXT, Scored, unsupported, unsupported_text
from outlive_workers.wording import counted, listed, number


class _Subjects(CohortParams):
    model: ModelId = Field(title="Model")
    times: Times = Field(
        [],
        max_length=20,
        title="Times",
        description="For survival probabilities, in the model's unit. By default the model's horizon.",
    )
    risk_groups: RiskGroups = 2


class Params(Matching, _Subjects):
    pass


def run(params: Params, context: Context) -> Result:
    saved, stored = context.load(params.model, parse_model), context.cohort(params.cohort)
    cohort = apply_steps(stored, params.steps)
    applied = apply_model(saved, cohort, params, load_aliases(params.aliases, context))
    scored = applied.scored
    known = scored.scores[~np.isnan(scored.scores)]
    if not len(known):
        raise InputError(
            f'No row of "{cohort.name}" can be scored: each lacks too much of what the model needs.'
        )
    count = params.risk_groups if params.risk_groups in scored.cuts else min(scored.cuts, default=0)
    columns = [column("sample", "Sample", cohort.ids, "text"), column("score", "Score", scored.scores)]
    groups = scored.calls() if saved.target.classes else scored.groups(count)
    if count or saved.target.classes:
        columns.append(column(*(("risk_group", "Risk group") if count else ("call", "Call")), groups, "text"))
    curves, time_notes = _survival_columns(saved, scored, params.times)
    flags = scored.flag_texts(ignored=applied.absent)
    flagged = sum(map(bool, flags))
    columns += [*curves, column("flags", "Flags", flags, "text")]

    notes = [*cohort.notes[len(stored.notes) :], *applied.notes, *time_notes]
    if flagged:
        notes.append(
            warning(f"{flagged:,} of {len(flags):,} rows have a missing, unseen or out-of-range value.")
        )
    if lost := len(cohort) - len(known):
        notes.append(
            warning(
                f"{lost:,} of {len(flags):,} rows lack too much of what the model needs, and have no score."
            )
        )
    classes = saved.target.classes
    labels = classes[::-1] if classes else ("High risk",) * bool(count)
    worded = legend_names([saved.target.name], labels) if classes else labels
    sizes = {words: groups.count(name) for name, words in zip(labels, worded, strict=True)}
    shares = [
        Highlight(label=name, value=f"{n:,}", detail=f"{n / len(known):.0%}") for name, n in sizes.items()
    ]
    found = listed(
        [f"{n:,} called {name}" if classes else f"{n:,} at high risk" for name, n in sizes.items()]
    )
    caption = "The dashed lines are the model's cut-points." if count else ""
    result = Result(
        headline=(
            f'"{saved.name}" scored {counted(len(known), "sample")} of '
            f'"{cohort.name}"{found and ", with "}{found}.'
        ),
        highlights=[
            Highlight(label="Scored", value=f"{len(known):,}", detail=f"of {len(cohort):,}"),
            *shares,
            Highlight(label="Flagged", value=f"{flagged:,}"),
        ],
        summary={
            "n": len(known),
            "flagged": flagged,
            "missing_genes": int(applied.absent.sum()),
            "model": saved.name,
        },
        tables={"scores": Table(title="Scores", columns=columns), **missing_genes_table(saved, [applied])},
        figures={
            "scores": histogram_figure(
                known, "Scores", "Score", "Samples", rules=scored.cuts.get(count, ()), caption=caption
            )
        },
        notes=notes,
        methods=(
            f'The samples of "{cohort.name}" were scored by the model "{saved.name}", '
            f"unchanged.{applied.methods} "
            f"{saved.methods}"
        ),
    )
    if classes:
        add_known_classes(result, cohort, [(saved, applied)], scored.scores, ~np.isnan(scored.scores))
    return result


def _survival_columns(
    saved: SavedModel, scored: Scored, given: list[float]
) -> tuple[list[TableColumn], list[Note]]:
    if not saved.predicts_survival:
        return [], [info("This model gives a score, but no survival probabilities.")] * bool(given)
    times = np.unique(given or [saved.target.horizon or 0.0])
    unit = saved.target.unit
    what = f"Free of {saved.target.name}" if saved.target.competing_events else "Survival"
    labels = [f"{what} at {number(t)} {unit}" if unit else f"{what} at time {number(t)}" for t in times]
    columns = [
        column(f"survival_{k + 1}", label, values, "percent", missing="unsupported")
        for k, (label, values) in enumerate(zip(labels, scored.survival(times).T, strict=True))
    ]
    notes = [warning(unsupported_text(saved))] * bool(unsupported(saved, times).any())
    return columns, notes + [warning(SAMPLED_TEXT)] * bool(
        saved.training and saved.training.sampled_by_outcome
    )


PREDICT = Analysis(
    name="predict",
    title="Predict",
    description="Score the patients of a cohort with a saved model: score, risk group and survival.",
    question="Does a model hold in new patients?",
    params=Params,
    run=run,
    method="models",
    quick=True,
    rank=40,
)
