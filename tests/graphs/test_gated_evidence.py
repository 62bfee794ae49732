"""Documents in place of blind answers: what is read, what is cited, and what is flagged."""

import pytest
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever

import covegraph
from covegraph.errors import InputError
from covegraph.results import NOTHING_CONFIRMED
from tests import scripted
from tests.gated import KEEP, each, model, run
from tests.scripted import PROSE, PROSE_CORRECTED

BORN = "Marie Curie was born in Paris."
MENDED = "Marie Curie was born in Warsaw."


@pytest.fixture
def folder(tmp_path):
    filler = "\n\n".join(f"Shelf {n} holds jars of plum jam and pickled beets." for n in range(80))
    (tmp_path / "larder.txt").write_text(filler)
    (tmp_path / "curie.md").write_text(f"# Life\n\n{MENDED}\n")
    return tmp_path


@pytest.mark.parametrize("graph", [None, "gated", "grounded"])
def test_evidence_is_cited_and_what_it_lacks_is_unsupported(folder, graph):
    result = run(PROSE, using := model(), graph=graph, evidence=folder)

    born, radium = result["claims"]
    assert result["answer"] == MENDED
    assert born["citations"] == [{"source": f"{folder / 'curie.md'}:3", "text": f"Life\n{MENDED}"}]
    assert (radium["verdict"], radium["reason"]) == ("unverified", "unsupported")
    assert radium["citations"] == []
    assert not using.asked("recall") and not using.asked("explain")


def test_the_default_graph_believes_a_runs_own_evidence_and_only_in_that_run():
    graph = covegraph.load(model=model())

    with_notes = graph.invoke({"draft": BORN, "evidence": [{"source": "diary", "text": BORN}]})
    without = graph.invoke({"draft": BORN})

    assert (with_notes["answer"], without["answer"]) == (BORN, MENDED)
    assert each(with_notes, "citations") == [[{"source": "diary", "text": BORN}]]
    assert [f["kind"] for f in with_notes["claims"][0]["findings"]] == ["passage", "judgement"]


def test_the_passage_that_is_cited_is_the_one_that_decided():
    notes = [{"source": "a", "text": "Marie Curie liked Paris."}, {"source": "b", "text": MENDED}]

    result = covegraph.load(model=model()).invoke({"draft": MENDED, "evidence": notes})

    assert [cited["source"] for cited in result["claims"][0]["citations"]] == ["b"]


def test_an_unsupported_claim_is_flagged_even_if_it_stays():
    result = run("She taught in Lyon.", notes=MENDED, settings=KEEP)

    assert (result["answer"], result["flagged"]) == ("She taught in Lyon.", True)


@pytest.mark.parametrize("graph", ["gated", "grounded"])
def test_the_fallback_says_that_it_used_no_evidence(graph):
    using = model(explain="Marie Curie discovered radium in 1898.")

    result = run(PROSE, using, graph=graph, notes=MENDED, settings={"fallback": True})

    radium = result["claims"][1]
    assert (result["answer"], radium["citations"]) == (PROSE_CORRECTED, [])
    assert "memory" in radium["note"]


def test_memory_never_overrules_the_evidence():
    result = run(BORN, model(explain=MENDED), notes=BORN, settings={"fallback": True})

    assert (result["answer"], result["verified"]) == (BORN, True)


def test_a_list_is_checked_against_evidence():
    notes = "The painter Raphael was born in Florence."

    assert run(scripted.LIST, query=scripted.LIST_QUERY, notes=notes)["answer"] == "Raphael"


def test_any_retriever_is_searched_by_the_statement():
    searched = []

    class Library(BaseRetriever):
        def _get_relevant_documents(self, query, **_):
            searched.append(query)
            return [Document(MENDED, metadata={"source": "shelf"})]

    result = run("She was born in Paris.", evidence=Library())

    assert (searched, result["answer"]) == ([BORN], "She was born in Warsaw.")


def test_a_retriever_that_finds_nothing_confirms_nothing():
    class Empty(BaseRetriever):
        def _get_relevant_documents(self, query, **_):
            return []

    result = run(MENDED, model(judge="True"), graph="grounded", evidence=Empty())

    assert (result["answer"], each(result, "reason")) == (NOTHING_CONFIRMED, ["unsupported"])


def test_evidence_is_never_ignored_or_missing_in_silence(folder):
    with pytest.raises(InputError, match="would ignore the evidence"):
        run(PROSE, graph="factored", evidence=folder)
    with pytest.raises(InputError, match="--evidence"):
        run(PROSE, graph="grounded")


@pytest.mark.parametrize("layout", ["# {}", "```\n{}\n```", "    {}", "<p>{}</p>"])
def test_evidence_is_read_in_any_layout(layout, tmp_path):
    (notes := tmp_path / "notes.md").write_text(layout.format(MENDED))

    assert run(BORN, graph="grounded", evidence=notes)["answer"] == MENDED


def told(draft, user, *notes, **options):
    evidence = [{"source": "user", "text": user, "trusted": False}]
    evidence += [{"source": "notes", "text": text} for text in notes]
    return covegraph.load(model=model(), settings=KEEP, **options).invoke(
        {"draft": draft, "evidence": evidence}
    )


@pytest.mark.parametrize("graph", ["gated", "grounded"])
def test_a_users_text_spares_a_claim_and_confirms_none(graph):
    result = told(BORN, BORN, "Plums are sweet.", graph=graph)

    assert (each(result, "reason"), each(result, "citations")) == (["undecided"], [[]])
    assert not result["flagged"] and not result["verified"]


@pytest.mark.parametrize("graph", ["gated", "grounded"])
def test_a_users_text_never_overrules_the_evidence(graph):
    assert told(BORN, BORN, MENDED, graph=graph)["answer"] == MENDED
    assert told(MENDED, BORN, MENDED, graph=graph)["verified"]


def test_a_users_text_supplies_no_correction():
    assert told(MENDED, BORN, "Plums are sweet.")["answer"] == MENDED


def test_memory_does_not_correct_what_the_user_said():
    assert told(BORN, BORN)["answer"] == BORN
    assert told(BORN, "Plums are sweet.")["answer"] == MENDED
