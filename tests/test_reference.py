"""The reference of node kinds says what `cove schema` does, and leaves nothing undescribed."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import COVE

DOCS = Path(__file__).parents[1] / "docs"


@pytest.fixture(scope="module")
def schema():
    """From a process of its own, since other tests register kinds in this one."""
    return subprocess.check_output([COVE, "schema"])


def test_the_page_is_up_to_date(schema):
    written = subprocess.check_output([sys.executable, DOCS / "write_nodes.py"], input=schema)

    assert (DOCS / "nodes.md").read_text("utf-8") == written.decode(), (
        "Run: cove schema | python docs/write_nodes.py > docs/nodes.md"
    )


def test_every_kind_and_key_is_described(schema):
    definitions = json.loads(schema)["$defs"]
    node = definitions["node"]
    kinds = {case["if"]["properties"]["kind"]["const"]: case["then"] for case in node["allOf"]}
    keys = {
        f"{owner}.{name}": key
        for owner, fields in (kinds | {"next": definitions["Branch"]}).items()
        for name, key in fields["properties"].items()
        if name != "kind"  # the kind's own description stands for it
    }

    undescribed = [name for name, part in (kinds | keys).items() if not part.get("description")]

    assert set(kinds) == set(node["properties"]["kind"]["enum"])
    assert undescribed == [], "Give each a docstring."
