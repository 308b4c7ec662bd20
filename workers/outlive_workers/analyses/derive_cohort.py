"""A new cohort, or a training and a test cohort, made from an old one by steps."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field, StringConstraints

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.cohort.cohort import Cohort
from outlive_workers.cohort.steps.apply import Steps, apply_steps
from outlive_workers.cohort.steps.patients import BalancedEndpoint, BalancedVariable, Partition
from outlive_workers.cohort.stored import StoredCohort
from outlive_workers.errors import InputError
from outlive_workers.options import ADVANCED, CohortId, Options, Seed
from outlive_workers.result import Highlight, Note, Result, Table, column, info, warning
from outlive_workers.wording import counted, listed, unused_name


class DeriveCohortParams(Options):
    cohort: CohortId = Field(title="Cohort")
    name: Annotated[str, StringConstraints(strip_whitespace=True, max_length=180)] = Field(
        "",
        title="Name of the new cohort",
        json_schema_extra={"x-placeholder": "The old name, marked as prepared"},
    )
    steps: Steps = Field([], title="Steps", description="Applied in order. The old cohort stays as it is.")
    test_share: float | None = Field(
        None,
        gt=0,
        lt=1,
        title="Share to set aside for testing",
        description="Such as 0.3. Makes a training and a test cohort, with like shares of events.",
        json_schema_extra={"x-placeholder": "None: make one cohort"},
    )
    endpoint: BalancedEndpoint = None
    balance: BalancedVariable = None
    sampled_by_outcome: bool | None = Field(
        None,
        title="Sampled by outcome",
        description="Patients were chosen by their outcome, as in a case-control study, so that absolute "
        "risks do not hold. By default, as in the old cohort.",
        json_schema_extra=ADVANCED,
    )
    seed: Seed = 1


def _split(cohort: Cohort, params: DeriveCohortParams) -> tuple[list[Cohort], list[Note]]:
    settings = params.model_dump(include={"test_share", "endpoint", "balance", "seed"})
    into = unused_name("part", cohort.columns)
    parts = [
        replace(
            apply_steps(cohort, [Partition(keep=part, into=into, **settings)]), name=f"{cohort.name} ({part})"
        )
        for part in ("training", "test")
    ]
    return parts, Partition(into=into, **settings).report(cohort, cohort)


def run(params: DeriveCohortParams, context: Context) -> Result:
    old = context.cohort(params.cohort)
    if not params.steps and params.test_share is None and params.sampled_by_outcome is None:
        raise InputError("The new cohort would be the same as the old one. Add a step.")
    name = params.name or (old.name if params.test_share else f"{old.name} (prepared)")
    whole = replace(apply_steps(old, params.steps), name=name)
    if params.sampled_by_outcome not in (None, old.sampled_by_outcome):
        note = info(
            f"The cohort was marked as {'' if params.sampled_by_outcome else 'not '}sampled by outcome."
        )
        whole = replace(whole, sampled_by_outcome=bool(params.sampled_by_outcome), notes=(*whole.notes, note))
    made, on_split = ([whole], []) if params.test_share is None else _split(whole, params)

    notes = [*whole.notes[len(old.notes) :], *on_split]
    methods = " ".join(note.text for note in notes if note.level == "info")
    shown = [old, *made]
    patients = [len(set(cohort.ids)) for cohort in shown]
    events = [int(np.sum(c.endpoint(params.endpoint).status == 1)) if c.endpoints else None for c in shown]
    genes = [len(cohort.expression.genes) if cohort.expression else None for cohort in shown]
    notes += [
        warning(f'"{cohort.name}" has no events, so it cannot serve a survival analysis.')
        for cohort, count in zip(made, events[1:], strict=True)
        if count == 0
    ]
    table = Table(
        title="Before and after",
        columns=[
            column("cohort", "Cohort", [cohort.name for cohort in shown], "text"),
            column("patients", "Patients", patients, "integer"),
            column("events", "Events", events, "integer", missing="no endpoint"),
            column("genes", "Genes", genes, "integer", missing="no matrix"),
        ],
    )
    sizes = [f'"{c.name}" ({counted(n, "patient")})' for c, n in zip(made, patients[1:], strict=True)]
    return Result(
        headline=f'{listed(sizes)} {"was" if len(made) == 1 else "were"} made from "{old.name}".',
        highlights=[
            Highlight(label=label, value=" + ".join(f"{n:,}" for n in counts[1:]), detail=f"of {counts[0]:,}")
            for label, counts in (("Patients", patients), ("Events", events), ("Genes", genes))
            if None not in counts
        ],
        summary={"n": len(whole), "cohorts": [cohort.name for cohort in made]},
        tables={"cohorts": table},
        notes=notes,
        methods=methods,
        artifacts=[StoredCohort(cohort) for cohort in made],
    )


DERIVE_COHORT = Analysis(
    name="derive_cohort",
    title="Prepare a new cohort",
    description="Filter patients, recode columns, transform the matrix, or set a test cohort aside.",
    question="Who are the patients?",
    params=DeriveCohortParams,
    run=run,
    method="overview",
    quick=True,
    rank=30,
)
