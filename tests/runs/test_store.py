import json
import os

import pytest

from covegraph.errors import InputError
from covegraph.evals.report import Report
from covegraph.runs import store
from covegraph.runs.trace import Trace
from tests.pages import EXAMPLES, call, report, run
from tests.paths import FIXTURES


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    monkeypatch.setenv("COVE_RUNS", str(tmp_path / "runs"))
    return tmp_path / "runs"


def trace(query="Who?"):
    return Trace(created="2025-01-01T00:00:00Z", graph="gated", model="m", outline=[], query=query)


@pytest.mark.parametrize("query", ["Zürich 🏔\r\n\0", "half an emoji \ud83d"])
def test_a_saved_run_comes_back_unchanged(query):
    assert store.read(store.save(trace(query)), Report, Trace) == trace(query)


@pytest.mark.parametrize("chat", [False, True])
def test_what_prompts_and_runs_share_is_stored_once_and_comes_back_whole(chat):
    def asking(n):
        turns = [{"role": "system", "content": EXAMPLES}, {"role": "user", "content": f"{n}?"}]
        return call(f"{n}?", "Yes", **({"prompt": turns} if chat else {}))

    many = report()
    for question in many.questions:
        traced = run(calls=[asking(1), asking(2)], templates={"a.j2": "A template"})
        question.outcomes["gated"].trace = traced
    path = store.save(many)

    assert [path.read_text().count(text) for text in ("Example 7?", "A template")] == [1, 1]
    assert store.read(path, Report) == many


def test_an_older_run_is_saved_again_in_the_present_version():
    older = store.read(FIXTURES / "run-1.json", Trace)
    assert store.read(store.save(older), Trace) == older.model_copy(update={"version": 2})


def test_runs_saved_in_a_burst_keep_their_order_and_leave_nothing_else(runs):
    paths = [store.save(trace(str(n))) for n in range(30)]
    assert sorted(runs.iterdir()) == paths


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_other_users_cannot_read_a_run(runs):
    assert store.save(trace()).stat().st_mode & 0o777 == 0o600
    assert runs.stat().st_mode & 0o777 == 0o700


def test_a_run_is_found_as_the_latest_or_by_name_or_path(runs):
    first, last = store.save(trace()), store.save(trace())
    (runs / "settings.json").write_text("{}")
    assert store.find() == last
    assert store.find(first.stem) == store.find(first.stem[9:]) == store.find(str(first)) == first


def test_a_name_that_fits_no_run_or_several_is_refused():
    with pytest.raises(InputError, match="Nothing is saved"):
        store.find()
    store.save(trace()), store.save(trace())
    with pytest.raises(InputError, match="fits 2 saved runs"):
        store.find("run")
    with pytest.raises(InputError, match="neither a file nor a run"):
        store.find("x" * 500)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (trace().model_dump_json()[:-9], "is damaged"),
        ("[" * 100_000, "is damaged"),
        ("[]", "not a saved run or eval"),
        ('{"format": "other"}', "its format is 'other'"),
        ('{"format": "covegraph.run", "version": 3}', "version 3.*Upgrade"),
        (json.dumps(trace().model_dump() | {"calls": 3}), r"is damaged \(calls: "),
        (json.dumps(trace().model_dump() | {"shared": []}), "shares is missing"),
    ],
    ids=["cut", "deep", "list", "format", "version", "field", "shared"],
)
def test_a_file_that_cannot_be_opened_says_why(tmp_path, text, message):
    (tmp_path / "run.json").write_text(text)
    with pytest.raises(InputError, match=rf"run\.json .*{message}"):
        store.read(tmp_path / "run.json", Trace)


def test_a_folder_that_cannot_be_written_names_the_setting(runs):
    runs.write_text("a file is in the way")
    with pytest.raises(InputError, match="COVE_RUNS"):
        store.save(trace())
