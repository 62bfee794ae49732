"""`cove ask` and `cove check` as a user runs them, against a stand-in server."""

import json
import os
import re
import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from covegraph import limits
from covegraph.runs import store
from covegraph.viewer import open_saved
from tests import scripted
from tests.commands import COVE, assert_refused, cove
from tests.processes import LOOPBACK_ONLY, python
from tests.scripted import BIRTHPLACE, PROSE, PROSE_CORRECTED, PROSE_QUERY

pytestmark = pytest.mark.usefixtures("server")
NOTES = "# Curie\n\nMarie Curie was born in Warsaw. She discovered radium in 1898.\n"
ESCAPES = "\x1b[2J\x1b]0;title\x07\x9b31m"


def result_of(*arguments, stdin=None):
    return json.loads(cove(*arguments, "--json", stdin=stdin).stdout)


def test_ask_shows_the_answer_to_prose_first_and_then_the_draft_and_each_check():
    done = cove("ask", PROSE_QUERY)

    shown = [
        f"Answer\n{PROSE_CORRECTED}\n\nDraft\n{PROSE}\n\nChecks\n",
        "✗ ",
        f"{BIRTHPLACE} → Warsaw",
        "Corrected to Warsaw",
        "✓ ",
    ]
    places = [done.stdout.index(part) for part in shown]
    assert places == sorted(places)
    assert done.exit_code == 0
    assert "gated on the longform pack" in done.stderr


@pytest.mark.parametrize("command", [("ask", PROSE_QUERY), ("check", "-")])
def test_json_is_the_result_and_nothing_else(command, model):
    result = result_of(*command, stdin=PROSE)

    assert set(result) == {
        *("answer", "draft", "task", "claims", "unchecked", "status", "usage"),
        *("flagged", "verified", "score"),
    }
    assert set(result["claims"][0]) == {
        *("text", "span", "value", "question", "answer", "correction", "citations"),
        *("confidence", "verdict", "note", "statement", "findings", "reason", "calls"),
    }
    assert set(result["usage"]) == {"calls", "prompt_tokens", "completion_tokens"}
    assert (result["draft"], result["answer"]) == (PROSE, PROSE_CORRECTED)


def test_a_given_draft_is_checked_and_none_is_written(model):
    result = result_of("ask", scripted.LIST_QUERY, "--draft", "Raphael, Cimabue")

    assert result["answer"] == "Cimabue"
    assert not model.asked("draft")


def test_a_gloss_that_stays_is_named_as_unchecked():
    draft = "1. Cimabue - a sculptor\n2. Raphael - a painter"

    shown = cove("ask", scripted.LIST_QUERY, "--draft", draft).stdout

    assert 'Kept but not checked: "- a sculptor"\n' in shown


@pytest.mark.parametrize("text", ["- Paris\n- Warsaw", "Red, green and blue."])
def test_a_bare_list_is_left_alone_until_its_question_is_given(model, text):
    model.tables["claims"] = "Title"

    shown = cove("check", "-", stdin=text).stdout

    assert f"Corrected text\n{text}\n\nNothing in this was checked." in shown
    assert "--query" in shown
    assert_refused(cove("check", "-", "--task", "list", "--no-save", stdin=text), "query")


@pytest.mark.parametrize("option", ["--graph", "--task", "--evidence"])
@pytest.mark.parametrize("path", ["x" * 300, "~no-such-user/x"], ids=["overlong", "no home"])
def test_a_path_that_cannot_exist_is_refused(option, path):
    assert_refused(cove("check", "-", option, path, stdin=PROSE), path)


def test_check_marks_each_claim_where_it_stands():
    Path("text.md").write_text(PROSE)

    shown = cove("check", "text.md").stdout

    assert shown.index("Paris") < shown.index("[✗]") < shown.index("1898") < shown.index("[✓]")
    assert f"Corrected text\n{PROSE_CORRECTED}\n" in shown


@pytest.mark.parametrize(
    ("text", "options", "status"),
    [
        (PROSE_CORRECTED, [], 0),
        (PROSE, [], 1),
        (PROSE, ["--json"], 1),
        ("Marie Curie moved in 1891.", [], 0),
        ("Marie Curie moved in 1891.", ["--strict"], 1),
        ("Thanks for asking!", ["--strict"], 1),
        ("Thanks for asking!", [], 0),
        (PROSE_CORRECTED, ["--strict"], 0),
        (PROSE_CORRECTED + "\n\n```\nx = 1\n```", ["--strict", "--json"], 1),
        (PROSE_CORRECTED, ["--strict", "--graph", "factored"], 1),
        (PROSE_CORRECTED + "\n", ["--graph", "factored"], 0),
        (PROSE, ["--graph", "factored"], 1),
    ],
)
def test_the_status_of_check_says_whether_the_text_holds(model, text, options, status):
    model.questions["1891"] = "In what year did Marie Curie move?"

    assert cove("check", "-", *options, stdin=text).exit_code == status


@pytest.mark.parametrize("evidence", [[], ["--evidence", "notes.md"]], ids=["memory", "evidence"])
@pytest.mark.parametrize("text", [PROSE, PROSE_CORRECTED, "Marie Curie moved in 1891.", "Thanks!"])
def test_check_exits_with_1_exactly_when_the_result_is_flagged(text, evidence):
    Path("notes.md").write_text(NOTES)

    done = cove("check", "-", "--json", *evidence, stdin=text)

    flagged = text == PROSE or ("1891" in text and bool(evidence))
    assert (done.exit_code, json.loads(done.stdout)["flagged"]) == (int(flagged), flagged)


@pytest.mark.parametrize("command", [("ask", PROSE_QUERY), ("check", "-")])
def test_a_lost_call_makes_the_status_3(command, server, model):
    model.answers[BIRTHPLACE] = "<think>" + " hm" * 5000

    done = cove(*command, stdin=PROSE)

    assert done.exit_code == 3
    assert "This run is incomplete" in done.stderr


def test_a_draft_that_was_cut_off_loses_its_fragment_and_says_so(model):
    model.drafts[scripted.LIST_QUERY] = "Cimabue, Sandro" + " Botticelli" * 500

    done = cove("ask", scripted.LIST_QUERY)

    assert "Answer\nCimabue\n" in done.stdout
    assert "cut off" in done.stderr


def test_a_run_is_saved_unless_told_not_to():
    cove("ask", PROSE_QUERY, "--no-save")
    assert not store.folder().exists()

    assert f"Saved to {store.folder()}" in cove("ask", PROSE_QUERY).stderr
    assert open_saved().result["answer"] == PROSE_CORRECTED


def test_an_answer_is_not_lost_when_it_cannot_be_saved():
    store.folder().write_text("a file in the way")

    done = cove("ask", PROSE_QUERY)

    assert (done.exit_code, PROSE_CORRECTED in done.stdout) == (0, True)
    assert "The run was not saved" in done.stderr


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("path", ["notes", "notes/curie.md"])
def test_evidence_is_cited_by_file_and_line(path, ending):
    Path("notes").mkdir()
    Path("notes/curie.md").write_text(NOTES, "utf-8-sig", newline=ending)

    result = result_of("ask", PROSE_QUERY, "--evidence", path)

    assert result["answer"] == PROSE_CORRECTED
    [cited] = result["claims"][0]["citations"]
    assert cited["source"] in ("notes/curie.md:1", "notes/curie.md:3")
    assert f'{cited["source"]}: "' in cove("ask", PROSE_QUERY, "--evidence", path).stdout


@pytest.mark.model
@pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs the extra 'embeddings'")
def test_embeddings_find_evidence_that_shares_no_word_with_the_claim(model):
    model.tables["judge"] = "False"
    Path("notes").mkdir()
    Path("notes/life.txt").write_text("Maria Skłodowska, a Polish physicist, came from Warsaw.")
    for day in range(60):
        Path(f"notes/{day}.txt").write_text(f"Bake loaf {day} for an hour, then let it cool.")
    command = "check", "-", "--evidence", "notes"

    [by_keyword] = result_of(*command, stdin="Curie was born in Paris.")["claims"]
    [by_meaning] = result_of(*command, "--embeddings", stdin="Curie was born in Paris.")["claims"]

    assert by_keyword["citations"] == []
    assert [cited["source"] for cited in by_meaning["citations"]] == ["notes/life.txt:1"]


def test_embeddings_without_their_extra_say_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    Path("notes.md").write_text(NOTES)

    done = cove("ask", PROSE_QUERY, "--evidence", "notes.md", "--embeddings")

    assert_refused(done, "pip install", "[embeddings]")


@pytest.mark.parametrize(
    ("arguments", "stdin", "words"),
    [
        (["ask", ""], None, ["query"]),
        (["ask", " \n"], None, ["query"]),
        (["ask", "Who?", "--graph", "gatd"], None, ["Did you mean 'gated'"]),
        (["ask", "Who?", "--evidence", "absent.md"], None, ["absent.md"]),
        (["ask", "Who?", "--evidence", "."], None, ["No text in ."]),
        (["ask", "Who?", "--embeddings"], None, ["--evidence"]),
        (["check", "absent.md"], None, ["absent.md"]),
        (["check", "."], None, ["directory"]),
        (["check", "-"], "\n", ["Standard input is empty"]),
        (["check", "-"], "Zürich".encode("cp1252"), ["Standard input:1", "UTF-8"]),
        (["check", "-"], PROSE.encode("utf-16-le"), ["UTF-8"]),
        pytest.param(["check", "-"], "a" * (limits.TEXT_CHARS + 1), ["limit"], id="too long"),
    ],
)
def test_unusable_input_is_refused_before_any_call(server, arguments, stdin, words):
    assert_refused(cove(*arguments, stdin=stdin), *words)
    assert not server.log


def test_an_unreachable_server_is_named():
    with socket.create_server(("127.0.0.1", 0)) as closed:
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"

    assert_refused(cove("ask", PROSE_QUERY, "--model", f"tgi:{address}"), address)


def test_a_bad_key_is_reported_and_not_repeated(server, monkeypatch):
    server.key = "right"
    monkeypatch.setenv("COVE_API_KEY", "mistaken-key")

    done = cove("ask", PROSE_QUERY)

    assert_refused(done, "COVE_API_KEY")
    assert "mistaken-key" not in done.stderr + store.find().read_text()


def test_a_prompt_that_does_not_fit_is_refused_and_never_shortened(model):
    assert_refused(cove("ask", "Who? " * 5000, "--json"), "tokens")
    assert not model.prompts


@pytest.mark.parametrize("text", ["[bold]", "[/]", "{{ 7*7 }}", "{# x", "</script>", ":smile:"])
def test_markup_stays_text_in_prompts_and_on_the_terminal(model, text):
    query, draft = f"Tell me about {text} Curie.", f"Marie Curie {text} was born in Paris."
    model.drafts[query] = draft
    model.answers[BIRTHPLACE] = f"Warsaw {text}"

    shown = cove("ask", query).stdout

    assert query in model.asked("draft", "query")[0]
    assert draft in shown and f"→ Warsaw {text}" in shown
    marked = cove("check", "-", stdin=draft).stdout
    assert re.sub(r"\[[✓✗?]\]", "", marked).startswith(f"Text\n{draft}\n")


@pytest.mark.parametrize(
    "arguments",
    [
        ["ask", PROSE_QUERY],
        ["ask", PROSE_QUERY, "--json"],
        ["check", "-"],
        ["check", f"absent{ESCAPES}.md"],
    ],
)
def test_escape_codes_never_reach_the_terminal(model, arguments):
    draft = model.drafts[PROSE_QUERY] = f"{ESCAPES} {PROSE}"
    model.answers[BIRTHPLACE] = f"Warsaw{ESCAPES}"

    shown = cove(*arguments, stdin=draft).output

    assert "title" in shown
    assert not set(shown) & set("\x1b\x07\x9b")


def test_a_text_of_20_000_words_is_checked_to_its_last_sentence(model):
    aside = "as is told again and again in the many books that are written about her, " * 5
    paragraph = f"Marie Curie, {aside}discovered radium in 1898.\n\n"
    model.tables["judge"] = {paragraph.strip(): "True"}
    count = 20_000 // len(paragraph.split()) + 1

    result = result_of("check", "-", stdin=paragraph * count + "Marie Curie was born in Paris.")

    assert result["answer"] == paragraph * count + "Marie Curie was born in Warsaw."
    assert sum(claim["verdict"] == "consistent" for claim in result["claims"]) == count


def test_only_the_named_server_is_contacted_and_it_gets_no_ambient_key(server):
    Path("notes.md").write_text(NOTES)
    script = f"from covegraph.cli import main; main(['ask', '{PROSE_QUERY}', '--evidence', '.'])"

    done = python(LOOPBACK_ONLY + script, HF_TOKEN="hf_ambient", OPENAI_API_KEY="sk-ambient")

    assert PROSE_CORRECTED in done.stdout
    assert not any("authorization" in call.headers for call in server.log)


def test_a_terminal_without_unicode_still_gets_the_answer():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}

    done = subprocess.run([COVE, "ask", PROSE_QUERY], capture_output=True, env=environment)

    assert (done.returncode, PROSE_CORRECTED.encode() in done.stdout) == (0, True), done.stderr
