"""Every refusal, as an RFC 9457 problem document."""

import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from cryptography.exceptions import InvalidTag
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from sqlalchemy.exc import DataError, IntegrityError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from outlive_api.database.connection import DATABASE_ERRORS
from outlive_api.settings import SetupError
from outlive_workers.errors import InputError

log = logging.getLogger("outlive")

MEDIA_TYPE = "application/problem+json"
DAMAGED = "Stored data failed its integrity check: it was altered or damaged. Restore it from a backup."


class FieldError(BaseModel):
    path: list[str | int] = Field(examples=[["params", "validation", "folds"]])
    message: str


class ProblemDocument(BaseModel):
    type: str = "about:blank"
    title: str = Field(examples=["Not Found"])
    status: int = Field(examples=[404])
    detail: str = Field(description="A sentence for the user.", examples=["There is no such cohort."])
    errors: list[FieldError] = []


class Problem(Exception):
    def __init__(
        self,
        status: int,
        detail: str,
        *,
        errors: Sequence[FieldError] = (),
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(detail)
        self.document = ProblemDocument(
            title=HTTPStatus(status).phrase, status=status, detail=detail, errors=list(errors)
        )
        self.headers = headers

    def response(self) -> Response:
        return Response(self.document.model_dump_json(), self.document.status, self.headers, MEDIA_TYPE)


def _path(location: Sequence[str | int], body: Any) -> list[str | int]:
    """Pydantic also names the member of each union that it tried; users know only their own fields."""
    if location[0] != "body" or not isinstance(body, dict | list):
        return list(location[1:])
    path: list[str | int] = []
    for step, rest in ((step, location[k + 2 :]) for k, step in enumerate(location[1:])):
        if step in (body if isinstance(body, dict) else range(len(body)) if isinstance(body, list) else ()):
            path.append(step)
            body = body[step]  # type: ignore[index]
        elif isinstance(body, dict) and not rest and step not in body.values():
            path.append(step)  # a missing field
    return path


def invalid(errors: Sequence[Any], body: Any) -> Problem:
    """From pydantic's errors, whose locations start with "body", "query" and so on."""
    by_path: dict[tuple[str | int, ...], FieldError] = {}
    for error in errors[:50]:
        path = _path(error["loc"], body)
        message = "There is no such field" if error["type"] == "extra_forbidden" else error["msg"]
        by_path.setdefault(tuple(path), FieldError(path=path, message=message.removeprefix("Value error, ")))
    fields = list(by_path.values())
    parts = [f"{'.'.join(map(str, f.path)) or 'The request'}: {f.message.rstrip('.')}." for f in fields[:5]]
    return Problem(422, " ".join(parts), errors=fields)


def as_problem(error: Exception) -> Problem:
    match error:
        case Problem():
            return error
        case InputError():
            return Problem(422, str(error))
        case RequestValidationError():
            return invalid(error.errors(), error.body)
        case HTTPException(status_code=413):
            return Problem(413, "The request is larger than this route accepts.")
        case HTTPException():
            return Problem(error.status_code, f"{error.detail.rstrip('.')}.", headers=error.headers)
        case ClientDisconnect():
            return Problem(400, "The request was cut short, and nothing of it was kept.")
        case InvalidTag():
            log.error("Stored ciphertext failed its check.")
            return Problem(500, DAMAGED)
        case SetupError():
            log.error("%s", error)
            return Problem(503, "The server's master key does not open this. Its log says more.")
        case IntegrityError():
            return Problem(409, "Something that this request needs was changed or deleted meanwhile.")
        case DataError() | UnicodeEncodeError():
            return Problem(422, "The request holds a character or number that cannot be stored.")
        case _ if is_disk_full(error):
            return Problem(507, "The server's disk is full, and nothing of this was kept.")
    log.error("The database failed: %s", type(getattr(error, "orig", error)).__name__)
    return Problem(503, "The database is not answering. Try again shortly.", headers={"Retry-After": "2"})


def is_disk_full(error: Exception) -> bool:
    cause = getattr(error, "orig", None)
    codes = {getattr(cause, "sqlite_errorname", None), getattr(cause, "sqlstate", None)}
    return bool(codes & {"SQLITE_FULL", "53100"})


def answer_with_problems(app: FastAPI) -> None:
    async def handle(_: Request, error: Exception) -> Response:
        return as_problem(error).response()

    ours = (Problem, InputError, SetupError, InvalidTag, UnicodeEncodeError)
    for kind in (
        *ours,
        RequestValidationError,
        HTTPException,
        ClientDisconnect,
        *DATABASE_ERRORS,
    ):
        app.add_exception_handler(kind, handle)
