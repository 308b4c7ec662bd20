"""The three types of port, and what each carries while a workflow compiles."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field

from outlive_api.web.schemas import Answer
from outlive_workers.cohort.stored import CohortCard
from outlive_workers.learners.base import Learner
from outlive_workers.stats.outcomes import Classes, Numbers, Outcome, Survival

PortType = Literal["data", "learner", "hypothesis"]


class Port(Answer):
    name: str
    type: PortType = Field(description="Only ports of one type can be linked.")
    title: str
    least: int = Field(1, description="For an input: the fewest links that it needs.")
    most: int = Field(1, description="For an input: the most links that it takes.")

    def taking(self, least: int, most: int) -> Port:
        return self.model_copy(update={"least": least, "most": most})


DATA = Port(name="data", type="data", title="Data set")
LEARNER = Port(name="learner", type="learner", title="Learner")
HYPOTHESIS = Port(name="hypothesis", type="hypothesis", title="Hypothesis")


@dataclass(frozen=True)
class Data:
    """A cohort, and the parameters that say what to predict in it. No label is used on this way."""

    cohort: str
    name: str
    outcome: dict[str, Any]
    # The id of the block at which the outcome was chosen.
    source: str
    # Of the stored cohort. None where steps may have changed the columns, or the import still runs.
    card: CohortCard | None

    def outcome_kind(self) -> type[Outcome] | None:
        """None if only the data can tell."""
        if self.outcome.keys() & {"target", "control", "survival_past"}:
            return Classes
        if "outcome" not in self.outcome:
            return Survival
        for column in self.card.columns if self.card else []:
            if column.name == self.outcome["outcome"]:
                return Numbers if column.type == "number" and len(column.levels or ()) != 2 else Classes
        return None


@dataclass(frozen=True)
class Machine:
    """A learner with the parameters that choose its predictors. It is fitted wherever it is sent."""

    block: str
    learner: Learner
    predictors: dict[str, Any]


@dataclass(frozen=True)
class Hypothesis:
    model: str
    name: str
    # What it predicts, in the terms of `Data.outcome`.
    outcome: dict[str, Any]
    # None where only the data can tell.
    classifies: bool | None
    # A cohort's id, if it is trained in this workflow.
    trained_on: str | None = None
