"""The one way in which steps change a cohort, and in which they are repeated on new patients."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from outlive_workers.cohort.cohort import Cohort
from outlive_workers.cohort.steps.genes import CollapseGenes, FilterCounts, KeepGenes, MapProbes
from outlive_workers.cohort.steps.patients import Partition, Subset
from outlive_workers.cohort.steps.scales import LogCpm, LogMatrix
from outlive_workers.cohort.steps.variables import Recode, Split, Transform, VariableStep
from outlive_workers.errors import InputError

Step = Annotated[
    Subset
    | Recode
    | Split
    | Transform
    | Partition
    | LogMatrix
    | FilterCounts
    | LogCpm
    | MapProbes
    | CollapseGenes
    | KeepGenes,
    Field(discriminator="step"),
]
Steps = Annotated[list[Step], Field(max_length=200)]

_RECORDS = TypeAdapter(list[Step])


def apply_steps(cohort: Cohort, steps: Sequence[Step]) -> Cohort:
    """Each step adds what it did to the notes, and its resolved form to the history."""
    for step in steps:
        resolved = step.resolve(cohort)
        changed = resolved.apply(cohort)
        cohort = replace(
            changed,
            notes=(*cohort.notes, *resolved.report(cohort, changed)),
            history=(*cohort.history, resolved.model_dump(mode="json")),
        )
    return cohort


def repeat_steps(
    cohort: Cohort, history: Sequence[Mapping[str, Any]], variables: Collection[str] | None = None
) -> Cohort:
    """Give new patients the values that `history` would have given them, each whoever the others are.

    No row or gene is filtered, and a step that the cohort has had, or whose input it lacks, is skipped.
    With `variables`, so is a step on a clinical variable that does not lead to one of them.
    """
    own = _RECORDS.validate_python(cohort.history)
    due = []
    for step in _needed(_RECORDS.validate_python(history), variables):
        if step in own:
            own.remove(step)
        else:
            due.append(step)
    rescaled = {step.target for step in own if isinstance(step, Transform | Split)}
    for step in due:
        if not step.is_due(cohort):
            continue
        if isinstance(step, Transform | Split) and step.variable in rescaled:
            raise InputError(
                f'"{step.variable}" was prepared in one way for the model and in another for '
                f'"{cohort.name}". Use the cohort as it was imported: the model repeats its own steps.'
            )
        cohort = replace(step.apply(cohort), history=(*cohort.history, step.model_dump(mode="json")))
    return cohort


def relatives(cohort: Cohort, name: str) -> set[str]:
    """The variable, and those that the cohort's steps made from it or that it was made from."""
    family = {name}
    links = [
        {record["variable"], record["into"]}
        for record in cohort.history
        if record.get("into") and "variable" in record
    ]
    while new := set().union(*(link for link in links if link & family)) - family:
        family |= new
    return family


def _needed(steps: list[Step], variables: Collection[str] | None) -> list[Step]:
    if variables is None:
        return steps
    wanted, needed = set(variables), list[Step]()
    for step in reversed(steps):
        if isinstance(step, VariableStep):
            if step.target not in wanted:
                continue
            wanted.add(step.variable)
        needed.append(step)
    return needed[::-1]
