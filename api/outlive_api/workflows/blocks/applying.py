"""The blocks that load a hypothesis, or apply one unchanged."""

from collections.abc import Collection
from typing import Any

from outlive_api.workflows.blocks import settings
from outlive_api.workflows.ports import DATA, HYPOTHESIS, Data, Hypothesis
from outlive_api.workflows.site import BlockError, Kind, Site
from outlive_workers.cohort.column import level_key
from outlive_workers.errors import InputError
from outlive_workers.learners.saved import Target
from outlive_workers.wording import listed


def _saved_hypothesis(site: Site) -> dict[str, Any]:
    stored = site.stored("model")
    if not stored.card:
        raise BlockError(f'"{stored.name}" is still being trained.', "model")
    target = Target.model_validate(stored.card["outcome"])
    timed = target.kind == "survival" or target.survival_past is not None
    outcome = {
        "endpoint" if timed else "outcome": target.name,
        "landmark": target.landmark,
        "survival_past": target.survival_past,
        **dict(zip(("control", "target"), target.classes or (), strict=False)),
    }
    return {"hypothesis": Hypothesis(site.settings.model, stored.name, outcome, target.kind == "classes")}


def _warn_of_unused(site: Site, data: Data, used: Collection[str] = ()) -> None:
    """A hypothesis brings its own definition of the outcome, and a data source may have another."""
    trained = site.inputs["hypothesis"][0].outcome
    unused = [
        f'"{settings.DataSource.model_fields[name].title}"'
        for name, value in data.outcome.items()
        if name not in used and (trained.get(name) is None or level_key(value) != level_key(trained[name]))
    ]
    if unused:
        site.warnings.append(
            f'The outcome is defined as in training, whatever "{data.name}" has under {listed(unused)}.'
        )


def _scored(site: Site) -> dict[str, Any]:
    [data] = site.inputs["data"]
    if any(hypothesis.trained_on == data.cohort for hypothesis in site.inputs["hypothesis"]):
        site.warnings.append(f'"{data.name}" is the training data, so these predictions are optimistic.')
    _warn_of_unused(site, data)
    return {"cohort": data.cohort, **site.given()}


def _predictor(site: Site) -> dict[str, Any]:
    site.start("predict", {**_scored(site), "model": site.inputs["hypothesis"][0].model})
    return {}


def _vote(site: Site) -> dict[str, Any]:
    voters = site.inputs["hypothesis"]
    if others := [f'"{voter.name}"' for voter in voters if voter.classifies is False]:
        raise InputError(f"Only classifiers of two classes can vote, and so not {listed(others)}.")
    site.start("vote", {**_scored(site), "models": [voter.model for voter in voters]})
    return {}


def _external_validation(site: Site) -> dict[str, Any]:
    sets, [hypothesis] = site.inputs["data"], site.inputs["hypothesis"]
    # A cohort may have its own name for the column, or for the endpoint.
    naming = "outcome" if "outcome" in hypothesis.outcome else "endpoint"
    for data in sets:
        if hypothesis.trained_on == data.cohort and not site.settings.keep_training_patients:
            raise InputError(f'The hypothesis is trained on "{data.name}". Validate it in other patients.')
        _warn_of_unused(site, data, used=[naming])
    names = sorted({data.outcome[naming] for data in sets if naming in data.outcome})
    if len(names) > 1:
        raise InputError(f"Its data sets name different {naming}s: {listed(names)}. Give each its own block.")
    params = {"model": hypothesis.model, "cohorts": [data.cohort for data in sets], **site.given()}
    site.start("external_validation", params | ({naming: names[0]} if names else {}))
    return {}


SAVED_HYPOTHESIS = Kind(
    "hypothesis",
    "Saved hypothesis",
    "One of the project's models.",
    settings.SavedHypothesis,
    _saved_hypothesis,
    outputs=[HYPOTHESIS],
    summary=lambda site: site.stored("model").name,
)
PREDICTOR = Kind(
    "predictor",
    "Predictor",
    "Scores each sample of a data set with a hypothesis.",
    settings.Predictor,
    _predictor,
    inputs=[HYPOTHESIS, DATA],
)
EXTERNAL_VALIDATION = Kind(
    "external_validation",
    "External validation",
    "Measures how well a hypothesis predicts in patients that it has not seen.",
    settings.ExternalValidation,
    _external_validation,
    inputs=[HYPOTHESIS, DATA.taking(1, 50)],
)
VOTE = Kind(
    "vote",
    "Vote",
    "Calls each sample by the majority of several classifiers.",
    settings.Vote,
    _vote,
    inputs=[HYPOTHESIS.taking(2, 50), DATA],
)
