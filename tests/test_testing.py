"""The assertions that users put in their own tests."""

import subprocess
import sys

import pytest
from langchain_core.documents import Document

import covegraph
from covegraph.errors import ModelError
from covegraph.testing import assert_grounded, assert_passed
from tests.scripted import Scripted

WARSAW, PARIS = "Marie Curie was born in Warsaw.", "Marie Curie was born in Paris."
RADIUM = "Marie Curie discovered radium in 1898."


def failure(answer, contexts, **options):
    with pytest.raises(AssertionError) as caught:
        assert_grounded(answer, contexts, **{"model": Scripted(), **options})
    return str(caught.value)


@pytest.mark.parametrize("contexts", [WARSAW, [RADIUM, WARSAW], [Document(WARSAW)]])
def test_a_supported_answer_passes_and_gives_its_result(contexts):
    assert assert_grounded(WARSAW, contexts, model=Scripted(), strict=True)["verified"]


def test_files_can_be_the_evidence(tmp_path):
    (tmp_path / "notes.md").write_text(WARSAW)

    assert "notes.md" in failure(PARIS, None, evidence=tmp_path / "notes.md")


@pytest.mark.parametrize("answer", [PARIS, "Marie Curie was a painter in Lyon."])
def test_a_flagged_claim_fails_with_its_passages(answer):
    said = failure(answer, [Document(f"{WARSAW}\x1b[2J", metadata={"source": "curie.md"})])

    assert said.startswith("Flagged: 1 of 1 claims.")
    assert all(part in said for part in [answer, "curie.md", WARSAW])
    assert "\x1b" not in said


@pytest.mark.parametrize("contexts", [None, [], [""]])
def test_no_contexts_support_nothing(contexts):
    assert f"unsupported: {WARSAW}" in failure(WARSAW, contexts)


@pytest.mark.parametrize("answer", ["", None, "```\nprint(1)\n```"])
def test_an_answer_in_which_nothing_was_checked_fails(answer):
    assert failure(answer, [WARSAW]).startswith("Nothing was checked")


def test_an_incomplete_run_fails():
    class Flaky(Scripted):
        def _judge(self, given):
            if "radium" in given["statement"]:
                raise ModelError("the server went away")
            return super()._judge(given)

    assert "The run is incomplete" in failure(f"{WARSAW} {RADIUM}", [WARSAW, RADIUM], model=Flaky())


def test_strict_fails_on_a_part_that_was_not_checked():
    inputs = {"draft": f"{WARSAW}\n\n```\nrun()\n```", "evidence": [{"source": "", "text": WARSAW}]}
    result = covegraph.load("grounded", model=Scripted()).invoke(inputs)

    assert assert_passed(result) is result
    with pytest.raises(AssertionError, match=r"not checked: .*run\(\)"):
        assert_passed(result, strict=True)


def test_pytest_is_not_needed():
    code = "import sys, covegraph.testing; print('pytest' in sys.modules)"

    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
