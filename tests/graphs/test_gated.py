"""The default graph from end to end: its result, its models and its faults."""

import re
import shutil

import pytest

import covegraph
from covegraph.errors import ModelError
from covegraph.models import Reply
from covegraph.results import NOTHING_CONFIRMED
from covegraph.spec.locate import builtin_packs
from tests import scripted
from tests.gated import KEEP, each, model, run, unchecked
from tests.prompts import step_of
from tests.scripted import BIRTHPLACE, PROSE, PROSE_CORRECTED, PROSE_QUERY, Scripted
from tests.standin import StandIn

KINDS = [
    (scripted.PROSE_QUERY, scripted.PROSE_CORRECTED),
    (scripted.LIST_QUERY, scripted.LIST_CORRECTED),
    (scripted.SHORT_QUERY, scripted.SHORT_CORRECTED),
]


@pytest.mark.parametrize(("query", "answer"), KINDS)
@pytest.mark.parametrize("sure", [0.95, None], ids=["logprobs", "none"])
def test_the_default_mends_a_draft_of_each_kind(query, answer, sure):
    result = covegraph.load(model=Scripted(sure=sure)).invoke({"query": query})

    assert (result["answer"], result["status"], result["unchecked"]) == (answer, "complete", [])
    for claim in result["claims"]:
        assert (claim["confidence"] > 0.5) == (claim["verdict"] == "consistent")


@pytest.mark.parametrize("mode", ["raw", "chat"])
def test_it_does_so_from_raw_text_and_from_chat_turns(mode):
    with StandIn(Scripted().respond) as server:
        graph = covegraph.load(model=f"tgi:{server.url}?mode={mode}")

        assert [(q, graph.invoke({"query": q})["answer"]) for q, _ in KINDS] == KINDS


def test_a_reworded_pack_runs_the_same(tmp_path):
    common = builtin_packs()["common"]
    shutil.copy(common / "examples.yaml", tmp_path)
    (tmp_path / "pack.yaml").write_text("extends: longform")
    for name in "claims.j2", "recall.j2", "judge.j2", "mend.j2":
        source = (common / name).read_text("utf-8")
        (tmp_path / name).write_text(re.sub(r"(\w+): \{\{", r"Our \1 = {{", source) + "Go on.")
    using = Scripted(packs=[tmp_path])

    assert run(PROSE, using, task=tmp_path)["answer"] == PROSE_CORRECTED
    assert all("Go on." in prompt for prompt in using.prompts)


def test_a_claim_stands_alone_and_tells_its_history():
    born, radium = run(PROSE)["claims"]

    assert radium["text"] == "She discovered radium in 1898."
    assert radium["statement"] == "Marie Curie discovered radium in 1898."
    answer, judgement, *_, edit = born["findings"]
    assert (answer["kind"], answer["question"], answer["text"]) == ("answer", BIRTHPLACE, "Warsaw")
    assert (judgement["kind"], judgement["text"], judgement["read"]) == ("judgement", "False", [0])
    assert (edit["kind"], edit["text"]) == ("edit", "Marie Curie was born in Warsaw.")
    assert (born["value"], born["answer"], born["correction"]) == ("Paris", "Warsaw", "Warsaw")


@pytest.mark.parametrize(
    ("draft", "notes", "reasons", "flagged", "verified"),
    [
        (PROSE_CORRECTED, None, [None, None], False, True),
        (PROSE, None, [None, None], True, False),
        ("She taught in Lyon.", None, ["undecided"], False, False),
        ("She taught in Lyon.", PROSE_CORRECTED, ["unsupported"], True, False),
        ("She settled in France. What a life!", None, [None], False, False),
        ("What a life!", None, [], False, False),
    ],
)
def test_the_result_sums_up_its_claims(draft, notes, reasons, flagged, verified):
    result = run(draft, notes=notes)

    assert each(result, "reason") == reasons
    assert (result["flagged"], result["verified"]) == (flagged, verified)
    assert (result["score"] is None) == (not reasons)


def test_the_score_falls_with_the_worst_claim():
    drafts = PROSE_CORRECTED, f"{PROSE_CORRECTED} She taught in Lyon.", PROSE

    right, doubtful, wrong = (run(draft)["score"] for draft in drafts)

    assert 1 >= right > doubtful > wrong >= 0


def test_text_under_review_loses_only_what_is_refuted():
    result = run("She was born in Paris. She taught in Lyon.", settings=KEEP)

    assert result["answer"] == "She was born in Warsaw. She taught in Lyon."
    assert each(result, "verdict") == ["inconsistent", "unverified"]


def test_text_with_no_facts_comes_through_and_is_listed_as_unchecked():
    result = run(draft := "Good morning, and have a lovely day!", query="Hello")

    assert (result["answer"], result["claims"], unchecked(result)) == (draft, [], [draft])


@pytest.mark.parametrize("step", ["claims", "recall", "judge"])
def test_a_lost_call_confirms_nothing(step):
    class Failing(Scripted):
        def respond(self, prompt):
            if step_of(prompt) == step:
                raise ModelError("down")
            return super().respond(prompt)

    result = run(PROSE, Failing())

    assert (result["answer"], result["status"]) == (NOTHING_CONFIRMED, "incomplete")
    assert (each(result, "verdict"), each(result, "reason")) == (["unverified"] * 2, ["failed"] * 2)
    assert not result["flagged"] and not result["verified"]


@pytest.mark.parametrize("step", ["claims", "recall"])
def test_a_reply_that_was_cut_off_confirms_nothing_and_the_run_says_so(step):
    class Cut(Scripted):
        async def complete(self, request):
            reply = await super().complete(request)
            return Reply(reply.text, "length") if step_of(request.prompt.text()) == step else reply

    result = run(PROSE, Cut())

    assert (result["answer"], each(result, "verdict")) == (NOTHING_CONFIRMED, ["unverified"] * 2)
    assert result["status"] == "incomplete"


def test_a_lost_second_answer_costs_only_the_claim_in_doubt():
    class Failing(Scripted):
        def _explain(self, _):
            raise ModelError("down")

    result = run("She taught in Lyon. She settled in France.", model(Failing))

    assert (result["answer"], result["status"]) == ("Marie Curie settled in France.", "incomplete")


def test_a_verifier_takes_every_call_but_the_draft():
    drafter, verifier = Scripted(), Scripted()

    covegraph.load(model=drafter, verifier=verifier).invoke({"query": PROSE_QUERY})

    assert [step for step, _ in drafter.steps] == ["draft"]
    assert {step for step, _ in verifier.steps} >= {"claims", "recall", "judge", "mend"}
    assert not verifier.asked("draft")
