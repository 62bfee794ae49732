"""The graph language, and the paper's variants written in it."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import pytest
from langgraph.checkpoint.memory import InMemorySaver

import covegraph
from covegraph.errors import InputError, ModelError
from covegraph.models import Model, Reply
from covegraph.results import NOTHING_CONFIRMED
from covegraph.spec.locate import find_pack
from covegraph.spec.pack import Pack

BORN = {"Anna Berg": "Oslo", "Boris Conte": "Rome"}
ANNA, BORIS = "Anna Berg was born in Oslo.", "Boris Conte was born in Oslo."
MENDED = "Boris Conte was born in Rome."
QUERY = {"query": "Who was born in Oslo?"}
PAPER = ["joint", "two_step", "factored", "factor_revise"]
# Templates by their examples' replies, so that no test depends on their wording.
STEPS = {
    tuple(example["reply"].strip() for example in examples): name.removesuffix(".j2")
    for task in ("list", "qa", "longform")
    for name, examples in Pack(find_pack(task), []).examples.items()
}


@dataclass
class Registrar(Model):
    """Drafts that both people were born in Oslo, and knows better when it is asked."""

    task: str = "longform"
    faults: dict = field(default_factory=dict)  # by step: a function of the request
    asked: list = field(default_factory=list)
    name = "registrar"

    async def complete(self, request):
        step = STEPS[tuple(reply for _, reply in request.prompt.examples)]
        self.asked.append(step)
        reply = self.faults.get(step, lambda _: None)(request)
        reply = await reply if asyncio.iscoroutine(reply) else reply
        reply = self.reply(step, request.prompt.input) if reply is None else reply
        return Reply(reply, prompt_tokens=3, completion_tokens=2) if type(reply) is str else reply

    def reply(self, step, text):
        people, prose = [person for person in BORN if person in text], self.task == "longform"
        if step == "draft":
            return f"{ANNA} {BORIS}" if prose else ", ".join(BORN)
        if step == "answer":
            return BORN[people[0]]
        if step in ("answer_all", "joint_rule"):
            return "\n".join(f"{n}. {BORN[person]}" for n, person in enumerate(people, 1))
        if step == "crosscheck":
            return "INCONSISTENT." if "Rome" in text else "CONSISTENT."
        if step in ("revise", "rewrite"):
            if prose:
                return f"{people[0]} was born in {BORN[people[0]]}."
            return "Anna Berg" if "Rome" in text or step == "rewrite" else ", ".join(people)
        return "\n".join(
            (f"{person} was born in Oslo, " if prose else "")
            + (f"Was {person} born in Oslo?" if "yes_no" in step else f"Where was {person} born?")
            + (f" {BORN[person]}" if "joint" in step else "")
            for person in people
        )


def load(graph="factored", task="longform", settings=None, checkpointer=None, **faults):
    model = Registrar(task, faults)
    options = {"settings": settings, "checkpointer": checkpointer}
    return covegraph.load(graph, task=task, model=model, **options), model


def spanned(result):
    return [c["span"] and result["draft"][slice(*c["span"])] for c in result["claims"]]


@pytest.mark.parametrize("strategy", ["open", "yes_no", "rule"])
@pytest.mark.parametrize("task", ["list", "qa", "longform"])
@pytest.mark.parametrize("variant", PAPER)
def test_every_variant_catches_the_wrong_claim(variant, task, strategy):
    graph, model = load(variant, task, {"strategy": strategy})
    if (task, strategy) == ("longform", "rule"):
        with pytest.raises(InputError, match="'rule' strategy is for lists"):
            graph.invoke(QUERY)
        return
    result = graph.invoke(QUERY)
    prose = ANNA if variant == "factor_revise" else f"{ANNA} {MENDED}"
    assert result["answer"] == (prose if task == "longform" else "Anna Berg")
    assert spanned(result) == ([ANNA, BORIS] if task == "longform" else list(BORN))
    assert [claim["answer"] for claim in result["claims"]] == ["Oslo", "Rome"]
    assert [claim["verdict"] for claim in result["claims"]] == (
        ["consistent", "inconsistent"] if variant == "factor_revise" else [None, None]
    )
    assert (result["task"], result["status"], result["unchecked"]) == (task, "complete", [])
    calls = len(model.asked)
    assert [*result["usage"].values()] == [calls, 3 * calls, 2 * calls]


@pytest.mark.parametrize("task", ["list", "qa", "longform"])
def test_the_plainest_graph_runs_with_every_pack(tmp_path, task):
    (path := tmp_path / "plain.yaml").write_text("""
        nodes:
          draft:  {kind: generate, template: draft.j2}
          checks: {kind: generate, template: plan.j2, parse: checks}
          answers:
            kind: map
            over: checks
            sees: [question]
            nodes:
              answer: {kind: generate, template: answer.j2}
          final:  {kind: generate, template: revise.j2}
        output: {answer: final, claims: answers}
    """)
    result = load(path, task)[0].invoke(QUERY)
    assert result["answer"] == (ANNA if task == "longform" else "Anna Berg")
    assert [claim["answer"] for claim in result["claims"]] == ["Oslo", "Rome"]


def test_a_given_draft_is_checked_with_its_layout_and_code_kept():
    graph, model = load()
    draft = f"# People\n\n- {ANNA}\n- {BORIS}\n\n```\nborn = 1\n```"
    result = graph.invoke({"draft": draft})
    assert (result["draft"], result["answer"]) == (draft, draft.replace(BORIS, MENDED))
    assert "draft" not in model.asked


def test_a_reused_thread_starts_clean():
    graph, _ = load(checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    first = graph.invoke({"draft": BORIS}, thread)
    assert graph.invoke(QUERY, thread) == load()[0].invoke(QUERY)
    assert graph.invoke({"draft": BORIS}, thread) == first


def test_invoke_works_again_from_threads_and_inside_a_running_loop():
    async def inside():
        return [graph.invoke(QUERY), await graph.ainvoke(QUERY)]

    graph, _ = load()
    with ThreadPoolExecutor(4) as pool:
        results = [*pool.map(graph.invoke, [QUERY] * 8), *asyncio.run(inside())]
    assert results == [graph.invoke(QUERY)] * 10


@pytest.mark.parametrize("how", ["invoke", "ainvoke"])
def test_all_blind_questions_are_asked_at_once(how):
    async def meet(_):
        await asyncio.wait_for(everyone.wait(), 20)

    everyone = asyncio.Barrier(60)
    graph, _ = load(answer=meet)
    inputs = {"draft": " ".join([ANNA] * 60)}
    result = graph.invoke(inputs) if how == "invoke" else asyncio.run(graph.ainvoke(inputs))
    assert len(result["claims"]) == 60


def fail(_):
    raise ModelError("The server said 500.")


@pytest.mark.parametrize("variant", PAPER)
@pytest.mark.parametrize(
    "plan",
    [lambda _: "", lambda _: "It all looks right.", lambda _: Reply("Anna, Wh", "length"), fail],
    ids=["empty", "prose", "cut off", "failed"],
)
def test_without_a_plan_nothing_is_confirmed(variant, plan):
    result = load(variant, plan=plan, joint_open=plan)[0].invoke(QUERY)
    assert (result["answer"], result["status"]) == (NOTHING_CONFIRMED, "incomplete")
    assert [claim["verdict"] for claim in result["claims"]] == ["unverified"] * 2


@pytest.mark.parametrize("variant", ["two_step", "factored", "factor_revise", "vote"])
def test_a_failed_answer_costs_only_its_own_claim(variant):
    def boris_fails(request):
        return fail(request) if "Boris" in request.prompt.input else None

    result = load(variant, answer=boris_fails, answer_all=boris_fails)[0].invoke(QUERY)
    assert (result["answer"], result["status"]) == (ANNA, "incomplete")
    assert result["claims"][1]["verdict"] == "unverified"


def test_a_failed_revision_never_falls_back_to_the_draft():
    result = load(revise=fail)[0].invoke(QUERY)
    assert (result["answer"], result["status"]) == (NOTHING_CONFIRMED, "incomplete")


def test_an_unreadable_verdict_confirms_nothing():
    result = load("factor_revise", crosscheck=lambda _: "Maybe")[0].invoke(QUERY)
    assert result["answer"] == NOTHING_CONFIRMED
    assert [claim["verdict"] for claim in result["claims"]] == ["unverified"] * 2


@pytest.mark.parametrize("variant", [*PAPER, "until_stable", "vote"])
def test_text_with_no_facts_is_kept_and_listed_as_unchecked(variant):
    graph, _ = load(variant, plan=lambda _: "None", joint_open=lambda _: "None")
    result = graph.invoke({"draft": "Good luck!"})
    assert (result["answer"], result["unchecked"]) == ("Good luck!", [[0, 10]])


@pytest.mark.parametrize(
    ("inputs", "message"),
    [({"query": " "}, "query is empty"), ({"draft": ""}, "draft is empty"), ({"query": 7}, "int")],
)
def test_unusable_input_is_refused(inputs, message):
    with pytest.raises(InputError, match=message):
        load()[0].invoke(inputs)


def test_until_stable_stops_when_a_round_changes_nothing():
    graph, model = load("until_stable", settings={"repeats": 9})
    result = graph.invoke({"draft": f"{BORIS} {ANNA}"})
    assert result["answer"] == f"{MENDED} {ANNA}"
    assert model.asked.count("plan") == 4
    assert spanned(result) == [BORIS, ANNA, None]


def test_until_stable_is_bounded():
    def restless(_):
        return f"Anna Berg was born in {1900 + len(model.asked)}."

    graph, model = load("until_stable", revise=restless)
    assert spanned(graph.invoke({"draft": ANNA})) == [ANNA, None, None]
    assert model.asked.count("revise") == 3


@pytest.mark.parametrize(
    ("samples", "answer"),
    [(["Bergen", "Oslo", "In Oslo."], "Oslo"), (["Bergen", "Oslo", "Paris"], None)],
)
def test_a_vote_takes_the_majority_of_distinct_samples(samples, answer):
    seen = []

    def sample(request):
        seen.append((request.sample, request.temperature))
        return samples[request.sample]

    [claim] = load("vote", answer=sample)[0].invoke({"draft": ANNA})["claims"]
    assert sorted(seen) == [(0, 0.7), (1, 0.7), (2, 0.7)]
    assert (claim["answer"], claim["verdict"]) == (answer, None if answer else "unverified")


@pytest.fixture
def answer_of(tmp_path):
    """Runs nodes that call no model, and gives the value of `out`."""

    def run(nodes, draft="Some text.", head="output: {answer: out}", **options):
        (path := tmp_path / "g.yaml").write_text(f"{head}\nnodes:\n{nodes}")
        return load(path, **options)[0].invoke({"draft": draft})["answer"]

    return run


@pytest.mark.parametrize(("draft", "out"), [("a", "short"), ("abcd", "middle"), ("x" * 9, "long")])
def test_the_first_branch_that_applies_is_taken(answer_of, draft, out):
    nodes = """
      size: {kind: set, value: draft | length, next: [{to: a, when: size > 8}, {to: b, when: size > 3}]}
      c: {kind: set, value: "'short'", next: out}
      b: {kind: set, value: "'middle'", next: out}
      a: {kind: set, value: "'long'"}
      out: {kind: set, value: a | default(b) | default(c)}
    """  # noqa: E501
    assert answer_of(nodes, draft) == out


def test_a_loop_runs_to_its_bound_afresh_in_each_branch(answer_of):
    nodes = """
      counted:
        kind: map
        over: [2, 100]
        sees: [item]
        nodes:
          n: {kind: set, value: n | default(0) + 1, next: {to: n, when: n < item, at_most: 40}}
      out: {kind: join, over: counted, field: n}
    """
    assert answer_of(nodes) == "2, 41"


@pytest.mark.parametrize(
    ("by", "draft", "out"),
    [
        ("items", "Oslo, Rome, Bergen", "Oslo, Bergen"),
        ("items", "1. Rome\n2. Oslo", "1. Oslo"),
        ("sentences", "I saw Oslo. I saw Rome.\n\nI left.", "I saw Oslo.\n\nI left."),
        ("sentences", "I saw Rome.", NOTHING_CONFIRMED),
    ],
)
def test_what_is_filtered_out_is_not_joined_back(answer_of, by, draft, out):
    nodes = f"""
      parts: {{kind: split, by: {by}}}
      kept: {{kind: filter, over: parts, keep: "'Rome' not in passage"}}
      out: {{kind: join, over: kept, field: passage}}
    """
    assert answer_of(nodes, draft) == out


def test_passages_are_never_put_back_into_another_text(answer_of):
    nodes = """
      parts: {kind: split, text: draft | upper}
      out: {kind: join, over: parts, field: passage}
    """
    with pytest.raises(InputError, match="Set 'into' to the text that was split"):
        answer_of(nodes)


def test_extends_changes_adds_moves_and_removes(answer_of, tmp_path):
    (tmp_path / "base.yaml").write_text("""
        settings: {mark: "!"}
        nodes:
          a: {kind: set, value: "'a'", when: false, otherwise: "'skipped'"}
          gone: {kind: set, value: 1 / 0}
          other: {kind: split, by: items}
          out: {kind: set, value: "a ~ other ~ '${mark}'"}
        output: {answer: out}
    """)
    nodes = """
      a: {when: null, otherwise: null}
      gone: null
      b: {after: a, kind: set, value: a | upper}
      other: {kind: set, value: b ~ settings.mark}
    """
    assert answer_of(nodes, head="extends: base", settings={"mark": "?"}) == "aA??"


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"vote": 3}, "Did you mean 'votes'?"), ({"votes": "many"}, "Give a number.")],
)
def test_a_wrong_setting_is_refused(settings, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load("vote", settings=settings)
