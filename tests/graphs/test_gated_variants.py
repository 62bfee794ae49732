"""With only YAML and Jinja, a user can replace any step, and no change loses a claim in silence."""

import json
import re
from itertools import pairwise

import pytest
import yaml

import covegraph
from covegraph.errors import SpecError
from covegraph.spec.locate import find_graph
from tests import scripted
from tests.gated import each, model, run
from tests.scripted import BIRTHPLACE, PROSE, PROSE_CORRECTED, PROSE_QUERY, Scripted

BORN, MENDED = "Marie Curie was born in Paris.", "Marie Curie was born in Warsaw."
GATED = yaml.safe_load(find_graph("gated").read_text("utf-8"))
BRANCH = GATED["nodes"]["checked"]["nodes"]


@pytest.fixture
def variant(tmp_path):
    """Changes nodes in gated's branch. Each template is given by its name, as its body."""

    def write(nodes, **templates):
        (tmp_path / "graph.yaml").write_text(
            f"extends: gated\ntask: .\nnodes:\n  checked:\n    nodes:\n{nodes}"
        )
        (tmp_path / "pack.yaml").write_text("extends: longform")
        for name, body in templates.items():
            (tmp_path / f"{name}.j2").write_text(f'{{% set instruction = "Our {name}." %}}{body}')
        return tmp_path

    return write


@pytest.mark.parametrize(
    ("parsing", "reply"),
    [
        (
            "parse: json, fields: [statement, question]",
            f"```json\n{json.dumps([{'statement': BORN, 'question': BIRTHPLACE}])}\n```",
        ),
        (
            "parse: regex, pattern: '(?P<statement>.+) => (?P<question>.+)'",
            f"Here:\n{BORN} => {BIRTHPLACE}",
        ),
    ],
    ids=["json", "regex"],
)
def test_the_extractor_can_be_replaced(variant, parsing, reply):
    nodes = f"""
      stated: {{kind: generate, template: extract.j2, {parsing}}}
      mine: {{after: stated, kind: claims, over: stated}}
      found: {{over: mine}}
    """
    folder = variant(nodes, extract="{{ passage }}")
    using = model(packs=[folder], extract=reply)

    result = run(f"{BORN} She discovered radium in 1898.", using, graph=folder)

    assert result["answer"] == MENDED
    assert each(result, "statement") == [BORN, "She discovered radium in 1898."]
    assert not using.asked("claims")


def test_an_extractor_whose_reply_is_unreadable_loses_no_claim(variant):
    nodes = """
      stated: {kind: generate, template: extract.j2, parse: json, fields: [statement]}
      mine: {after: stated, kind: claims, over: stated}
      found: {over: mine}
    """
    folder = variant(nodes, extract="{{ passage }}")

    result = run(BORN, model(packs=[folder], extract="Sure!"), graph=folder)

    assert (each(result, "verdict"), result["status"]) == (["unverified"], "incomplete")


OWN_ANSWERER = """
      released: {after: found, kind: screen, over: found}
      answered:
        kind: map
        over: released
        sees: [question]
        nodes:
          answer: {kind: generate, template: oracle.j2}
"""


def test_the_answerer_can_be_replaced(variant):
    folder = variant(OWN_ANSWERER, oracle="{{ question }}")
    using = model(packs=[folder], oracle=scripted.ANSWERS)

    assert run(PROSE, using, graph=folder)["answer"] == PROSE_CORRECTED
    assert BIRTHPLACE in using.asked("oracle", "question") and not using.asked("recall")


def test_an_answerer_of_ones_own_gets_only_screened_questions(variant):
    folder = variant(OWN_ANSWERER, oracle="{{ question }}")
    using = model(packs=[folder], oracle="Yes", questions={"Paris": "Was Curie born in Paris?"})

    assert each(run(BORN, using, graph=folder), "verdict") == ["unverified"]
    assert not using.asked("oracle")
    with pytest.raises(SpecError, match="leak into a blind branch"):
        covegraph.load(variant(OWN_ANSWERER.replace("over: released", "over: found")))


def test_the_judges_template_can_be_replaced(variant):
    nodes = "      judged: {judge_template: lenient.j2}"
    folder = variant(nodes, lenient="Given {{ source }}, is it so that {{ statement }}")
    using = model(packs=[folder], lenient="Yes")

    assert run(PROSE, using, graph=folder)["verified"]
    assert BORN in using.asked("lenient", "statement") and not using.asked("judge")


def test_the_decision_can_be_replaced(variant):
    nodes = "      decided: {confidence: '0.25', confirm: not disputed, refute: 'false'}"

    using = model(answers={"Where did Marie Curie teach?": "At a school"})

    result = run(f"{BORN} She taught in Lyon.", using, graph=variant(nodes))

    assert each(result, "verdict") == ["unverified", "consistent"]
    assert each(result, "confidence") == [0.25, 0.25]


def test_no_decision_confirms_what_was_never_judged(variant):
    result = run("She taught in Lyon.", graph=variant("      decided: {confirm: 'true'}"))

    assert each(result, "verdict") == ["unverified"]


@pytest.mark.parametrize(
    ("edit", "is_used"), [("Curie was born in Warsaw.", True), ("Curie was born in Lyon.", False)]
)
def test_the_editor_can_be_replaced_and_still_needs_the_judge(variant, edit, is_used):
    folder = variant("      claims: {template: terse.j2}", terse="{{ sentence }} / {{ source }}")

    result = run(BORN, model(packs=[folder], terse=edit), graph=folder)

    assert (result["answer"] == edit) is is_used


def written(tmp_path, graph):
    (path := tmp_path / "changed.yaml").write_text(yaml.safe_dump(graph, sort_keys=False))
    return path


@pytest.mark.parametrize("query", scripted.DRAFTS)
def test_renaming_every_node_changes_nothing(tmp_path, query):
    def renamed(nodes):
        return {
            f"my_{name}": node
            | ({"over": f"my_{node['over']}"} if "over" in node else {})
            | ({"nodes": renamed(node["nodes"])} if "nodes" in node else {})
            | ({"field": "my_claims"} if node["kind"] in ("review", "splice") else {})
            for name, node in nodes.items()
        }

    output = {key: f"my_{value}" for key, value in GATED["output"].items()}
    path = written(tmp_path, GATED | {"nodes": renamed(GATED["nodes"]), "output": output})

    ours, theirs = (covegraph.load(graph, model=model()) for graph in (path, "gated"))

    assert ours.invoke({"query": query}) == theirs.invoke({"query": query})


def rewired(nodes):
    """Each node reads the one before it."""
    (first, head), *rest = nodes
    return {first: head} | {
        name: node | {"over": before}
        for (before, _), (name, node) in pairwise([(first, head), *rest])
    }


def changed_branches():
    nodes = list(BRANCH.items())
    for n, (name, node) in enumerate(nodes):
        rest = nodes[:n] + nodes[n + 1 :]
        yield pytest.param(dict(rest), id=f"{name} removed")
        yield pytest.param(rewired(rest), id=f"{name} bypassed")
        if n:
            before, other = nodes[n - 1]
            swapped = [*nodes[: n - 1], (before, node), (name, other), *nodes[n + 1 :]]
            yield pytest.param(rewired(swapped), id=f"{name} swapped with {before}")


@pytest.mark.parametrize("branch", list(changed_branches()))
def test_removing_or_swapping_a_node_is_a_lint_error_or_loses_no_claim(tmp_path, branch):
    checked = GATED["nodes"]["checked"] | {"nodes": branch}
    path = written(tmp_path, GATED | {"nodes": GATED["nodes"] | {"checked": checked}})
    try:
        graph = covegraph.load(path, task="longform", model=model())
    except SpecError as error:
        assert re.search(r"changed\.yaml:\d+: ", str(error))
        return

    result = graph.invoke({"query": PROSE_QUERY})

    assert (len(result["claims"]), result["unchecked"]) == (2, [])
    assert "Paris" not in result["answer"]


class Sampling(Scripted):
    def __init__(self, samples):
        super().__init__()
        self.samples, self.drawn = samples, []

    async def complete(self, request):
        if request.temperature:
            self.drawn.append(request.prompt.text())
            self.drafts[PROSE_QUERY] = self.samples[request.sample]
        return await super().complete(request)


@pytest.mark.parametrize(
    ("samples", "verdicts"),
    [
        ([PROSE] * 3, ["consistent", "consistent"]),
        ([PROSE_CORRECTED] * 3, ["inconsistent", "consistent"]),
        ([PROSE, PROSE, MENDED], ["unverified", "consistent"]),
        (["Little is known."] * 3, ["unverified", "unverified"]),
    ],
)
def test_selfcheck_keeps_what_its_blind_samples_support(samples, verdicts):
    result = run(PROSE, using := Sampling(samples), graph="selfcheck", settings={"samples": 3})

    assert each(result, "verdict") == verdicts
    assert ("Paris" in result["answer"]) == (verdicts[0] == "consistent")
    assert len(using.drawn) == 3 and not any("Paris" in prompt for prompt in using.drawn)
