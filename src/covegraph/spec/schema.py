"""A JSON Schema for graph files, made from the registered node kinds."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from covegraph.spec.graph_file import GraphFile, Output
from covegraph.spec.registry import kinds, parsers

Schema = dict[str, Any]
_SETTING = {"type": "string", "pattern": r"\$\{\w+\}"}
_NULL = {"type": "null"}
_AFTER = {"type": "string", "description": "The inherited node that this one follows."}


def graph_schema() -> Schema:
    """A file with `extends` may leave out any key, and remove one with null."""
    models: list[type[BaseModel]] = [GraphFile, Output, *kinds().values()]
    refs, shared = models_json_schema([(model, "validation") for model in models])
    defs: Schema = shared["$defs"]
    file, output, *nodes = (refs[model, "validation"]["$ref"].split("/")[-1] for model in models)
    root = defs.pop(file)
    by_kind = {kind: defs.pop(name) for kind, name in zip(kinds(), nodes, strict=True)}
    for definition in [*by_kind.values(), defs["Branch"]]:
        _loosen(definition["properties"])
    every_key = {key: _unchecked(p) for d in by_kind.values() for key, p in d["properties"].items()}
    defs["node"] = {
        "type": ["object", "null"],
        "properties": every_key | {"kind": {"enum": list(by_kind)}, "nodes": _nodes("node")},
        "additionalProperties": False,
        "allOf": [_if_kind(kind, {**d, "required": []}) for kind, d in by_kind.items()],
    }
    defs["whole_node"] = {
        "type": "object",
        "required": ["kind"],
        "properties": {"nodes": _nodes("whole_node")},
        "allOf": [_if_kind(kind, {"required": d["required"]}) for kind, d in by_kind.items()],
    }
    root["properties"]["nodes"] = _unchecked(root["properties"]["nodes"]) | _nodes("node")
    root["properties"]["output"] |= {**defs.pop(output), "required": []}
    root["properties"]["settings"]["additionalProperties"]["anyOf"].append(_NULL)
    whole = {
        "required": root.pop("required"),
        "properties": {"nodes": _nodes("whole_node"), "output": {"required": ["answer"]}},
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **root,
        "title": "covegraph graph",
        "if": {"required": ["extends"]},
        "else": whole,
        "$defs": defs,
    }


def _loosen(properties: Schema) -> None:
    for key, schema in properties.items():
        offered = {"examples": list(parsers())} if key == "parse" else {}
        properties[key] = _unchecked(schema) | offered | {"anyOf": [schema, _SETTING, _NULL]}
    if "kind" in properties:
        properties["after"] = _AFTER


def _unchecked(schema: Schema) -> Schema:
    return {"description": schema.get("description", "")}


def _nodes(definition: str) -> Schema:
    return {"type": "object", "additionalProperties": {"$ref": f"#/$defs/{definition}"}}


def _if_kind(kind: str, then: Schema) -> Schema:
    named = {"type": "object", "required": ["kind"], "properties": {"kind": {"const": kind}}}
    return {"if": named, "then": then}
