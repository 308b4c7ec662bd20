"""The blocks that fit learners. Only within their tasks does anything learn from the labels."""

from collections.abc import Sequence
from typing import Any

from outlive_api.workflows.blocks import settings
from outlive_api.workflows.ports import DATA, HYPOTHESIS, LEARNER, Data, Hypothesis, Machine
from outlive_api.workflows.site import BlockError, Kind, Site
from outlive_workers.errors import InputError
from outlive_workers.stats.outcomes import Classes
from outlive_workers.validation.folds import Validation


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
        kind = data.outcome_kind()
        classifies = None if kind is None else kind is Classes
        outputs["hypothesis"] = Hypothesis(model, name, data.outcome, classifies, data.cohort)
    return outputs


def _cross_validation(site: Site) -> dict[str, Any]:
    given = site.given()
    validation = {name: given.pop(name) for name in Validation.model_fields if name in given}
    training = _training(site.inputs["data"][0], site.inputs["learner"])
    site.start("signature", {**training, **given, "validation": validation})
    return {}


def _describe_folds(site: Site) -> str:
    chosen: Validation = site.settings
    if chosen.leave_one_out:
        return "Leave one out"
    if chosen.fold_column:
        return f"Folds by {chosen.fold_column}"
    return f"{chosen.folds} folds" + f", {chosen.repeats} times" * (chosen.repeats > 1)


LEARNING_MACHINE = Kind(
    "learning_machine",
    "Learning machine",
    "Trains a hypothesis on a data set, or lends its learner to a cross-validation.",
    settings.LearningMachine,
    _learning_machine,
    inputs=[DATA.taking(0, 1)],
    outputs=[LEARNER, HYPOTHESIS],
    summary=lambda site: site.settings.learner.title,
)
CROSS_VALIDATION = Kind(
    "cross_validation",
    "Cross-validation",
    "Trains and tests one learner or several on the same folds.",
    settings.CrossValidation,
    _cross_validation,
    inputs=[DATA, LEARNER.taking(1, 20)],
    summary=_describe_folds,
)
