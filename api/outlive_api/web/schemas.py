"""Shapes that many routes share."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import Depends, Query
from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")
]


class Body(BaseModel):
    """A misspelt field is an error, never ignored."""

    model_config = ConfigDict(extra="forbid")


class Answer(BaseModel):
    """Every field is always sent, and the schema says so."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)


class Naming(Body):
    name: Name = Field(examples=["Trial A"])


class Page[T](Answer):
    items: list[T]
    total: int


class Window(BaseModel):
    offset: int
    limit: int

    def page[T](self, session: Session, query: Select[*tuple[Any, ...]], show: Callable[..., T]) -> Page[T]:
        """`show` is called with the columns of each row."""
        total = session.scalar(select(func.count()).select_from(query.order_by(None).subquery())) or 0
        rows = session.execute(query.offset(self.offset).limit(self.limit))
        return Page(items=[show(*row) for row in rows], total=total)


async def _window(
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0, limit: Annotated[int, Query(ge=1, le=1000)] = 100
) -> Window:
    return Window(offset=offset, limit=limit)


Paging = Annotated[Window, Depends(_window)]
