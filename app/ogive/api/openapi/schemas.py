"""JSON schemas of options and models, in the form that client generators handle best."""

import inspect
from typing import Any

import orjson
from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from ogive.options import Options

Schema = dict[str, Any]


class _Untitled(GenerateJsonSchema):
    """Client generators make a class of every titled field."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def option_schemas(model: type[Options], components: Schema) -> dict[str, Schema]:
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


def in_query(options: dict[str, Schema]) -> dict[str, Schema]:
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


def register(model: type[BaseModel], components: Schema) -> Schema:
    components[model.__name__] = _schema(model, components)
    return reference(model.__name__)


def reference(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def closed_object(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}
