import json
import webbrowser
from pathlib import Path

import pytest

from covegraph.evals.report import Report
from covegraph.runs import store
from covegraph.runs.trace import Trace
from tests import scripted
from tests.commands import cove
from tests.pages import page_of, report, run
from tests.standin import StandIn

ABOUT = {"created": "2025-01-01T00:00:00Z", "model": "m"}


@pytest.fixture(autouse=True)
def opened(tmp_path, monkeypatch):
    """The addresses handed to a browser, on a machine with no desktop."""
    monkeypatch.setenv("COVE_RUNS", str(tmp_path / "runs"))
    monkeypatch.setattr("sys.platform", "linux")
    for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    addresses = []
    monkeypatch.setattr(webbrowser, "open", addresses.append)
    return addresses


@pytest.fixture
def saved():
    return store.save(Trace(**ABOUT, graph="gated", outline=[], query="Who was Curie?"))


def view(*arguments):
    return cove("view", *arguments)


def page(*arguments):
    return Path(view(*arguments).stdout.strip())


def test_view_prints_the_page_of_the_latest_or_the_named_record(saved):
    scores = {"scoring": "qa", "headline": "f1", "summaries": [], "questions": []}
    store.save(Report(**ABOUT, **scores, data="people.jsonl"))
    assert "people.jsonl" in page().read_text("utf-8")
    assert "Who was Curie?" in page(saved.stem).read_text("utf-8")


def test_a_browser_opens_only_where_there_is_one(saved, opened, monkeypatch):
    view()
    monkeypatch.setenv("DISPLAY", ":0")
    view("--no-open")
    assert opened == []
    assert [page().as_uri()] == opened


def test_out_names_the_page_but_never_replaces_the_run(saved, tmp_path):
    assert page("--out", tmp_path / "new" / "run.html").read_text("utf-8").startswith("<!doctype")
    before = saved.read_bytes()
    refused = view(saved, "--out", saved)
    assert refused.exit_code == 2 and "Choose another file" in refused.stderr
    assert saved.read_bytes() == before


def test_with_nothing_saved_view_says_how_to_make_a_run():
    result = view()
    assert result.exit_code == 2 and "cove ask" in result.stderr


def listed(*arguments):
    return json.loads(cove("runs", "--json", *arguments).stdout)


def saved_long_ago(record):
    path = store.save(record)
    return path.rename(path.with_name(f"2020{path.name[4:]}"))


def test_view_takes_words_of_the_question_and_shows_the_latest_that_has_them():
    queries = ["Who wrote Dracula?", "Where is Dracula set?", "Who was Émile Zola?", "誰が書いた"]
    first, *_ = [store.save(run(query=query)) for query in queries]

    assert "Where is Dracula set?" in page_of("Dracula")
    assert "Who wrote Dracula?" in page_of("dracula", "wrote")
    assert "Who wrote Dracula?" in page_of(first.stem[-6:])
    assert [len(listed(word)) for word in ("emile", "書い", "racula")] == [1, 1, 0]
    missing = view("Frankenstein")
    assert missing.exit_code == 2 and "cove runs" in missing.stderr


def test_runs_lists_the_question_time_graph_and_verdicts_newest_first():
    old = saved_long_ago(run(query="Who\x1b[31m was\nCurie?"))
    store.save(report()), store.save(run(result=None, error="No reply."))

    failed, of_eval, oldest = cove("runs").stdout.splitlines()
    assert failed.endswith("Who was Curie?  gated: failed")
    assert "eval of people.jsonl" in of_eval
    assert (
        oldest.startswith(f"{old.stem[-6:]}  20") and "\x1b" not in cove("runs", color=False).stdout
    )
    assert oldest.endswith("was Curie?  gated: 1 inconsistent, 1 consistent")
    [entry] = listed("--older-than", 30)
    assert (entry["path"], entry["verdicts"]) == (str(old), {"inconsistent": 1, "consistent": 1})


def test_a_checked_file_is_listed_and_found_by_its_name(tmp_path):
    (tmp_path / "biography.md").write_text(scripted.PROSE)
    with StandIn(scripted.Scripted().respond) as server:
        cove("check", tmp_path / "biography.md", "--model", f"tgi:{server.url}")
    assert [entry["title"] for entry in listed("biography")] == ["biography.md"]
    assert scripted.BIRTHPLACE in page_of(tmp_path / "biography.md")
    (tmp_path / "other.md").write_text(scripted.PROSE)
    assert "cove check" in view(tmp_path / "other.md").stderr


def test_runs_shows_the_latest_twenty_unless_asked_for_all_and_survives_a_damaged_one():
    paths = [store.save(run()) for _ in range(21)]
    paths[-1].write_text("{")
    latest = cove("runs")

    assert [len(each.stdout.splitlines()) for each in (latest, cove("runs", "--all"))] == [20, 21]
    assert "--all" in latest.stderr and latest.stdout.splitlines()[0].endswith("unreadable")


@pytest.mark.parametrize(
    "arguments", [["--yes"], ["--older-than", 30], ["?", "--yes"], [" ", "--yes"]]
)
def test_nothing_is_removed_without_both_a_choice_and_consent(arguments):
    old = saved_long_ago(run())
    assert cove("runs", "--remove", *arguments, stdin="y\n").stderr
    assert old.exists()


def test_removal_takes_old_runs_and_their_pages_and_nothing_else():
    old, new = saved_long_ago(run()), store.save(run())
    (mine := store.folder() / "20200101-notes.json").write_text("{}")
    _, new_page, _ = page(old), page(new), page("--index")

    assert "Removed 1." in cove("runs", "--older-than", 30, "--remove", "--yes").stderr
    assert {path for path in store.folder().rglob("*") if path.is_file()} == {new, new_page, mine}
