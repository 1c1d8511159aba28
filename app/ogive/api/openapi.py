"""The OpenAPI document. Routes read their own bodies, for speed, so it is assembled here."""

import inspect
from typing import Any, NamedTuple

import orjson
from fastapi import FastAPI
from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from ogive.api import errors
from ogive.api.formats import FORMATS, FormatOptions
from ogive.api.pipeline import Models
from ogive.api.routes import ONE_DATASET, OPERATIONS, option_models
from ogive.api.schemas import model_of, response_model
from ogive.datasets.description import DatasetInfo
from ogive.datasets.options import DatasetOptions
from ogive.options import Options
from ogive.readers.options import FileOptions
from ogive.statistics.inspect import Inspection

Schema = dict[str, Any]

_CELL = {"anyOf": [{"type": kind} for kind in ("number", "string", "boolean", "null")]}
_RECORD = {"title": "Record", "type": "object", "additionalProperties": _CELL}
_DATA = {
    "description": "An array of values, an object of columns or an array of records.",
    "anyOf": [
        # One kind of array, as a generated Python client takes any list for the first kind.
        {"type": "array", "items": {"anyOf": [*_CELL["anyOf"], _RECORD]}},
        {"type": "object", "additionalProperties": {"type": "array", "items": _CELL}},
    ],
}
_FILE = {"type": "string", "format": "binary", "description": "A data file of any known format."}
# Options are typed once, in the query. Swagger UI would fill listed fields with the word "string".
_FORM = {
    "type": "object",
    "description": "A file. Any option of the query may be given as another field.",
    "properties": {"file": _FILE},
    "additionalProperties": {"type": "string"},
}
_API_KEY = {
    "type": "http",
    "scheme": "bearer",
    "description": "Needed only where the service is started with OGIVE_API_KEYS.",
}
_DELETED = {"description": "It is gone."}


_EXAMPLE = {"data": {"city": ["Oslo", "Lima"], "price": [410, 95.5]}}
_INSPECT = """How a file is read.

Its format, dialect and sheets, the rows that were left out, and each column's type, missing
count and first values."""
_STORE = """Store data, to ask about it many times.

Every statistic then takes `dataset=<id>`, by GET too, and answers as it would for the data
itself. File options are fixed here."""


class _Operation(NamedTuple):
    name: str
    title: str
    doc: str
    models: Models
    example: Schema


class _Untitled(GenerateJsonSchema):
    """Client generators make a class of every titled field."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def document(app: FastAPI) -> Schema:
    components: Schema = {"Data": _DATA, "FileForm": _FORM}
    _register(model_of(errors.Problem), components)
    paths = {
        f"/v1/{each.name}": _statistic(
            _Operation(
                each.name, each.__name__, each.__doc__ or "", option_models(each), each.example
            ),
            response_model(each),
            components,
        )
        for each in OPERATIONS
    }
    inspection = _Operation("inspect", "Inspect", _INSPECT, (DatasetOptions, FileOptions), _EXAMPLE)
    paths["/v1/inspect"] = _statistic(inspection, model_of(Inspection), components)
    return {
        "openapi": "3.1.0",
        "info": {"title": app.title, "summary": app.summary, "version": app.version},
        "paths": paths | _dataset_paths(components) | _service_paths(components),
        "components": {"schemas": components, "securitySchemes": {"ApiKey": _API_KEY}},
        "security": [{}, {"ApiKey": []}],
    }


def _statistic(declared: _Operation, response: type[BaseModel], components: Schema) -> Schema:
    answers = _json(_register(response, components))
    if FormatOptions in declared.models:
        answers |= {
            each.media_type: {"schema": each.schema}
            for each in FORMATS.values()
            if each.media_type not in answers
        }
    success = {"200": {"description": "The answer.", "content": answers}}
    post: Schema = _post(declared, components) | {"responses": _or_problem(success)}
    get: Schema = {
        "operationId": f"get_{declared.name}",
        "tags": ["statistics by GET"],
        "summary": post["summary"],
        "description": "As POST, with every option in the query. The answer has an ETag.",
        "parameters": post["parameters"],
        "responses": _or_problem(success | {"304": {"description": "If-None-Match matches."}}),
    }
    if FileOptions in declared.models:
        get["parameters"] = sorted(
            (
                each | {"required": each["name"] == "dataset"}
                for each in post["parameters"]
                if each["name"] not in FileOptions.model_fields
            ),
            key=lambda each: not each["required"],
        )
    return {"post": post, "get": get}


def _post(declared: _Operation, components: Schema) -> Schema:
    summary, _, description = inspect.cleandoc(declared.doc).partition("\n\n")
    options = {
        k: v for each in declared.models for k, v in _option_schemas(each, components).items()
    }
    title = declared.title
    bodies = {
        "application/json": {"schema": _reference(f"{title}Request"), "example": declared.example}
    }
    if FileOptions in declared.models:
        components[f"{title}Request"] = _object({"data": _reference("Data")} | options)
        bodies["multipart/form-data"] = {"schema": _reference("FileForm")}
        bodies["application/octet-stream"] = {"schema": _FILE}
    else:
        components[f"{title}Request"] = _object(options)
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
        "requestBody": {"content": bodies},
    }


def _dataset_paths(components: Schema) -> Schema:
    info = _json(_register(model_of(DatasetInfo), components))
    found = {"description": "The dataset.", "content": info}
    store = _post(
        _Operation("datasets", "Upload", _STORE, (DatasetOptions, FileOptions), _EXAMPLE),
        components,
    ) | {
        "operationId": "store_dataset",
        "tags": ["datasets"],
        "responses": _or_problem({"201": found}),
    }
    identifier = {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
    one = {"tags": ["datasets"], "parameters": [identifier]}
    return {
        "/v1/datasets": {"post": store},
        ONE_DATASET: {
            "get": _plain("get_dataset", "A dataset's columns and expiry.", {"200": found}) | one,
            "delete": _plain("delete_dataset", "Delete a dataset.", {"204": _DELETED}) | one,
        },
    }


def _service_paths(components: Schema) -> Schema:
    status = {"type": "string", "const": "ok"}
    components["Health"] = _object({"status": status}) | {"required": ["status"]}
    healthy = {"description": "The service is up.", "content": _json(_reference("Health"))}
    text = {"text/plain": {"schema": {"type": "string"}}}
    figures = {"description": "The totals of all workers.", "content": text}
    health = _plain("health", "Whether the service is up.", {"200": healthy})
    return {
        "/healthz": {"get": health | {"security": []}},
        "/metrics": {"get": _plain("metrics", "Prometheus metrics.", {"200": figures})},
    }


def _plain(name: str, summary: str, responses: Schema) -> Schema:
    return {
        "operationId": name,
        "tags": ["service"],
        "summary": summary,
        "responses": _or_problem(responses),
    }


def _or_problem(responses: Schema) -> Schema:
    problem = {errors.MEDIA_TYPE: {"schema": _reference("Problem")}}
    return responses | {
        "default": {"description": "What is wrong, and how to mend it.", "content": problem}
    }


def _json(schema: Schema) -> Schema:
    return {"application/json": {"schema": schema}}


def _option_schemas(model: type[Options], components: Schema) -> dict[str, Schema]:
    """Defaults move to the description: generated clients would send them with every call."""
    options = {}
    fields = _schema(model, components)["properties"]
    for name in sorted(fields, key=lambda name: _generality(model, name)):
        field = fields[name]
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


def _generality(model: type[Options], name: str) -> int:
    """A statistic's own options come first, then those of ever more general bases."""
    return next(i for i, base in enumerate(model.__mro__) if name in inspect.get_annotations(base))


def _flat(options: dict[str, Schema]) -> dict[str, Schema]:
    """Options as a query spells them: an object is JSON text, a list a repeated key."""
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
