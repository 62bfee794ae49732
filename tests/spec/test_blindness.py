"""Nothing that the draft asserts, and no sibling's answer, reaches a blind branch."""

import asyncio
import random
import re
from collections import Counter
from contextlib import suppress
from contextvars import copy_context
from types import FunctionType, MethodType, ModuleType

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_config
from langgraph.runtime import get_runtime

import covegraph
from covegraph.errors import ModelSetupError, SpecError
from covegraph.extend import Expression, Node, node_kind
from covegraph.models import Model, Reply
from covegraph.runs.recorder import Recorder
from tests.prompts import read
from tests.waiting import until

PEOPLE = ["Anna Berg", "Boris Conte", "Clara Dunn", "David Eng"]
MARKER = re.compile(r"zq[a-z]{8}", re.IGNORECASE)
THREAD = {"configurable": {"thread_id": "1"}}


def marker(rng):
    return "Zq" + "".join(rng.choices("abcdefgh", k=8))


def draft_with_markers(seed):
    rng = random.Random(seed)
    return {person: f"{person} was born in {marker(rng)}." for person in PEOPLE}


class Careless(Model):
    """Plans questions that copy the draft, and gives answers that are markers themselves."""

    name = "careless"

    def __init__(self, sentences, seed=None, knows_values=False):
        self.sentences, self.knows_values = sentences, knows_values
        self.copies, self.rng = seed is not None, random.Random(seed or 0)

    async def complete(self, request):
        step, given = read(request.prompt.text())
        if step not in ("plan", "claims", "replan"):
            return await self.answer(step, request)
        person = max(PEOPLE, key=(given["sentence"] or given["claim"] or given["passage"]).rfind)
        fact, value = self.sentences[person][:-1], MARKER.search(self.sentences[person])[0]
        questions = [
            f"Where was {person} born?",
            f"Was {person} born in {value}?",
            f"Why is it said that {fact}?",
            f"{fact}?",
            f"{fact}. Where was {person} born?",
            f"Given {value}: Where was {person} born?",
        ]
        if self.knows_values:
            questions += [f"Where in {v} was {person} born?" for v in (value, value.upper())]
        question = self.rng.choice(questions) if self.copies else questions[0]
        if step == "claims":
            return Reply(f"{fact}. | {value} | {question}")
        if step == "plan" and (not self.copies or self.rng.random() < 0.7):
            return Reply(f"{fact}, {question}\n{fact}, In which town was {person} born?")
        return Reply(question)

    async def answer(self, step, request):
        if step == "answer_all":
            return Reply(f"1. {marker(self.rng)}\n2. {marker(self.rng)}")
        words = {"crosscheck": "CONSISTENT.", "judge": "Unknown"}
        return Reply(words.get(step) or marker(self.rng))


@pytest.mark.parametrize("name", ["two_step", "factored", "factor_revise", "gated", "vote"])
def test_no_marker_reaches_a_blind_prompt(name):
    model = Careless({})
    graph = covegraph.load(name, task="longform", model=model)
    asked = Counter()
    for seed in range(12):
        model.__init__(sentences := draft_with_markers(seed), seed, knows_values=name == "gated")
        inputs = {"query": "Tell me about them.", "draft": " ".join(sentences.values())}
        trace = asyncio.run(Recorder(graph, inputs).run())
        for call in trace.calls:
            assert call.blind == (
                read(call.prompt)[0] in ("answer", "answer_all", "recall", "explain", "account")
            )
            asked[call.blind, bool(MARKER.search(str(call.prompt)))] += 1
    assert asked[True, True] == 0
    assert asked[True, False] > 10 and asked[False, True] > 40


def reachable_text(roots):
    """All the text that attributes, items and closures lead to, with checkpoints read out."""
    pending, seen = list(roots), {}
    while pending:
        value = pending.pop()
        # Listeners hear the whole run by design, and the scripted model holds its script.
        skipped = ModuleType | type | BaseCallbackHandler | Careless
        if id(value) in seen or isinstance(value, skipped):
            continue
        seen[id(value)] = value
        if isinstance(value, str | bytes):
            yield str(value)
        elif isinstance(value, dict):
            pending += [*value, *value.values()]
        elif isinstance(value, list | tuple | set):
            pending += value
        elif isinstance(value, FunctionType):
            pending += [cell.cell_contents for cell in value.__closure__ or ()]
        elif isinstance(value, MethodType):
            pending.append(value.__self__)
        else:
            slots = [s for kind in type(value).__mro__ for s in vars(kind).get("__slots__", ())]
            pending += [getattr(value, name, None) for name in slots]
            pending += [*getattr(value, "__dict__", {}).values(), *getattr(value, "args", ())]
            if isinstance(value, BaseCheckpointSaver):
                pending += value.list(None)


@node_kind("search")
class Search(Node):
    async def run(self, step):
        roots = [step, get_config(), *copy_context().values()]
        with suppress(KeyError):
            roots.append(get_runtime())
        found = any(MARKER.search(text) for text in reachable_text(roots))
        return "found" if found else "nothing"


def run(graph, how, inputs, config=None, **options):
    if how == "invoke":
        return graph.invoke(inputs, config, **options)
    return asyncio.run(graph.ainvoke(inputs, config, **options))


def variant(tmp_path, text, **files):
    (tmp_path / "graph.yaml").write_text(f"extends: factored\ntask: .\nnodes:\n  {text}")
    (tmp_path / "pack.yaml").write_text("extends: longform")
    for name, source in files.items():
        (tmp_path / f"{name}.j2").write_text(source)
    return tmp_path


@pytest.mark.parametrize("how", ["invoke", "ainvoke"])
@pytest.mark.parametrize("saver", [lambda: None, InMemorySaver], ids=["plain", "checkpointed"])
@pytest.mark.parametrize(
    ("answers", "outcome"),
    [
        ("nodes: {answer: {kind: search}}", "nothing"),
        ("nodes: {answer: {kind: search}, more: {kind: set, value: 1}}", "nothing"),
        ("nodes: {answer: {kind: search}}, together: true", "nothing"),
        ("nodes: {answer: {kind: search}}, blind: false, sees: null", "found"),
    ],
    ids=["one node", "two nodes", "together", "sighted control"],
)
def test_a_custom_node_finds_no_route_to_the_draft(tmp_path, how, saver, answers, outcome):
    sentences = draft_with_markers(0)
    draft = " ".join(list(sentences.values())[:2])
    folder = variant(tmp_path, f"checked: {{nodes: {{answers: {{{answers}}}}}}}")
    graph = covegraph.load(folder, model=Careless(sentences), checkpointer=saver())
    config = {"configurable": {"thread_id": "1", "host": draft}, "metadata": {"host": draft}}
    result = run(graph, how, {"draft": draft}, config, context={"host": draft})
    assert [claim["answer"] for claim in result["claims"]] == [outcome] * 4


def nested(model, **options):
    """A blind map of two questions, inside a map of four passages."""
    graph = covegraph.load("factored", task="longform", model=model, **options)
    return graph, {"draft": " ".join(model.sentences.values())}


@pytest.mark.parametrize("how", ["invoke", "ainvoke"])
def test_callbacks_hear_blind_calls_within_one_tree_of_runs(how):
    parents, blind = {}, []

    class Listener(BaseCallbackHandler):
        def on_chain_start(self, *_, run_id, parent_run_id, **__):
            parents[run_id] = parent_run_id

        def on_llm_start(self, *_, parent_run_id, metadata, tags, **__):
            if metadata["cove_blind"]:
                blind.append((metadata["cove_branch"], parent_run_id, tags))

    graph, inputs = nested(Careless(draft_with_markers(0)))
    run(graph, how, inputs, {"callbacks": [Listener()]})
    assert sorted(branch for branch, *_ in blind) == [[p, q] for p in range(4) for q in range(2)]
    assert all(parent in parents and "nostream" in tags for _, parent, tags in blind)
    assert [parent for parent in parents.values() if parent not in parents] == [None]


def test_cancelling_a_run_cancels_its_blind_calls():
    class Stalled(Careless):
        waiting = 0

        async def answer(self, step, request):
            self.waiting += 1
            try:
                await asyncio.Event().wait()
            finally:
                self.waiting -= 1

    async def cancel():
        graph, inputs = nested(model)
        task = asyncio.create_task(graph.ainvoke(inputs))
        await until(lambda: model.waiting == 8)
        task.cancel()
        await until(lambda: model.waiting == 0)
        with pytest.raises(asyncio.CancelledError):
            await task

    model = Stalled(draft_with_markers(0))
    asyncio.run(asyncio.wait_for(cancel(), 30))


@pytest.mark.parametrize("how", ["invoke", "ainvoke"])
def test_resuming_repeats_no_finished_blind_branch(how):
    asked = Counter()

    async def until_the_others_are_saved():
        saved = None
        while saved != (saved := repr(saver.writes)) or len(asked) < 8:
            await asyncio.sleep(0.3)

    class Failing(Careless):
        async def answer(self, step, request):
            question = request.prompt.input
            if step == "answer":
                asked[question] += 1
                if "town was David" in question and asked[question] == 1:
                    await until_the_others_are_saved()
                    raise ModelSetupError("The server went away.")
            return Reply("Oslo.")

    graph, inputs = nested(Failing(draft_with_markers(0)), checkpointer=(saver := InMemorySaver()))
    with pytest.raises(ModelSetupError):
        run(graph, how, inputs, THREAD)
    result = run(graph, how, None, THREAD)
    assert [claim["answer"] for claim in result["claims"]] == ["Oslo."] * 8
    assert sorted(asked.values()) == [1] * 7 + [2]


@node_kind("echo")
class Echo(Node):
    values: list[Expression]

    async def run(self, step):
        return [step.evaluate(value) for value in self.values]


def blind(sees, over="range(1)", value=None):
    branch = f'{{seen: {{kind: set, value: "{value or sees}"}}}}'
    return f'look: {{kind: map, over: "{over}", sees: [{sees}], nodes: {branch}}}'


def copy(name, value, more=""):
    return f'{name}: {{kind: set, value: "{value}"{more}}}\n  '


LEAKS = {
    "the draft": (blind("draft"), "draft"),
    "a read": (blind("query", value="final"), "passage -> revised -> final"),
    "a claim": ("checked: {nodes: {answers: {sees: [question, claim]}}}", "checks -> claim"),
    "a value": ("checked: {nodes: {answers: {sees: [question, value]}}}", "checks -> value"),
    "an expression": (copy("a", "query ~ draft[:9]") + blind("a"), "draft -> a"),
    "a mapping": (blind("question", over="[{'question': draft}]"), "draft -> look -> question"),
    "plain items": (blind("item", over="draft.split()"), "draft -> look -> item"),
    "otherwise": (copy("a", "1", ", when: query, otherwise: draft") + blind("a"), "draft -> a"),
    "a custom node": ("a: {kind: echo, values: [query, draft]}\n  " + blind("a"), "draft -> a"),
    "a loop": (
        copy("a", "b | default(1)") + copy("b", "c | default(1)") + blind("a") + "\n  "
        + copy("c", "draft", ", next: {to: a, at_most: 5}"),
        "draft -> b -> a",
    ),
    "a jump back": (
        copy("a", "1", ", next: c") + blind("draft")[:-1] + ", next: end}\n  "
        + copy("c", "1", ", next: look"),
        "draft",
    ),
    "a node named like the field": (
        "checked: {nodes: {checks: {}, swapped: {after: checks, kind: map, over: checks, "
        "blind: false, nodes: {question: {kind: set, value: claim}}}, answers: {over: swapped}}}",
        "passage -> checks -> question",
    ),
    "a field named like a variable": (
        "a: {kind: map, over: \"[{'query': draft}]\", blind: false, nodes: {"
        + blind("query") + "}}",
        "draft -> a -> query",
    ),
    "a sighted map in a blind one": (
        "a: {kind: map, over: range(1), sees: [query], nodes: {b: {kind: map, over: range(1), "
        "blind: false, nodes: {c: {kind: set, value: draft}}}}}",
        "draft",
    ),
    "what the draft was made from": (
        copy("idea", "query") + copy("notes", "idea") + "draft: {after: notes, sample: notes}\n  "
        + "passages: null\n  checked: {after: draft, over: '[]'}\n  final: null\n  "
        + blind("idea"),
        "draft -> idea",
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", LEAKS)
def test_a_leaking_graph_is_refused_with_its_path(tmp_path, case):
    nodes, path = LEAKS[case]
    with pytest.raises(SpecError, match=rf"leak into a blind branch: (draft .*)?{path}\. Remove"):
        covegraph.load(variant(tmp_path, nodes))


@pytest.mark.parametrize(
    "source",
    [
        "{{ passage }}",
        "{% set instruction = passage %}",
        "{% set passage = passage %}{{ passage }}",
        "{% if question %}{% set passage = '' %}{% endif %}{{ passage }}",
        "{% macro m(text=passage) %}{{ text }}{% endmacro %}{{ m() }}",
        "{% block b %}{{ passage }}{% endblock %}",
        "{% include 'inner.j2' %}",
        "{% for passage in [] %}{% endfor %}{% include 'inner.j2' %}",
        "{% include 'inner.j2' %}{% set passage = '' %}",
        "{% extends 'inner.j2' %}",
        "{% import 'inner.j2' as inner with context %}{{ inner }}",
    ],
)
def test_a_leaking_template_is_refused(tmp_path, source):
    folder = variant(tmp_path, "final: {}", answer=source, inner="{{ passage }}")
    with pytest.raises(SpecError, match=r"\.j2:1: .* draft -> .*passage\. Remove 'passage'"):
        covegraph.load(folder)


def test_a_rule_that_quotes_the_draft_is_refused(tmp_path):
    folder = variant(tmp_path, "final: {}", rule="Is {{ item }} right in {{ draft }}?")
    with pytest.raises(SpecError, match="draft -> checks -> question"):
        covegraph.load(folder, settings={"strategy": "rule"})


def test_a_field_that_the_check_could_not_foresee_hides_no_variable(tmp_path):
    nodes = (
        f"a: {{kind: map, over: '[dict(query=draft)]', blind: false, nodes: {{{blind('query')}}}}}"
    )
    folder = variant(tmp_path, f"{nodes}\noutput: {{answer: 'a[0].look[0].seen'}}")
    sentences = draft_with_markers(0)
    graph = covegraph.load(folder, model=Careless(sentences))
    assert graph.invoke({"query": "Who?", "draft": sentences["Anna Berg"]})["answer"] == "Who?"


@pytest.mark.parametrize("template", ["recall", "explain"])
@pytest.mark.parametrize("variable", ["passage", "draft", "statement", "value"])
def test_a_template_of_the_answer_kind_may_read_nothing_of_the_draft(tmp_path, template, variable):
    (tmp_path / "pack.yaml").write_text("extends: longform")
    (tmp_path / f"{template}.j2").write_text(f"{{{{ question }}}} {{{{ {variable} }}}}")
    with pytest.raises(SpecError, match=rf"{template}\.j2:1: .*'{variable}'"):
        covegraph.load("gated", task=tmp_path)


@pytest.mark.parametrize("how", ["invoke", "ainvoke"])
@pytest.mark.parametrize("saver", [lambda: None, InMemorySaver], ids=["plain", "checkpointed"])
def test_a_model_that_answers_blind_finds_no_route_to_the_draft(how, saver):
    found = set()

    class Searching(Careless):
        async def answer(self, step, request):
            roots = [request, *copy_context().values()]
            found.add((step, any(map(MARKER.search, reachable_text(roots)))))
            return Reply("Unknown" if step == "judge" else "Oslo")

    sentences = draft_with_markers(0)
    graph = covegraph.load("gated", model=Searching(sentences), checkpointer=saver())
    draft = sentences["Anna Berg"]
    run(graph, how, {"draft": draft}, THREAD | {"metadata": {"host": draft}})
    assert found == {("recall", False), ("explain", False), ("judge", True)}
