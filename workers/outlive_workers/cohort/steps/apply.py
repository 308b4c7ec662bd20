"""The one way in which steps change a cohort, and in which they are repeated on new patients."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from outlive_workers.cohort.cohort import Cohort
from outlive_workers.cohort.steps.patients import Partition, Subset
from outlive_workers.cohort.steps.variables import Recode, Split, Transform

Step = Annotated[Subset | Recode | Split | Transform | Partition, Field(discriminator="step")]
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


def repeat_steps(cohort: Cohort, history: Sequence[Mapping[str, Any]]) -> Cohort:
    return cohort
