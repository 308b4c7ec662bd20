"""The base of everything a user can set, and the field types that the SPA draws a picker for."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, GetJsonSchemaHandler
from pydantic.json_schema import JsonSchemaValue


class Options(BaseModel):
    """Gives the validation, the OpenAPI schema and the form. Every field has a title, most a description."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


# `Field(json_schema_extra=ADVANCED)` folds a field away in the form.
ADVANCED: dict[str, Any] = {"x-advanced": True}

ItemKind = Literal["file", "cohort", "model", "task", "library"]


@dataclass(frozen=True)
class Picker:
    """Names the control that fills a field, as `x-picker` in its schema."""

    kind: str

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        return {**handler(schema), "x-picker": self.kind}


@dataclass(frozen=True)
class Reference(Picker):
    """Marks the id of something stored. The service checks access to it and loads it."""

    kind: ItemKind


FileId = Annotated[str, Reference("file")]
CohortId = Annotated[str, Reference("cohort")]
ModelId = Annotated[str, Reference("model")]
TaskId = Annotated[str, Reference("task")]
# An annotation file: one of the project's uploads, or one installed for everyone.
LibraryId = Annotated[str, Reference("library")]

EndpointName = Annotated[str, Picker("endpoint")]
ColumnName = Annotated[str, Picker("column")]
GeneName = Annotated[str, Picker("gene")]
# A clinical column or a gene.
VariableName = Annotated[str, Picker("variable")]
# A category or code, matched by value: 1, "1" and 1.0 are alike.
Level = Annotated[str | bool | int | float, Picker("level")]

Seed = Annotated[
    int,
    Field(
        ge=0,
        lt=2**32,
        title="Random seed",
        description="The same seed gives the same result.",
        json_schema_extra=ADVANCED,
    ),
]
