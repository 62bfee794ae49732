"""A file of each stored format, as it was first written, still opens with nothing lost."""

import json
import re
import shutil

import pytest

import covegraph
from covegraph import viewer
from covegraph.models import CachedModel, Model, Prompt, Reply, Request, Token
from covegraph.models.embedded.manifest import MANIFEST, downloaded
from covegraph.results import NOTHING_CONFIRMED
from tests import scripted
from tests.asking import ask_all
from tests.paths import FIXTURES, ROOT


def holds(opened, stored):
    """Whether all that was stored is there. Later versions may add fields."""
    if isinstance(stored, dict):
        return all(key in opened and holds(opened[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(opened) == len(stored) and all(map(holds, opened, stored))
    return opened == stored


@pytest.mark.parametrize("name", ["run-1.json", "eval-1.json"])
def test_a_saved_record_opens_whole_and_can_be_viewed(name):
    record = viewer.open_saved(FIXTURES / name)

    assert holds(record.model_dump(mode="json"), json.loads((FIXTURES / name).read_bytes()))
    assert "Where was Raphael born?" in viewer.html(record)


def test_a_saved_eval_of_spans_opens_whole_and_can_be_viewed():
    record = viewer.open_saved(FIXTURES / "eval-2.json")

    stored = json.loads((FIXTURES / "eval-2.json").read_bytes())
    assert holds(record.model_dump(mode="json"), stored)
    assert "flag everything" in viewer.html(record)


@pytest.mark.parametrize("name", ["run-2.json", "eval-3.json"])
def test_a_record_that_shares_its_prompts_opens_whole_and_can_be_viewed(name):
    record = viewer.open_saved(FIXTURES / name)
    trace = record if name == "run-2.json" else record.questions[0].outcomes["gated"].trace
    answer = trace.result["claims"][0]["findings"][0]
    [call] = [call for call in trace.calls if call.id in answer["calls"]]

    assert call.prompt.startswith("An encyclopedia") and call.prompt.endswith(
        f"{scripted.BIRTHPLACE}\nA:"
    )
    assert "{{ question }}" in trace.templates[call.template]
    assert "kind: answer" in trace.sources[call.node]
    assert scripted.BIRTHPLACE in viewer.html(record)


def test_a_reply_cache_still_answers(tmp_path):
    class Gone(Model):
        name = "scripted"

        async def complete(self, request):
            pytest.fail("the cached reply was not found")

    model = CachedModel(Gone(), shutil.copy(FIXTURES / "replies-1.sqlite", tmp_path))
    prompt = Prompt("Q: Where was Raphael born?", "Answer.", (("Q: 1 + 1?", "2"),), "A:")

    [reply] = ask_all(model, [Request(prompt, 8, ("\n",), logprobs=True)])

    token = Token("Urbino", -0.25, {"Urbino": -0.25, "Rome": -2.0})
    assert reply == Reply("Urbino", "stop", 21, 2, (token,), seconds=0.5, cached=True)


def test_a_calibrated_graph_keeps_its_threshold():
    def answer(sure):
        graph = covegraph.load(FIXTURES / "calibrated-1.yaml", model=scripted.Scripted(sure=sure))
        return graph.invoke({"query": scripted.LIST_QUERY})["answer"]

    assert (answer(0.95), answer(0.6)) == (scripted.LIST_CORRECTED, NOTHING_CONFIRMED)


def test_a_downloaded_model_is_not_fetched_again(tmp_path):
    shutil.copy(FIXTURES / "manifest-1.json", tmp_path / MANIFEST)
    (tmp_path / "model.gguf").touch()

    assert downloaded(tmp_path) == tmp_path / "model.gguf"


@pytest.mark.parametrize("fixture", sorted(FIXTURES.iterdir()), ids=lambda path: path.name)
def test_a_fixture_is_documented_and_holds_no_path_of_a_machine(fixture):
    assert f"`{fixture.name}`" in (ROOT / "CONTRIBUTING.md").read_text("utf-8")
    assert not re.findall(rb"[\s\"':]/\w+/", fixture.read_bytes())
