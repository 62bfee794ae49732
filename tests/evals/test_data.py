import json
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import unquote_plus

import openpyxl
import pytest
from click.testing import CliRunner

from covegraph.errors import InputError
from covegraph.evals import wikidata
from covegraph.evals.data import choose_scoring, read_examples
from tests.paths import ROOT

SHARED = ROOT.parent / "shared" / "data"


def read(folder, name, content, **options):
    (folder / name).write_text(content, encoding="utf-8")
    return read_examples(str(folder / name), **options)


@pytest.mark.parametrize(
    "cell",
    [
        "Ann|Bob",
        "Ann; Bob",
        '"Ann, Bob"',
        '"Ann\nBob"',
        '"[""Ann"", ""Bob""]"',
        "\"['Ann', 'Bob']\"",
    ],
)
def test_gold_answers_in_a_cell(tmp_path, cell):
    assert read(tmp_path, "a.csv", f"Question,Answers\nWho?,{cell}\n")[0].gold == ("Ann", "Bob")


@pytest.mark.parametrize(
    ("cell", "gold"),
    [("1897.0", ["1897"]), ("2.0", ["2.0"]), ("8,849", ["8,849"]), ('["3,14"]', ["3,14"])],
)
def test_a_number_is_one_gold_answer(tmp_path, cell, gold):
    assert list(read(tmp_path, "a.csv", f"question;answer\nHow much?;{cell}\n")[0].gold) == gold


@pytest.mark.parametrize("cell", ["3,14", "1.200,5 km", "1.2E+11", "#N/A"])
def test_a_gold_answer_that_a_spreadsheet_may_have_changed_is_refused(tmp_path, cell):
    with pytest.raises(InputError, match=r"a\.csv:2: the gold answer"):
        read(tmp_path, "a.csv", f"question;answer\nHow much?;{cell}\n")


def test_spans_count_a_windows_line_break_in_a_cell(tmp_path):
    (tmp_path / "a.csv").write_bytes(b'text,spans\r\n"One.\r\nTwo. So.","[[6, 10]]"\r\n')

    [example] = read_examples(str(tmp_path / "a.csv"))

    assert [example.text[start:end] for start, end in example.spans] == ["Two."]


def test_a_workbook_holds_questions_and_gold(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Question", "Answer"], ["When was Dracula published?", 1897]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")

    assert read_examples(str(tmp_path / "a.xlsx"))[0].gold == ("1897",)


def test_the_publishers_formats(tmp_path):
    quest = {"query": "Old films", "docs": ["Up (film)"], "original_query": "<mark>Old</mark>"}
    spans = {"question": ["who", "sang"], "context": [*"abcde"], "label": [*"BIOBB"]}
    facts = [
        {"text": "A.", "label": "S"},
        {"text": "B.", "label": "NS"},
        {"text": "C.", "label": "IR"},
    ]
    bio = {"topic": "Ann", "output": "A, B.", "cat": ["rare", "Asia"]}
    bio["annotations"] = [{"human-atomic-facts": facts}, {"human-atomic-facts": None}]
    one, two, three = read(tmp_path, "a.json", json.dumps({"data": [quest, spans, bio]}))
    assert (one.query, one.gold) == ("Name some Old films", ("Up (film)",))
    assert (two.query, two.gold) == ("who sang", ("a b", "d", "e"))
    assert (three.query, three.rarity) == ("Tell me a bio of Ann.", "rare")
    assert three.labels == (("A.", True), ("B.", False))


def test_references_can_come_from_a_file_of_their_own(tmp_path):
    (tmp_path / "pages.jsonl").write_text('{"title": "Ann", "text": "Ann sang."}')
    [example] = read(tmp_path, "a.csv", "entity\nAnn", references=tmp_path / "pages.jsonl")
    assert (example.reference, choose_scoring([example])) == ("Ann sang.", "facts")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ('{"question": "Why?"}', "a.jsonl:2: this row has no gold answers"),
        ('{"question": "Why?", "answers": [["A"]]}', "a.jsonl:2: the answers are not all text"),
        ('{"text": "A.", "claims": [{"text": "A.", "label": "tru"}]}', "Did you mean 'true'"),
        ('{"text": "A.", "claims": "A"}', "a.jsonl:2: cannot read 'claims'"),
    ],
)
def test_a_row_that_cannot_be_scored_is_refused(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        choose_scoring(read(tmp_path, "a.jsonl", f'{{"question": "Who?", "answers": "A"}}\n{row}'))


@pytest.mark.parametrize(
    ("source", "scoring"),
    [
        ("sample:list", "list"),
        ("sample:qa", "qa"),
        ("sample:longform", "facts"),
        ("wikidata.jsonl", "list"),
        ("wiki_category.jsonl", "list"),
        ("multispanqa.jsonl", "qa"),
        ("webquestions_multi.jsonl", "qa"),
        ("bios.jsonl", "facts"),
        ("labelled_wikibio.jsonl", "labels"),
        ("labelled_factcheckbench.jsonl", "labels"),
        ("native/wikidata_questions.json", "list"),
        ("native/quest.jsonl", "list"),
        ("native/multispanqa_valid.json", "qa"),
        ("native/factscore_ChatGPT.jsonl", "labels"),
    ],
)
def test_the_scoring_follows_from_the_data(source, scoring):
    if not source.startswith("sample:"):
        if not SHARED.exists():
            pytest.skip("the public data sets are not here")
        source = str(SHARED / source)
    assert choose_scoring(read_examples(source)) == scoring


def test_the_wikidata_builder_keeps_to_the_services_rules(tmp_path, monkeypatch):
    found = json.dumps({"results": {"bindings": [{"name": {"value": "Zoë"}}]}})
    replies = [
        (429, {"Retry-After": "7"}, ""),
        (429, {"Retry-After": formatdate(0, usegmt=True)}, ""),
        (200, {}, found),
        (200, {}, '{"results": java.util.concurrent.TimeoutException'),
        (403, {}, "Forbidden"),
    ]
    asked, waits = [], []

    class Service(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((unquote_plus(self.path), self.headers["User-Agent"]))
            status, headers, body = replies.pop(0)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body.encode())

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr("covegraph.models.retry.sleep", sleep)
    out = tmp_path / "questions.jsonl"
    with HTTPServer(("127.0.0.1", 0), Service) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        arguments = f"--endpoint http://127.0.0.1:{server.server_port} --contact me@example.org "
        arguments += "--profession poets=Q7 --city Oslo=Q1 --city Rome=Q2 --city Bern=Q3"
        result = CliRunner().invoke(wikidata.command, [str(out), *arguments.split()])
        server.shutdown()

    assert waits == [7, 0]
    assert "wd:Q7" in asked[0][0] and "wd:Q1" in asked[0][0]
    assert asked[0][1].startswith("covegraph/") and "(me@example.org)" in asked[0][1]
    assert "Rome? Left out: over the service's 60 s limit" in result.stderr
    assert result.exit_code == 1 and "HTTP 403" in result.stderr
    [saved] = read_examples(str(out))
    assert (saved.query, saved.gold) == ("Who are some poets who were born in Oslo?", ("Zoë",))
