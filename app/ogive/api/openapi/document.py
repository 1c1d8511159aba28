"""FastAPI's document, with each route's `Contract` added."""

from typing import Any

from fastapi import FastAPI
from fastapi.routing import iter_route_contexts

from ogive.api import errors
from ogive.api.formats import FORMATS, FormatOptions
from ogive.api.openapi.contract import Contract
from ogive.api.openapi.responses import model_of, response_model
from ogive.api.openapi.schemas import (
    Schema,
    closed_object,
    in_query,
    option_schemas,
    reference,
    register,
)
from ogive.readers.options import FileOptions

PROBLEMS: dict[int | str, Any] = {
    "default": {
        "description": "What is wrong, and how to mend it.",
        "content": {errors.MEDIA_TYPE: {"schema": reference("Problem")}},
    }
}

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


def document(app: FastAPI) -> Schema:
    spec = FastAPI.openapi(app)  # It is kept until the routes change.
    if "security" in spec:
        return spec
    components = spec.setdefault("components", {}).setdefault("schemas", {})
    components |= {"Data": _DATA, "FileForm": _FORM}
    register(model_of(errors.Problem), components)
    for route in iter_route_contexts(app.routes):
        for method, operation in spec["paths"].get(route.path_format, {}).items():
            if method.upper() in (route.methods or ()):
                if route.path in app.state.public_paths:
                    operation["security"] = []
                if contract := getattr(route.endpoint, "contract", None):
                    _describe(operation, method, contract, components)
    spec["components"].setdefault("securitySchemes", {})["ApiKey"] = _API_KEY
    spec["security"] = [{}, {"ApiKey": []}]
    return spec


def _describe(operation: Schema, method: str, contract: Contract, components: Schema) -> None:
    success = {"description": "The answer.", "content": _answers(contract, components)}
    operation["responses"][min(operation["responses"])] = success
    if not contract.options:
        return
    options: Schema = {}
    for model in contract.options:
        options |= option_schemas(model, components)
    parameters = [
        {"name": name, "in": "query", "description": schema.pop("description"), "schema": schema}
        for name, schema in in_query(options).items()
    ]
    if method == "get":
        operation["responses"]["304"] = {"description": "If-None-Match matches."}
        if FileOptions in contract.options:
            parameters = _for_dataset(parameters)
    else:
        operation["requestBody"] = {"content": _bodies(contract, options, components)}
    operation["parameters"] = [*operation.get("parameters", ()), *parameters]


def _answers(contract: Contract, components: Schema) -> Schema:
    if FormatOptions not in contract.options:
        return {"application/json": {"schema": register(model_of(contract.answer), components)}}
    schemas = {name: each.schema for name, each in FORMATS.items()}
    schemas["json"] = register(response_model(contract.answer, False), components)
    schemas["records"] = register(response_model(contract.answer, True), components)
    return {FORMATS[name].media_type: {"schema": schema} for name, schema in schemas.items()}


def _bodies(contract: Contract, options: Schema, components: Schema) -> Schema:
    name = f"{contract.title}Request"
    bodies: Schema = {"application/json": {"schema": reference(name), "example": contract.example}}
    if FileOptions in contract.options:
        options = {"data": reference("Data")} | options
        bodies["multipart/form-data"] = {"schema": reference("FileForm")}
        bodies["application/octet-stream"] = {"schema": _FILE}
    components[name] = closed_object(options)
    return bodies


def _for_dataset(parameters: list[Schema]) -> list[Schema]:
    """A GET has no file, so it needs `dataset`, which comes first."""
    kept = [
        each | {"required": each["name"] == "dataset"}
        for each in parameters
        if each["name"] not in FileOptions.model_fields
    ]
    return sorted(kept, key=lambda each: not each["required"])
