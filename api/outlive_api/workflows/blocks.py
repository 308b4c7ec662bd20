"""Every kind of block, and the task that it compiles to."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from outlive_api.workflows import settings
from outlive_api.workflows.ports import Data, Hypothesis, Machine, Port
from outlive_api.workflows.site import BlockError, Kind, Site
from outlive_workers.cohort.stored import CohortCard
from outlive_workers.errors import InputError
from outlive_workers.validation.folds import Validation
from outlive_workers.wording import counted, listed

DATA = Port(name="data", type="data", title="Data set")
LEARNER = Port(name="learner", type="learner", title="Learner")
HYPOTHESIS = Port(name="hypothesis", type="hypothesis", title="Hypothesis")


def _counted(port: Port, least: int, most: int) -> Port:
    return port.model_copy(update={"least": least, "most": most})


def _data_source(site: Site) -> dict[str, Any]:
    chosen, stored = site.settings, site.stored("cohort")
    card = CohortCard.model_validate(stored.card, extra="ignore") if stored.card else None
    if card and chosen.endpoint not in (None, *(endpoint.name for endpoint in card.endpoints)):
        raise BlockError(f'"{stored.name}" has no endpoint "{chosen.endpoint}".', "endpoint")
    data = Data(chosen.cohort, stored.name, site.given("cohort", "steps"), site.block.id, card)
    if chosen.steps:
        name = f"{stored.name} (prepared)"
        [made] = site.start("derive_cohort", {"cohort": data.cohort, "steps": chosen.steps}, ("cohort", name))
        return {"data": replace(data, cohort=made, name=name, card=None)}
    if card and chosen.outcome not in (None, *(column.name for column in card.columns)):
        raise BlockError(f'"{stored.name}" has no column "{chosen.outcome}".', "outcome")
    return {"data": data}


def _describe_source(site: Site) -> str:
    chosen = site.settings
    steps = counted(len(chosen.steps), "step") if chosen.steps else None
    return " · ".join(filter(None, [site.stored("cohort").name, chosen.outcome or chosen.endpoint, steps]))


def _split(site: Site) -> dict[str, Any]:
    [data] = site.inputs["data"]
    names = {part: f"{data.name} ({part})" for part in ("training", "test")}
    params = {"cohort": data.cohort, **site.given(), "test_share": site.settings.test_share}
    made = site.start("derive_cohort", params, *(("cohort", name) for name in names.values()))
    return {part: replace(data, cohort=id, name=names[part]) for part, id in zip(names, made, strict=True)}


def _training(data: Data, machines: Sequence[Machine]) -> dict[str, Any]:
    """The parameters of a signature, once nothing known of the data speaks against it."""
    if data.card and not data.card.endpoints and "outcome" not in data.outcome:
        raise BlockError("This cohort has no endpoint. Choose the column to predict.", "outcome", data.source)
    kind = data.outcome_kind()
    for machine in machines:
        try:
            if kind:
                machine.learner.check_outcome(kind)
        except InputError as error:
            remedy = "Choose another learner, or another outcome in the data source."
            raise BlockError(f"{error} {remedy}", "learner", machine.block) from None
        has_genes = machine.learner.uses_genes and (not data.card or data.card.n_genes)
        if not has_genes and "terms" not in machine.predictors:
            cause = f'"{data.name}" has' if machine.learner.uses_genes else f"{machine.learner.title} uses"
            raise BlockError(f"{cause} no genes, so it needs clinical terms.", "terms", machine.block)
    if any(machine.predictors != machines[0].predictors for machine in machines):
        raise InputError(
            "Learners are compared on the same predictors. Give their blocks the same clinical terms and "
            "shared genes, or give each its own cross-validation."
        )
    learners = [_as_given(machine) for machine in machines]
    return {"cohort": data.cohort, **data.outcome, "learners": learners, **machines[0].predictors}


def _as_given(machine: Machine) -> dict[str, Any]:
    return {"name": machine.learner.name, **machine.learner.model_dump(mode="json", exclude_unset=True)}


def _learning_machine(site: Site) -> dict[str, Any]:
    machine = Machine(site.block.id, site.settings.learner, site.given("learner", "seed"))
    outputs: dict[str, Any] = {"learner": machine}
    for data in site.inputs["data"]:
        params = {**_training(data, [machine]), "validation": None, "seed": site.settings.seed}
        name = f"{machine.learner.title} on {data.name}"
        [model] = site.start("signature", params, ("model", name))
        outputs["hypothesis"] = Hypothesis(model, name, data)
    return outputs


def _cross_validation(site: Site) -> dict[str, Any]:
    given = site.given()
    validation = {name: given.pop(name) for name in Validation.model_fields if name in given}
    training = _training(site.inputs["data"][0], site.inputs["learner"])
    site.start("signature", {**training, **given, "validation": validation})
    return {}


def _describe_folds(site: Site) -> str:
    chosen = site.settings
    if chosen.leave_one_out:
        return "Leave one out"
    if chosen.fold_column:
        return f"Folds by {chosen.fold_column}"
    return f"{chosen.folds} folds" + f", {chosen.repeats} times" * (chosen.repeats > 1)


def _saved_hypothesis(site: Site) -> dict[str, Any]:
    return {"hypothesis": Hypothesis(site.settings.model, site.stored("model").name, None)}


def _seen(data: Data, hypothesis: Hypothesis) -> bool:
    return hypothesis.trained_on is not None and hypothesis.trained_on.cohort == data.cohort


def _warn_if_seen(site: Site, data: Data) -> None:
    if any(_seen(data, hypothesis) for hypothesis in site.inputs["hypothesis"]):
        site.warnings.append(f'"{data.name}" is the training data, so these predictions are optimistic.')


def _predictor(site: Site) -> dict[str, Any]:
    [data], [hypothesis] = site.inputs["data"], site.inputs["hypothesis"]
    _warn_if_seen(site, data)
    site.start("predict", {"cohort": data.cohort, "model": hypothesis.model, **site.given()})
    return {}


def _external_validation(site: Site) -> dict[str, Any]:
    sets, [hypothesis] = site.inputs["data"], site.inputs["hypothesis"]
    trained = hypothesis.trained_on.outcome if hypothesis.trained_on else {}
    chosen: dict[str, Any] = {}
    for data in sets:
        if _seen(data, hypothesis) and not site.settings.keep_training_patients:
            raise InputError(f'The hypothesis is trained on "{data.name}". Validate it in other patients.')
        for name, value in data.outcome.items():
            if name in ("endpoint", "outcome") and chosen.setdefault(name, value) != value:
                raise InputError(f'Its data sets name different {name}s: "{chosen[name]}" and "{value}".')
        unused = [
            settings.DataSource.model_fields[name].title
            for name, value in data.outcome.items()
            if name not in chosen and value != trained.get(name)
        ]
        if unused:
            site.warnings.append(
                f'The hypothesis keeps the outcome as it was defined in training, whatever "{data.name}" has '
                f"under {listed(unused)}."
            )
    params = {"model": hypothesis.model, "cohorts": [data.cohort for data in sets], **chosen}
    site.start("external_validation", {**params, **site.given()})
    return {}


_KINDS = (
    Kind(
        "data_source",
        "Data source",
        "A cohort, and what to predict in it.",
        settings.DataSource,
        _data_source,
        outputs=[DATA],
        summary=_describe_source,
        unfolded=("outcome", "target", "control"),
    ),
    Kind(
        "split",
        "Split",
        "Sets patients aside for testing, at random.",
        settings.Split,
        _split,
        inputs=[DATA],
        outputs=[Port(name=part, type="data", title=part.title()) for part in ("training", "test")],
        summary=lambda site: f"{100 * site.settings.test_share:.3g}% for testing",
    ),
    Kind(
        "learning_machine",
        "Learning machine",
        "Trains a hypothesis on a data set, or lends its learner to a cross-validation.",
        settings.LearningMachine,
        _learning_machine,
        inputs=[_counted(DATA, 0, 1)],
        outputs=[HYPOTHESIS, LEARNER],
        summary=lambda site: site.settings.learner.title,
    ),
    Kind(
        "cross_validation",
        "Cross-validation",
        "Trains and tests one learner or several on the same folds.",
        settings.CrossValidation,
        _cross_validation,
        inputs=[DATA, _counted(LEARNER, 1, 20)],
        summary=_describe_folds,
    ),
    Kind(
        "hypothesis",
        "Saved hypothesis",
        "One of the project's models.",
        settings.SavedHypothesis,
        _saved_hypothesis,
        outputs=[HYPOTHESIS],
        summary=lambda site: site.stored("model").name,
    ),
    Kind(
        "predictor",
        "Predictor",
        "Scores each sample of a data set with a hypothesis.",
        settings.Predictor,
        _predictor,
        inputs=[HYPOTHESIS, DATA],
    ),
    Kind(
        "external_validation",
        "External validation",
        "Measures how well a hypothesis predicts in patients that it has not seen.",
        settings.ExternalValidation,
        _external_validation,
        inputs=[HYPOTHESIS, _counted(DATA, 1, 50)],
    ),
)
KINDS = {kind.name: kind for kind in _KINDS}
