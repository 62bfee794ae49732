"""A small graph that rates each item of a list, its stand-in server, and `cove eval` on them."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from covegraph.cli import main
from tests.prompts import read
from tests.standin import Rejected, StandIn

RATED = """
extends: baseline
task: ./pack
settings: {threshold: 0.5, correct: true}
nodes:
  names: {kind: split, by: items}
  rated:
    kind: map
    over: names
    blind: false
    nodes:
      answer: {kind: generate, template: rate.j2}
      span: {kind: set, value: "[start, start + passage | length]"}
      confidence: {kind: set, value: answer | float}
      verdict:
        kind: set
        value: "'consistent' if confidence >= settings.threshold else 'unverified'"
  kept: {kind: filter, over: rated, keep: "verdict == 'consistent'"}
output: {answer: "kept | map(attribute='passage') | join(', ')", claims: rated}
"""
RATINGS = {"Ann": 0.9, "Bob": 0.3, "Cy": 0.8, "Xi": 0.1, "Yul": 0.6, "Zoe": 0.2}
DRAFTS = {
    "Name some poets.": [(" Xi", -0.1), (",", 0), (" Ann", -2), (",", 0), (" Bob", -3)],
    "Name some kings.": [(" Yul", -0.2), (",", 0), (" Zoe", -0.3), (",", 0), (" Cy", -4)],
}
ROWS = [
    {"question": "Name some poets.", "answers": ["Ann", "Bob"]},
    {"question": "Name some kings.", "answers": ["Cy"]},
]


def respond(prompt):
    if rated := re.search(r"Rate (\w+)", prompt):
        return f" {RATINGS[rated[1]]}"
    step, given = read(prompt)
    if step == "zero_shot" and given["unit"] == "items":
        return "Ann, Ulf"
    if step == "facts":
        return "\n".join(f"She {part.strip('.')}." for part in given["passage"][4:].split(" and "))
    if step == "judge":
        return f" {given['statement'][4:-1] in given['source']}"
    for question, draft in DRAFTS.items():
        if question in prompt:
            return draft
    raise Rejected("no such question")


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COVE_CACHE", str(tmp_path / "cache"))
    Path("rated.yaml").write_text(RATED)
    Path("pack").mkdir()
    Path("pack/pack.yaml").write_text("extends: list")
    Path("pack/rate.j2").write_text("Rate {{ passage }}")
    with StandIn(respond) as server:
        monkeypatch.setenv("COVE_MODEL", f"tgi:{server.url}?mode=raw")
        yield server


def cove(arguments, rows=ROWS, status=0):
    Path("data.jsonl").write_text("\n".join(map(json.dumps, rows)))
    command, *options = arguments.split()
    result = CliRunner().invoke(main, [command, "data.jsonl", *options], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def scores(options, rows=ROWS, status=0):
    return json.loads(cove(f"eval --json {options}", rows, status).stdout)
