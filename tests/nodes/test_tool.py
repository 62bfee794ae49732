"""The `tool` node kind: blind questions go to a registered tool, and its results are evidence."""

import asyncio
from pathlib import Path

import pytest
from click.testing import CliRunner
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda, ensure_config
from langchain_core.tools import StructuredTool, Tool, ToolException, tool

import covegraph
from covegraph.cli import main
from covegraph.errors import InputError, SpecError
from covegraph.extend import evidence_tool
from covegraph.spec import registry
from tests.hosts import invoke
from tests.scripted import BIRTHPLACE, Scripted

WRONG, RIGHT = "Marie Curie was born in Paris.", "Marie Curie was born in Warsaw."
GRAPH = """\
nodes:
  passages: {kind: split}
  checked:
    kind: map
    over: passages
    blind: false
    nodes:
      stated: {kind: claims, template: claims.j2}
      found: {kind: tool, over: stated, tool: search}
      judged: {kind: judge, over: found}
      decided: {kind: decide, over: judged}
      claims: {kind: edit, over: decided, template: mend.j2}
  final: {kind: splice, over: checked}
output: {answer: final.answer, claims: final.claims}
"""


@pytest.fixture(autouse=True)
def _own_registry_and_folder(monkeypatch, tmp_path):
    monkeypatch.setattr(registry, "_tools", {})
    monkeypatch.chdir(tmp_path)


def load(keys="tool: search", model=None):
    Path("graph.yaml").write_text(GRAPH.replace("tool: search", keys))
    return covegraph.load("graph.yaml", task="longform", model=model or Scripted())


def checked(draft, search, form="sync", **options):
    evidence_tool("search")(search)
    return invoke(form, load(**options), {"draft": draft})


async def later(question):
    """Search."""
    return RIGHT


@pytest.mark.parametrize("form", ["sync", "async"])
@pytest.mark.parametrize(
    "search",
    [
        lambda question: RIGHT,
        later,
        tool(later),
        Tool("search", lambda question: RIGHT, "Search."),
        StructuredTool.from_function(lambda query, limit=3: RIGHT, description="Search."),
        RunnableLambda(lambda question: RIGHT),
    ],
)
def test_a_tool_refutes_and_corrects_with_a_citation(search, form):
    result = checked(WRONG, search, form)

    assert result["answer"] == RIGHT
    assert result["claims"][0]["citations"] == [{"source": "tool:search", "text": RIGHT}]


@pytest.mark.parametrize(
    ("found", "source"),
    [
        ("Warsaw", "tool:search"),
        ({"name": "Marie Curie", "born_in": "Warsaw"}, "tool:search"),
        ({"query": BIRTHPLACE, "answer": "Warsaw"}, "tool:search"),
        ([{"type": "text", "text": RIGHT}], "tool:search"),
        ([Document("Plums are sweet."), Document(RIGHT, metadata={"source": "a.md"})], "a.md"),
        ([{"source": "people.db", "text": RIGHT}], "people.db"),
    ],
)
def test_a_result_of_any_form_is_evidence(found, source):
    result = checked(RIGHT, lambda question: found)

    assert result["verified"]
    assert result["claims"][0]["citations"][0]["source"] == source


def test_the_tool_gets_the_question_and_no_route_to_the_draft():
    seen = []

    checked(WRONG, lambda question: seen.append((question, ensure_config())))

    [(question, config)] = seen
    assert question == BIRTHPLACE
    assert (config["configurable"], config["metadata"]) == ({}, {})


def test_a_question_that_gives_the_answer_away_is_never_sent():
    seen = []
    model = Scripted(questions={"Paris": "Why was Marie Curie born in Paris?"})

    result = checked(WRONG, seen.append, model=model)

    assert seen == []
    assert result["claims"][0]["reason"] == "undecided"


@pytest.mark.parametrize("draft", [WRONG, "Saturn is larger than Jupiter."])
@pytest.mark.parametrize(
    "search",
    [
        lambda question: question,
        lambda question: f"No results for '{question.lower()}'",
        lambda question: {"query": question, "results": []},
        lambda question: "No results",
        lambda question: None,
    ],
)
def test_an_echo_or_an_empty_result_leaves_a_claim_unsupported(search, draft):
    model = Scripted(questions={"Saturn": "Which is larger than the other, Saturn or Jupiter?"})

    result = checked(draft, search, model=model)

    assert [claim["reason"] for claim in result["claims"]] == ["unsupported"]
    assert (result["flagged"], result["status"]) == (True, "complete")


def down(question):
    """Search."""
    raise ToolException("502 from https://me:secret@search.example/?key=secret")


@pytest.mark.parametrize(
    ("search", "cause"),
    [
        (down, "Tool 'search' failed. ToolException: 502 from"),
        (StructuredTool.from_function(down, handle_tool_error=RIGHT), "502 from"),
        (RunnableLambda(later) | RunnableLambda(int), "ValueError"),
    ],
)
def test_a_tool_that_fails_confirms_nothing(search, cause):
    result = checked(RIGHT, search)

    [claim] = result["claims"]
    assert (claim["reason"], result["status"]) == ("failed", "incomplete")
    assert [finding["kind"] for finding in claim["findings"]] == ["failure"]
    assert cause in claim["note"]
    assert "secret" not in str(result)


def test_a_tool_that_hangs_is_given_up():
    async def hang(question):
        await asyncio.Event().wait()

    result = checked(RIGHT, hang, keys="tool: search, timeout: 0.01")

    assert "Raise the node's 'timeout'" in result["claims"][0]["note"]


def test_a_claim_gets_the_closest_passages_that_fit():
    found = [f"Plums of sort {n} are sweet." for n in range(50)] + [RIGHT]

    [claim] = checked(RIGHT, lambda question: found, keys="tool: search, words: 12")["claims"]

    assert [f["text"] for f in claim["findings"] if f["kind"] == "passage"] == [RIGHT]


def test_where_chooses_the_claims_that_are_looked_up():
    seen = []
    keys = "tool: search, where: value == 'Paris'"

    checked(f"{WRONG} Marie Curie discovered radium in 1898.", seen.append, keys=keys)

    assert seen == [BIRTHPLACE]


@pytest.mark.parametrize(("name", "remedy"), [("serch", "mean 'search'"), ("os.getcwd", "plugin")])
def test_an_unknown_tool_is_a_mistake_with_its_line_and_remedy(name, remedy):
    evidence_tool("search")(later)

    with pytest.raises(SpecError, match=rf"graph.yaml:9: .*unknown tool '{name}'.*{remedy}"):
        load(f"tool: {name}")


def test_a_plugin_registers_a_tool_for_the_command_line():
    Path("graph.yaml").write_text(GRAPH)
    Path("mine.py").write_text(
        "from covegraph.extend import evidence_tool\nevidence_tool('search')(lambda q: None)"
    )

    assert "unknown tool" in CliRunner().invoke(main, ["lint", "graph.yaml"]).output
    assert CliRunner().invoke(main, ["--plugin", "mine.py", "lint", "graph.yaml"]).exit_code == 0


def test_a_name_is_registered_once_and_for_something_that_can_be_called():
    evidence_tool("search")(tool(later))
    evidence_tool("search")(tool(later))  # as when a notebook's cell is run again

    with pytest.raises(InputError, match="already registered"):
        evidence_tool("search")(tool(down))
    with pytest.raises(InputError, match="Give a function"):
        evidence_tool("other")("os.getcwd")
    with pytest.raises(InputError, match="takes a name first"):
        evidence_tool(later)
