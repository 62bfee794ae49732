import csv
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covegraph.errors import InputError
from covegraph.rows import QUERY, read_records, text_field


def read(folder, name, content):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_records(path))


def queries(records):
    return [text_field(fields, QUERY, f"line {line}") for line, fields in records]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'question\n"Who, then?"\nWhere is Zürich?\n'),
        ("a.csv", '\ufeffid,Question\r\n1,"Who, then?"\r\n,\r\n\r\n2,Where is Zürich?'),
        ("a.csv", 'id,query\r1, "Who, then?"\r2,Where is Zürich?\r'),
        ("A.CSV", "sep=;\nQuestions;;\n\n id ; PROMPT ;\n1;Who, then?;\n2;Where is Zürich?;\n"),
        ("a.tsv", "input\tnote\nWho, then?\tx\nWhere is Zürich?\n"),
        ("a.txt", "Who, then?\n\n  Where is Zürich?  \n"),
        ("a.jsonl", '\ufeff{"Query": "Who, then?"}\r\n\r\n"Where is Z\\u00fcrich?"'),
        ("a.json", '["Who, then?", {"question": "Where is Zürich?", "draft": NaN}]'),
        ("a.json", '{"version": 1, "data": [{"query": "Who, then?"}, "Where is Zürich?"]}'),
        ("a.json", '{"questions": ["Who, then?", "Where is Zürich?"]}'),
        ("a.json", '{"Who, then?": ["A"], "Where is Zürich?": ["B"]}'),
    ],
)
def test_every_way_of_saving_gives_the_same_questions(tmp_path, name, content):
    assert queries(read(tmp_path, name, content)) == ["Who, then?", "Where is Zürich?"]


def test_a_row_keeps_its_line_and_the_users_own_fields(tmp_path):
    content = 'Title\nID,Question ,Draft,Zip\n007,Why?,"One.\nTwo.",01234\n,How?,,=1+1\n'
    first = {"ID": "007", "Question ": "Why?", "Draft": "One.\nTwo.", "Zip": "01234"}
    second = {"ID": "", "Question ": "How?", "Draft": "", "Zip": "=1+1"}
    assert read(tmp_path, "a.csv", content) == [(3, first), (5, second)]


def test_json_fields_keep_their_types(tmp_path):
    fields = {"id": 0, "question": "Why?", "tags": [1, None], "Draft": "So."}
    assert read(tmp_path, "a.jsonl", json.dumps(fields)) == [(1, fields)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "question\nWhy?\nWho, then?\n", r"a.csv:3: .* 2 cells .* double quotes"),
        ("a.csv", 'question\nWhy?\n"Who?\nHow?\n', r"a.csv:3: the quotes .* Close the quote"),
        ("a.csv", "Why?\nWho?\n", r"a.csv:1: no header .* 'question'"),
        ("a.csv", "question,Question\na,b\n", r"a.csv:1: two columns .* Rename"),
        ("a.csv", "question\n", r"has no questions"),
        ("a.csv", "question\nZürich?\n".encode("cp1252"), r"a.csv:2: .* Save it as UTF-8"),
        ("a.txt", "Why?\n".encode("utf-16"), r"a.txt:1: .* Save it as UTF-8"),
        ("a.jsonl", '{"question": "a"}\n{"question": \n', r"a.jsonl:2: this is not valid JSON"),
        ("a.jsonl", '{"question": "a", "question": "b"}', r"a.jsonl:1: .* comes twice"),
        ("a.jsonl", '{"question": ["a"]}', r"line 1: the question is not text"),
        ("a.jsonl", "[" * 100_000, r"a.jsonl:1: this is not valid JSON"),
        ("a.json", '{"question": "a"}\n{"question": "b"}', r"a.json:2: .* name the file .jsonl"),
        ("a.xlsx", "PK", r"Save it as .csv"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused_with_its_line_and_the_remedy(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        queries(read(tmp_path, name, content))


def test_rows_are_streamed(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text('{"question": "Why?"}\nbroken')
    assert next(read_records(path)) == (1, {"question": "Why?"})


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.text('aé ,;"\n\t|\u2028').map(lambda text: f"x{text}?"), min_size=1),
    st.sampled_from(",;\t"),
)
def test_whatever_a_csv_writer_writes_is_read_back(tmp_path_factory, questions, delimiter):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows([("id", "question"), *enumerate(questions)])
    assert queries(read_records(path)) == questions


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*'{}[]":,;\n\0é1 ', "question", '"question"', "null"])).map("".join),
    st.sampled_from(["csv", "tsv", "json", "jsonl", "txt"]),
)
def test_any_text_gives_rows_or_a_clear_error(tmp_path_factory, content, suffix):
    try:
        rows = read(tmp_path_factory.getbasetemp(), f"fuzz.{suffix}", content)
    except InputError as error:
        assert f"fuzz.{suffix}" in str(error)
    else:
        assert rows
