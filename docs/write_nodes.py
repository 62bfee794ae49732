"""Writes the reference of node kinds from the schema on standard input.

Usage: cove schema | python docs/write_nodes.py > docs/nodes.md
"""

import json
import sys

OPENING = """\
<!-- Generated. To update: cove schema | python docs/write_nodes.py > docs/nodes.md -->

# Node kinds

Look up what a node does, and the keys that it takes. [Graphs](graphs.md#nodes) says how nodes,
expressions and models fit together, and [extending](extending.md) how to add a kind."""

EXPRESSION = {"string", "number", "boolean", "array"}  # YAML reads `0` or `[]` before Jinja can
TYPES = {"string": "text", "array": "list", "object": "mapping"}
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def kinds(schema, definition="node"):
    """What a definition says of each kind, by the kind's name."""
    cases = schema["$defs"][definition]["allOf"]
    return {case["if"]["properties"]["kind"]["const"]: case["then"] for case in cases}


def type_of(value):
    if "anyOf" in value:
        options = [option for option in value["anyOf"] if option.get("type") != "null"]
        if {option.get("type") for option in options} == EXPRESSION:
            return "expression"
        return " or ".join(map(type_of, options))
    if "$ref" in value:
        name = value["$ref"].rpartition("/")[2].lower()
        return f"[{name}](#a-{name})"
    if "enum" in value:
        return " or ".join(f"`{choice}`" for choice in value["enum"])
    name = value.get("format") or TYPES.get(value["type"], value["type"])
    if items := value.get("items"):
        return f"list of ({type_of(items)})" if "anyOf" in items else f"list of {type_of(items)}"
    bounds = [f"{sign} {value[bound]}" for bound, sign in BOUNDS.items() if bound in value]
    return " ".join([name, ", ".join(bounds)]).strip()


def default_of(value):
    default = value.get("default")
    if default is None:
        return ""
    return f"`{default if isinstance(default, str) else json.dumps(default)}`"


def row(*cells):
    return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"


def table(keys, required=()):
    lines = [row("Key", "Type", "Default", "Meaning"), "|---|---|---|---|"]
    for name, key in sorted(keys.items(), key=lambda pair: pair[0] not in required):
        value = key.get("anyOf", [key])[0]  # the other options are `${setting}` and null
        default = "required" if name in required else default_of(value)
        lines.append(row(f"`{name}`", type_of(value), default, key.get("description", "")))
    return "\n".join(lines)


def page(schema):
    described, whole = dict(sorted(kinds(schema).items())), kinds(schema, "whole_node")
    keys = {name: kind["properties"] for name, kind in described.items()}
    shared = {
        name: key
        for name, key in next(iter(keys.values())).items()
        if all(others.get(name) == key for others in keys.values())
    }
    branch = schema["$defs"]["Branch"]
    parts = [
        OPENING,
        ", ".join(f"[`{name}`](#{name})" for name in described),
        "## Keys of every kind",
        "`kind` is one of the names above. A key with no default shown may be left out.",
        table({name: key for name, key in shared.items() if name != "kind"}),
        "### A branch",
        table(branch["properties"], branch["required"]),
    ]
    for name, kind in described.items():
        own = {key: value for key, value in keys[name].items() if key not in shared}
        parts += [f"## `{name}`", kind.get("description", ""), table(own, whole[name]["required"])]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(page(json.load(sys.stdin.buffer)).encode())
