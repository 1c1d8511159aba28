"""The OpenAPI document. Routes read their own bodies, for speed, so it is assembled here."""

import inspect
from typing import Any

import orjson
from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from ogive.formats.options import FormatOptions
from ogive.formats.registry import FORMATS
from ogive.options import Options
from ogive.statistics.base import DataOperation, Operation
from ogive.web import errors
from ogive.web.routes import OPERATIONS
from ogive.web.schemas import model_of, response_model

Schema = dict[str, Any]

_CELL = {"anyOf": [{"type": kind} for kind in ("number", "string", "boolean", "null")]}
_DATA = {
    "description": "An array of values, an object of columns or an array of records.",
    "anyOf": [
        {"type": "array", "items": _CELL},
        {"type": "object", "additionalProperties": {"type": "array", "items": _CELL}},
        {"type": "array", "items": {"type": "object", "additionalProperties": _CELL}},
    ],
}
_FILE = {"type": "string", "format": "binary", "description": "A data file of any known format."}


class _Untitled(GenerateJsonSchema):
    """Client generators make a class of every titled field."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def document(app: FastAPI) -> Schema:
    spec = get_openapi(title=app.title, version=app.version, summary=app.summary, routes=app.routes)
    components: Schema = spec.setdefault("components", {}).setdefault("schemas", {})
    components["Data"] = _DATA
    paths = {
        f"/v1/{declared.name}": {"post": _operation(declared, components)}
        for declared in OPERATIONS
    }
    spec["paths"] = paths | spec["paths"]
    return spec


def _operation(declared: type[Operation], components: Schema) -> Schema:
    summary, _, description = inspect.cleandoc(declared.__doc__ or "").partition("\n\n")
    options = _option_schemas(declared, components)
    title = declared.__name__
    bodies: Schema = {}
    if issubclass(declared, DataOperation):
        components[f"{title}Request"] = _object({"data": _reference("Data")} | options)
        components[f"{title}Form"] = _object({"file": _FILE} | _flat(options))
        bodies["multipart/form-data"] = {"schema": _reference(f"{title}Form")}
        bodies["application/octet-stream"] = {"schema": _FILE}
    else:
        components[f"{title}Request"] = _object(options)
    as_json = {"schema": _reference(f"{title}Request"), "example": declared.example}
    answers: Schema = {
        "application/json": {"schema": _register(response_model(declared), components)}
    }
    if issubclass(declared, FormatOptions):
        answers = {each.media_type: {"schema": each.schema} for each in FORMATS.values()} | answers
    problem = {errors.MEDIA_TYPE: {"schema": _register(model_of(errors.Problem), components)}}
    return {
        "operationId": declared.name,
        "tags": ["statistics"],
        "summary": summary,
        "description": description,
        "parameters": [
            {
                "name": name,
                "in": "query",
                "description": schema.pop("description"),
                "schema": schema,
            }
            for name, schema in _flat(options).items()
        ],
        "requestBody": {"content": {"application/json": as_json} | bodies},
        "responses": {
            "200": {"description": "The answer.", "content": answers},
            "default": {"description": "What is wrong, and how to mend it.", "content": problem},
        },
    }


def _option_schemas(model: type[Options], components: Schema) -> dict[str, Schema]:
    """Defaults move to the description: generated clients would send them with every call."""
    options = {}
    for name, field in _schema(model, components)["properties"].items():
        default = field.pop("default", None)
        if default is not None:
            field["description"] += f" Default: `{orjson.dumps(default).decode()}`."
            field["x-default"] = default
        choices = [each for each in field.pop("anyOf", []) if each != {"type": "null"}]
        if any(each.get("items", {}).get("type") == "string" for each in choices or [field]):
            # A list of names may be given as one name.
            listed = {
                key: field.pop(key)
                for key in ("type", "items", "minItems", "maxItems")
                if key in field
            }
            choices = [*(choices or [listed]), {"type": "string"}]
        options[name] = field | (
            {"anyOf": choices} if len(choices) > 1 else choices[0] if choices else {}
        )
    return options


def _flat(options: dict[str, Schema]) -> dict[str, Schema]:
    """Options as a query or a form spells them: an object is JSON text, a list a repeated key."""
    flat = {}
    for name, schema in options.items():
        about = {key: schema[key] for key in ("description", "x-default") if key in schema}
        choices = schema.get("anyOf", [schema])
        if listed := [each for each in choices if each.get("items", {}).get("type") == "string"]:
            flat[name] = listed[0] | about
        elif any(each.get("type", "object") == "object" for each in choices):
            flat[name] = {"type": "string"} | about
        else:
            flat[name] = dict(schema)
    return flat


def _schema(model: type[BaseModel], components: Schema) -> Schema:
    schema = model.model_json_schema(
        ref_template="#/components/schemas/{model}", schema_generator=_Untitled
    )
    for name, definition in schema.pop("$defs", {}).items():
        if components.setdefault(name, definition) != definition:
            raise TypeError(f"Two different types are named {name}.")
    return schema


def _register(model: type[BaseModel], components: Schema) -> Schema:
    components[model.__name__] = _schema(model, components)
    return _reference(model.__name__)


def _reference(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _object(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}
