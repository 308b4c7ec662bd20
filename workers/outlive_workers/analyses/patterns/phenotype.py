"""Two groups of samples, from a column or from survival past a time."""

from typing import Any, Self

from pydantic import Field, model_validator

from outlive_workers.analyses.inputs import SurvivalPast
from outlive_workers.options import ColumnName, EndpointName, Level, Options

_WITH_COLUMN: dict[str, Any] = {
    "x-column": "column",
    "x-placeholder": "Automatic",
    "x-when": {"column": True},
}
_WITH_TIME: dict[str, Any] = {"x-when": {"survival_past": True}}


class Phenotype(Options):
    """Choose a column that holds the classes, or else a time to survive past."""

    column: ColumnName | None = Field(None, title="Column", json_schema_extra={"x-column-type": "category"})
    target: Level | None = Field(
        None,
        title="Target",
        description="By default the second of two classes.",
        json_schema_extra=_WITH_COLUMN,
    )
    control: Level | None = Field(
        None, title="Control", description="By default all the other classes.", json_schema_extra=_WITH_COLUMN
    )
    survival_past: SurvivalPast = Field(None, json_schema_extra={"x-placeholder": "Not used"})
    endpoint: EndpointName | None = Field(None, title="Endpoint", json_schema_extra=_WITH_TIME)

    @model_validator(mode="after")
    def _of_one_kind(self) -> Self:
        if (self.column is None) == (self.survival_past is None):
            raise ValueError("choose either a column or a time to survive past")
        if self.column is None and (self.target is not None or self.control is not None):
            raise ValueError("a target or control class needs a column")
        return self

    def as_outcome(self) -> dict[str, Any]:
        """The same, as fields of OutcomeParams."""
        same = {name: getattr(self, name) for name in ("target", "control", "survival_past", "endpoint")}
        return {"outcome": self.column, **same}


class SearchedPhenotype(Phenotype):
    """Patterns are sought among the targets. Choose a column of classes, or else a time to survive past."""

    survivors: bool = Field(
        False,
        title="Survivors are the targets",
        description="Otherwise the targets are those with an event.",
        json_schema_extra=_WITH_TIME,
    )
