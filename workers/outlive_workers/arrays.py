"""Array types for annotations, and array fields for pydantic models."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator, WithJsonSchema

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def _field(dtype: type) -> tuple[PlainValidator, PlainSerializer, WithJsonSchema]:
    def to_array(value: Any) -> NDArray[Any]:
        try:
            return np.asarray(value, dtype=dtype)
        except (TypeError, OverflowError) as error:
            raise ValueError("expected an array of numbers") from error

    return (
        PlainValidator(to_array),
        PlainSerializer(lambda array: array.tolist(), when_used="json"),
        WithJsonSchema({"type": "array", "items": {}}),
    )


# Of any shape. In JSON they are nested lists, and NaN is null.
FloatsField = Annotated[Floats, *_field(np.float64)]
IntsField = Annotated[Ints, *_field(np.int64)]


class Plain(BaseModel):
    """Immutable data that survives JSON exactly, and refuses fields that it does not know."""

    model_config = ConfigDict(frozen=True, extra="forbid")
