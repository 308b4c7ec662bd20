"""Several saved classifiers vote on each sample."""

from collections import Counter
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.inputs import CohortParams
from outlive_workers.analyses.modelling.aliases import load_aliases
from outlive_workers.analyses.modelling.applying import Matching, apply_model
from outlive_workers.analyses.modelling.known_classes import add_known_classes, is_reversed
from outlive_workers.analyses.selection import legend_names
from outlive_workers.cohort.column import level_key
from outlive_workers.cohort.steps.apply import apply_steps
from outlive_workers.errors import InputError
from outlive_workers.figures.prediction_plots import histogram_figure
from outlive_workers.learners.saved import SavedModel, parse_model
from outlive_workers.options import ModelId
from outlive_workers.result import Highlight, Result, Table, column, info, warning
from outlive_workers.wording import capitalised, counted, listed

MOST_VOTERS = 50
UNDECIDED = "undecided"


class _Subjects(CohortParams):
    models: list[ModelId] = Field(
        min_length=2,
        max_length=MOST_VOTERS,
        title="Models",
        description="Classifiers of one phenotype.",
        json_schema_extra={"x-classifiers": True},
    )
    weights: list[Annotated[float, Field(ge=1e-6, le=1e6)]] = Field(
        [], max_length=MOST_VOTERS, title="Weights", description="One per model. By default they are equal."
    )


class Params(Matching, _Subjects):
    @model_validator(mode="after")
    def _one_weight_each(self) -> Self:
        if self.weights and len(self.weights) != len(self.models):
            raise ValueError("give one weight per model, or none")
        return self


def _classes(voters: list[SavedModel]) -> tuple[str, str]:
    """The first voter's. The others may have them the other way round."""
    phenotypes = []
    for saved in voters:
        if not (classes := saved.target.classes):
            raise InputError(f'"{saved.name}" does not predict two classes, so it cannot vote.')
        phenotypes.append((level_key(saved.target.name), set(map(level_key, classes))))
        if phenotypes[-1] != phenotypes[0]:
            both = [
                f'"{m.name}" predicts {m.target.name} ({listed(m.target.classes or ())})'
                for m in (voters[0], saved)
            ]
            raise InputError(f"The models must predict one phenotype, but {listed(both)}.")
    assert voters[0].target.classes is not None
    return voters[0].target.classes


def run(params: Params, context: Context) -> Result:
    voters, stored = (
        [context.load(model, parse_model) for model in params.models],
        context.cohort(params.cohort),
    )
    classes, cohort = _classes(voters), apply_steps(stored, params.steps)
    aliases, applied = load_aliases(params.aliases, context), []
    for saved in voters:
        try:
            applied.append(apply_model(saved, cohort, params, aliases))
        except InputError as error:
            raise InputError(f'"{saved.name}" cannot vote. {error}') from None
    scores = np.array([one.scored.scores for one in applied])
    cast = ~np.isnan(scores)
    for_target = cast & ((scores > 0) ^ np.array([[is_reversed(saved, voters[0])] for saved in voters]))
    if not cast.any():
        raise InputError(
            f'No row of "{cohort.name}" can be scored: each lacks too much of what the models need.'
        )
    weights = np.array(params.weights or [1.0] * len(voters))
    # Rounded, so that weights of 0.1 and 0.2 tie with one of 0.3.
    share = (weights @ for_target / np.where(cast.any(axis=0), weights @ cast, np.nan)).round(14)
    voted, decided = ~np.isnan(share), np.abs(share - 0.5) > 0
    calls = np.where(voted, np.where(decided, np.take(classes, share > 0.5), UNDECIDED), np.array(None))

    control, target = legend_names([voters[0].target.name], classes)
    counts = Counter(calls.tolist())
    sizes = {target: counts[classes[1]], control: counts[classes[0]], UNDECIDED: counts[UNDECIDED]}
    ballots = [
        column(
            f"model_{k + 1}",
            f"{k + 1}. {saved.name}",
            np.where(own, np.take(classes, side), np.array(None)),
            "text",
        )
        for k, (saved, own, side) in enumerate(zip(voters, cast, for_target, strict=True))
    ]
    samples, heading = column("sample", "Sample", cohort.ids, "text"), f"Share of votes for {target}"
    notes = [
        *cohort.notes[len(stored.notes) :],
        *dict.fromkeys(note for one in applied for note in one.notes),
    ]
    if abstained := int((~cast).any(axis=0).sum()):
        notes.append(
            warning(f"On {counted(abstained, 'sample')} a model lacked too many values, and did not vote.")
        )
    if sizes[UNDECIDED]:
        notes.append(info("A tie is undecided, and counts as neither a right call nor a wrong one."))
    weighted = f", with the weights {listed([f'{w:g}' for w in params.weights], MOST_VOTERS)}" * bool(
        params.weights
    )
    result = Result(
        headline=(
            f"The {len(voters)} models called {sizes[target]:,} of {counted(int(voted.sum()), 'sample')} "
            f"{target} and {sizes[control]:,} {control}, and left {sizes[UNDECIDED]:,} undecided."
        ),
        highlights=[Highlight(label=capitalised(name), value=f"{n:,}") for name, n in sizes.items()],
        summary={"n": int(voted.sum()), "undecided": sizes[UNDECIDED], "models": [m.name for m in voters]},
        tables={
            "scores": Table(
                title="Calls",
                columns=[
                    samples,
                    column("share", heading, share, "percent"),
                    column("call", "Call", calls, "text"),
                ],
            ),
            "votes": Table(title="Each model's vote", columns=[samples, *ballots], section="Votes"),
        },
        figures={"shares": histogram_figure(share[voted], heading, heading, "Samples", rules=[0.5])},
        notes=notes,
        methods=(
            f'The samples of "{cohort.name}" were called by a majority of the unchanged models '
            f"{listed([m.name for m in voters], MOST_VOTERS)}{weighted}.{applied[0].methods}"
        ),
    )
    add_known_classes(result, cohort, list(zip(voters, applied, strict=True)), share - 0.5, decided)
    return result


VOTE = Analysis(
    name="vote",
    title="Vote of classifiers",
    description="Let several saved classifiers call each sample by a majority.",
    question="What sets two groups of samples apart?",
    params=Params,
    run=run,
    method="patterns",
    quick=True,
    rank=40,
)
