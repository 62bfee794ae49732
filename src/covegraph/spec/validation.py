"""Turns a YAML mapping into a pydantic model, or into problems with lines and remedies."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from covegraph.errors import Problem, suggest
from covegraph.spec.yaml_file import Table


class Fields(BaseModel):
    """Keys that a YAML file may hold. Each field's docstring goes into the JSON Schema."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True
    )


F = TypeVar("F", bound=Fields)


def validate(schema: type[F], table: Table, problems: list[Problem], what: str = "") -> F | None:
    """Where only optional keys are wrong, the model without them, so that checking goes on."""
    try:
        return schema.model_validate(table)
    except ValidationError as error:
        details = {(*detail["loc"], "")[0]: detail for detail in error.errors()}
    for key, detail in details.items():
        problems.append(table.at(key).problem(what + explain(schema, detail)))
    try:
        return schema.model_validate({k: v for k, v in table.items() if k not in details})
    except ValidationError:
        return None


def explain(schema: type[Fields], detail: ErrorDetails) -> str:
    key = str((*detail["loc"], "")[0])
    field = schema.model_fields.get(key)
    if field is None and key:
        return f"unknown key '{key}'. {suggest(key, schema.model_fields)}"
    meaning = f" It is: {field.description}" if field and field.description else ""
    if detail["type"] == "missing" and len(detail["loc"]) == 1:
        return f"'{key}' is missing. Add it.{meaning}"
    inner = [str(part) for part in detail["loc"][1:] if str(part).isidentifier()]
    if detail["type"] in ("extra_forbidden", "missing"):  # inside the value, as in a branch
        cause = "lacks" if detail["type"] == "missing" else "has the unknown key"
        return f"'{key}' {cause} '{detail['loc'][-1]}'.{meaning}"
    cause = detail["msg"].removeprefix("Value error, ")
    if detail["type"] == "value_error":
        return f"'{key}': {cause}" if key else cause
    return f"'{'.'.join([key, *inner[-1:]])}' is {_brief(detail['input'])}. {cause}.{meaning}"


def _brief(value: Any) -> str:
    text = repr(value)
    return text if len(text) < 60 else f"{text[:57]}..."
