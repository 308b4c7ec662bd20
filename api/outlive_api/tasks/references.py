"""Finds the ids in an analysis's parameters, and checks that each is part of the task's project."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from outlive_api.database.tables import Item, Task, TaskInput
from outlive_api.library.installed import IS_INSTALLED
from outlive_api.web.problems import Problem
from outlive_workers.options import Reference


def references(value: Any, kind: str | None = None) -> Iterator[tuple[str, str]]:
    """The kind and id of each reference, however deep."""
    if isinstance(value, BaseModel):
        for name, field in type(value).model_fields.items():
            yield from references(getattr(value, name), _kind(field.rebuild_annotation()))
    elif isinstance(value, list | tuple | Mapping):
        for member in value.values() if isinstance(value, Mapping) else value:
            yield from references(member, kind)
    elif kind and isinstance(value, str):
        yield kind, value


def _kind(annotation: Any) -> str | None:
    if get_origin(annotation) is Annotated:
        for mark in annotation.__metadata__:
            if isinstance(mark, Reference):
                return mark.kind
    return next(filter(None, map(_kind, get_args(annotation))), None)


def resolve(
    session: Session, project_id: str, task_id: str, params: BaseModel, temporary: bool
) -> list[TaskInput]:
    """Only the task's own project counts: its members will read whatever the task makes of the data."""
    inputs = []
    for kind, wanted in dict.fromkeys(references(params)):
        if kind == "task":
            query: Any = select(Task.id).where(Task.id == wanted, Task.project_id == project_id)
            # A view can be downloaded, but nothing that is kept may rest on it.
            query = query if temporary else query.where(~Task.temporary)
        else:
            stored_kind = "file" if kind == "library" else kind
            own = (Item.project_id == project_id) & (Item.kind == stored_kind)
            query = select(Item.task_id).where(
                Item.id == wanted, own | IS_INSTALLED if kind == "library" else own
            )
        if not wanted.isalnum() or not (found := session.execute(query).first()):
            raise Problem(404, f'This project has no {kind} with the id "{wanted[:40]}".')
        inputs.append(TaskInput(task_id=task_id, input_id=wanted, kind=kind, after=found[0]))
    return list({needed.input_id: needed for needed in inputs}.values())
