"""Every learner and every kind of model, by name."""

import inspect
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated

from pydantic import BaseModel, Field

from outlive_workers.discovery import members
from outlive_workers.learners.base import Learner, Model


def _subclasses[T: BaseModel](base: type[T], tag: str) -> dict[str, type[T]]:
    classes = [c for c in members("outlive_workers.learners") if inspect.isclass(c) and issubclass(c, base)]
    return {c.model_fields[tag].default: c for c in classes if not c.model_fields[tag].is_required()}


LEARNERS = _subclasses(Learner, "name")  # type: ignore[type-abstract]
MODELS = _subclasses(Model, "kind")  # type: ignore[type-abstract]

if TYPE_CHECKING:
    AnyLearner = Learner
else:
    AnyLearner = Annotated[reduce(or_, LEARNERS.values()), Field(discriminator="name")]
