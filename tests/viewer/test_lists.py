"""The pages that list others: the rows of a batch, and the index of what is saved."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from covegraph.runs import store
from tests import scripted
from tests.commands import cove
from tests.pages import PHONE, button, page_of, report, run, texts
from tests.paths import FIXTURES
from tests.standin import StandIn

pytest_plugins = ["tests.chromium"]

NOTES = "Marie Curie was born in Warsaw."
LOG = {"Right?": NOTES, "Empty?": "", "Wrong?": "Marie Curie was born in Paris."}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Of a real batch, whose own `answer` and `status` columns push the result's keys aside."""
    folder = tmp_path_factory.mktemp("batch")
    rows = [
        {"question": question, "answer": answer, "contexts": [NOTES], "status": "mine"}
        for question, answer in LOG.items()
    ]
    log, out = folder / "log.jsonl", folder / "results.jsonl"
    log.write_text("\n".join(map(json.dumps, rows)))
    with StandIn(scripted.Scripted().respond) as server, ThreadPoolExecutor() as thread:
        thread.submit(cove, "run", log, "--out", out, "--model", f"tgi:{server.url}").result()
    return out


def test_a_batch_opens_with_its_worst_rows_first_and_each_leads_to_its_claims(visit, results):
    page = visit(page_of(results))

    assert texts(page, ".row-title") == ["Wrong?", "Empty?", "Right?"]
    assert texts(page, ".lead") == ["✕ flagged", "! failed", "✓ verified"]
    button(page, "Wrong?").click()
    expect(page.locator(".decision")).to_contain_text("Refuted: the evidence contradicts it")
    page.go_back()
    button(page, "failed 1").click()
    button(page, "Empty?").click()
    expect(page.locator(".notice")).to_contain_text("there is no answer to check")
    page.go_back()
    expect(page.locator(".row-title")).to_have_text(["Empty?"])
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_a_large_batch_shows_its_worst_rows_and_counts_all(visit, results, monkeypatch):
    monkeypatch.setattr("covegraph.viewer.batch.MOST_ROWS", 1)
    page = visit(page_of(results))
    assert texts(page, ".row-title") == ["Wrong?"]
    expect(page.get_by_text("The worst 1 of 3.")).to_be_visible()


def test_the_results_of_the_first_release_open(visit):
    page = visit(page_of(FIXTURES / "results-1.jsonl"))
    assert texts(page, ".lead") == ["– unchecked"]
    button(page, "Q1").click()
    expect(page.locator(".claim")).to_contain_text("What is Q1?")


def test_a_batch_that_is_still_being_written_opens(results, tmp_path):
    (unfinished := tmp_path / "out.txt").write_bytes(results.read_bytes()[:-40])
    page = page_of(unfinished)
    assert "Right?" in page and "Wrong?" not in page


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"question": "Who?"}\n', "rows.jsonl:1: this line is not a result of `cove run`"),
        ('{"cove": {"version": 9}}\n', "format 9"),
        ("", "holds no results"),
    ],
)
def test_a_file_that_holds_no_results_says_so(tmp_path, text, message):
    (tmp_path / "rows.jsonl").write_text(text)
    refused = cove("view", tmp_path / "rows.jsonl")
    assert refused.exit_code == 2 and message in refused.stderr


def test_the_index_lists_every_run_by_question_and_opens_it(visit):
    for record in run(query="Who wrote Dracula?"), report(), run(query="", file="bio.md"):
        store.save(record)
    page = visit(page_of("--index"))

    assert texts(page, ".row-title") == ["bio.md", "people.jsonl", "Who wrote Dracula?"]
    assert texts(page, ".row .marks")[2] == "✕ 1 inconsistent✓ 1 consistent"
    page.get_by_label("Search runs").fill("dracula")
    page.locator(".row").click()
    expect(page.locator("h1")).to_have_text("Who wrote Dracula?")
    button(page, "Back").click()
    expect(page.get_by_label("Search runs")).to_have_value("dracula")
    assert texts(visit(page_of("--index", "bio")), ".row-title") == ["bio.md"]


def test_a_run_that_the_index_has_no_room_for_is_listed_with_its_command(visit, monkeypatch):
    older, newer = store.save(run()), store.save(run())
    monkeypatch.setattr("covegraph.viewer.index.MOST_BYTES", newer.stat().st_size)
    page = visit(page_of("--index"))
    assert page.locator("button.row").count() == 1
    expect(page.locator("div.row")).to_contain_text(f"cove view {older.stem[-6:]}")
