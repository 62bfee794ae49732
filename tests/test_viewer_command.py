import webbrowser
from pathlib import Path

import pytest
from click.testing import CliRunner

from covegraph.cli import main
from covegraph.evals.report import Report
from covegraph.runs import store
from covegraph.runs.trace import Trace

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
    return CliRunner().invoke(main, ["view", *map(str, arguments)], catch_exceptions=False)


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
