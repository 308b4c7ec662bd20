"""Finishes the OpenAPI document for those who read it, and for the generators that make clients from it."""

import json
import re
from typing import Any

from outlive_api.web.examples import EXAMPLES
from outlive_api.web.problems import MEDIA_TYPE

Json = dict[str, Any]

_COMPONENT = "#/components/schemas/"

DESCRIPTION = """\
Upload files, make a cohort of them, submit a task, wait for it, and fetch its result or score new patients
with its model. The [manual](/help/api) shows this with curl, Python and R.

Programs send `Authorization: Bearer` with a token from `POST /api/v1/auth/token`. Every refusal is a
problem document, whose `detail` is a sentence for the user.
"""

TAGS = [
    {"name": name, "description": description}
    for name, description in {
        "projects": "A project holds files, cohorts, results and models, under a key of its own",
        "files": "Uploads, and the reports that tasks write",
        "cohorts": "Patients, their endpoints and their genes, read from files",
        "tasks": "Every analysis runs as a task",
        "results": "The tables and figures of a task that has succeeded",
        "models": "Saved models, and the scoring of new patients",
    }.items()
]


def finished(document: Json) -> Json:
    document = _with_params_named(document)
    for name, schema in document["components"]["schemas"].items():
        _suit_generators(name, schema)
    for path, operations in document["paths"].items():
        for operation in operations.values():
            _finish_operation(path, operation)
    return document


def _with_params_named(document: Json) -> Json:
    """The parameters of CoxTask are CoxParams, whatever their class is called within its module."""
    schemas = document["components"]["schemas"]
    names = {}
    for name, task in schemas.items():
        if analysis := task.get("properties", {}).get("analysis", {}).get("const"):
            task["properties"]["analysis"]["default"] = analysis  # so that a client's class fills it in
            params = task["properties"]["params"]["$ref"].removeprefix(_COMPONENT)
            names[params] = f"{name.removesuffix('Task')}Params"
    text = re.sub(f'(?<="{_COMPONENT})[^"]+', lambda old: names.get(old[0], old[0]), json.dumps(document))
    renamed: Json = json.loads(text)
    schemas = {names.get(name, name): schema for name, schema in renamed["components"]["schemas"].items()}
    renamed["components"]["schemas"] = dict(sorted(schemas.items()))
    return renamed


def _suit_generators(name: str, schema: Json) -> None:
    """They name a class after its title, and cannot give an object as a default. Both go into `x-form`."""
    _set_aside(schema, "title")
    schema["title"] = name
    for field, part in schema.get("properties", {}).items():
        if isinstance(part.get("default"), dict):
            _set_aside(part, "default")
        _name_after(field, part)


def _name_after(field: str, schema: Json) -> None:
    if _becomes_class(schema) or _becomes_class(schema.get("items", {})):
        _set_aside(schema, "title")
    if len(classes := list(filter(_becomes_class, schema.get("anyOf", ())))) == 1:
        classes[0]["title"] = field  # or it would be "type 0" of the field


def _set_aside(schema: Json, key: str) -> None:
    if key in schema:
        schema.setdefault("x-form", {})[key] = schema.pop(key)


def _becomes_class(schema: Json) -> bool:
    return "enum" in schema or schema.get("type") == "object"


def _finish_operation(path: str, operation: Json) -> None:
    operation["summary"] = operation["summary"].capitalize()
    # FastAPI files every error's schema under its route's own media type.
    for status in ("4XX", "5XX"):
        problem = {"schema": {"$ref": f"{_COMPONENT}ProblemDocument"}}
        operation["responses"][status]["content"] = {MEDIA_TYPE: problem}
    for parameter in operation.get("parameters", ()):
        _name_after(parameter["name"], parameter["schema"])
        if owner := re.search(rf"(\w+)s/{{{parameter['name']}}}", path):
            parameter.setdefault("description", f"The {owner[1]}'s {parameter['name'].split('_')[-1]}.")
    if examples := EXAMPLES.get(operation["operationId"]):
        body = operation["requestBody"]["content"]["application/json"]
        body["examples"] = {title: {"value": value} for title, value in examples.items()}
