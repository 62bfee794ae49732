"""`--judge` and `judge=`: every judgement goes to that model, and nothing else does."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from langchain_core.messages import AIMessage

import covegraph
from covegraph.agents import verify_node
from covegraph.cli import main
from covegraph.errors import InputError
from covegraph.models import Model, Reply
from tests import scripted
from tests.gated import each, run
from tests.scripted import PROSE, PROSE_CORRECTED, PROSE_QUERY, Scripted
from tests.standin import StandIn


def steps(model):
    return {step for step, _ in model.steps}


@pytest.mark.parametrize(
    ("graph", "notes"),
    [
        ("gated", None),
        ("grounded", PROSE_CORRECTED),
        ("factor_revise", None),
        ("factscore", PROSE_CORRECTED),
    ],
)
def test_the_judge_gives_the_verdicts(graph, notes):
    model, judge = Scripted(judge="True"), Scripted()

    result = run(PROSE, model, graph=graph, notes=notes, judge=judge)

    assert each(result, "verdict")[0] == "inconsistent"
    assert steps(judge) == {"judge"} and not steps(model) & {"judge", "crosscheck"}


def test_without_a_judge_factor_revise_is_the_papers():
    run(PROSE, model := Scripted(), graph="factor_revise")

    assert steps(model) & {"judge", "crosscheck"} == {"crosscheck"}


def test_a_classifier_gets_the_bare_statement_and_source():
    pairs = []

    class Classifier(Model):
        name = "nli:made-up"

        async def complete(self, request):
            pairs.append((request.prompt.input, request.prompt.instruction))
            return Reply("True")

    result = run("She was born in Warsaw.", notes="Curie is from Warsaw.", judge=Classifier())

    assert pairs == [("Marie Curie was born in Warsaw.", "Curie is from Warsaw.")]
    assert result["verified"]


def test_a_judge_is_never_ignored_in_silence():
    with pytest.raises(InputError, match="would ignore the judge"):
        covegraph.load("factored", model=Scripted(), judge=Scripted())


def test_an_agents_answer_is_judged_by_it():
    node = verify_node(model := Scripted(), judge=Scripted(judge="True"))

    [reply] = node.invoke({"messages": [("user", PROSE_QUERY), AIMessage(PROSE)]})["messages"]

    assert (reply.content, reply.response_metadata["cove"]["verified"]) == (PROSE, True)
    assert "judge" not in steps(model)


@pytest.mark.parametrize("judges_key", [None, "for-the-judge"])
@pytest.mark.parametrize(
    "command",
    [
        ["ask", PROSE_QUERY],
        ["check", "text.md"],
        ["run", "rows.jsonl", "--out", "out.jsonl"],
        ["eval", "rows.jsonl", "--graph", "gated", "--no-cache"],
    ],
    ids=lambda command: command[0],
)
def test_every_command_takes_it_and_each_key_goes_only_to_its_own_server(
    command, judges_key, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COVE_API_KEY", "for-the-model")
    if judges_key:
        monkeypatch.setenv("COVE_JUDGE_API_KEY", judges_key)
    Path("text.md").write_text(PROSE_CORRECTED)
    Path("rows.jsonl").write_text(json.dumps({"question": scripted.LIST_QUERY, "answers": ["Al"]}))
    model, judge = Scripted(), Scripted()

    with StandIn(model.respond) as ours, StandIn(judge.respond) as theirs:
        options = ["--model", f"tgi:{ours.url}", "--judge", f"tgi:{theirs.url}"]
        done = CliRunner().invoke(main, [*command, *options], catch_exceptions=False)

    assert done.exit_code == 0, done.output
    assert steps(judge) == {"judge"} and "judge" not in steps(model)
    assert {call.headers.get("authorization") for call in ours.log} == {"Bearer for-the-model"}
    assert {call.headers.get("authorization") for call in theirs.log} == {
        judges_key and f"Bearer {judges_key}"
    }
