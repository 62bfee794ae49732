import csv
import json
import re
import tracemalloc
from datetime import date

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covegraph.errors import InputError
from covegraph.evidence import read_evidence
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
        ("a.csv", 'Questions, March 2026\n\nid,question\n1,"Who, then?"\n2,Where is Zürich?'),
        ("a.csv", 'Questions\n\nquestion\n"Who, then?"\nWhere is Zürich?'),
        ("a.csv", "Questions\nid;question\n1;Who, then?\n2;Where is Zürich?"),
        ("a.csv", "Prompt;\nSaved by Ann;\n;\nid;question\n1;Who, then?\n2;Where is Zürich?"),
        ("a.csv", 'question,kind\n\n"Who, then?",input\n\nWhere is Zürich?,query\n'),
        ("a.csv", '\ufeffquestion\n"Who, then?"\n\ufeffQuestion\nWhere is Zürich?\n'),
        ("a.txt", 'id\tquestion\tanswer\n1\t"Who, then?"\tAnn\n2\tWhere is Zürich?\tHere\n'),
        ("a.txt", 'Quiz\n\nid,question\n1,"Who, then?"\n2,Where is Zürich?\n'),
        ("a.txt", 'question\n"Who, then?"\nWhere is Zürich?\n'),
        ("a.csv", '```csv\nquestion\n"Who, then?"\nWhere is Zürich?\n```\n'),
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


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize("odd", ["Define token; prompt; context", "prompt", "1.\tinput"])
def test_a_question_that_holds_a_columns_name_is_no_header(tmp_path, name, odd):
    asked = ["Who?", "Why?", odd, "How?"]
    lines = ["question"] * (name == "a.csv") + asked
    assert queries(read(tmp_path, name, "\n".join(lines))) == asked


def test_a_line_within_a_cell_is_no_header(tmp_path):
    content = 'question\nWho?\n"Explain:\ninput, output, state"\nWhy?\n'
    expected = ["Who?", "Explain:\ninput, output, state", "Why?"]
    assert queries(read(tmp_path, "a.csv", content)) == expected


@pytest.mark.parametrize(
    ("content", "code"),
    [("question,code\nWhy?,  x = 1\n", "  x = 1"), ("question, code\nWhy?, x = 1\n", "x = 1")],
)
def test_a_cell_keeps_its_spaces_unless_the_header_is_spaced_too(tmp_path, content, code):
    assert read(tmp_path, "a.csv", content) == [(2, {"question": "Why?", "code": code})]


def test_what_is_not_read_is_named(tmp_path):
    path, notes = tmp_path / "a.csv", []
    path.write_text("Quiz\nquestion\nWho?\nquestion\nWhy?\n")

    assert queries(read_records(path, notify=notes.append)) == ["Who?", "Why?"]
    assert "a.csv:2: this is the header" in notes[0] and "repeat the header" in notes[1]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def test_a_workbook_is_read_as_its_sheet_shows_it(tmp_path):
    names = ["id", "Question", "answer", "topic"]
    rows = [
        [7, "Who?_x000D_\nAnd why?", True, "Art"],
        [8, "When?", date(1897, 5, 26)],
        [9, 42, 0.25],
    ]
    book = workbook(Notes=[["By Ann"]], Quiz=[["Questions"], [], names, *rows], Old=[names, *rows])
    book["Old"].sheet_state = "hidden"
    book["Quiz"].merge_cells("A1:D1")
    book["Quiz"].merge_cells("D4:D5")
    book["Quiz"]["A4"].number_format, book["Quiz"]["C6"].number_format = "000", "0%"
    book.save(tmp_path / "a.xlsx")
    notes = []

    assert list(read_records(tmp_path / "a.xlsx", notify=notes.append)) == [
        (4, {"id": "007", "Question": "Who?\r\nAnd why?", "answer": "TRUE", "topic": "Art"}),
        (5, {"id": "8", "Question": "When?", "answer": "1897-05-26", "topic": "Art"}),
        (6, {"id": "9", "Question": "42", "answer": "25%", "topic": ""}),
    ]
    assert "'Quiz' is read, and not 'Notes', 'Old'" in notes[0]


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"A": [["question"], ["Who?"]], "B": [["query"], ["Why?"]]}, "'A', 'B' each have"),
        ({"A": [["question"], ["Who?"], ['=A2&"?"']]}, "formula in A3 has no saved value"),
        ({"A": [["Who?"], ["Why?"]]}, "no header"),
        ({"A": [["question"]]}, "has no questions"),
    ],
)
def test_a_workbook_that_would_lose_rows_is_refused(tmp_path, sheets, message):
    workbook(**sheets).save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=message):
        list(read_records(tmp_path / "a.xlsx"))


@pytest.mark.parametrize("name", ["a.json", "a.csv"])
def test_a_small_file_takes_little_memory(tmp_path, name):
    (tmp_path / name).write_text('["Why?"]' if name == "a.json" else "question\nWhy?")
    tracemalloc.start()
    try:
        assert queries(read_records(tmp_path / name)) == ["Why?"]
        assert read_evidence(tmp_path / name)
        assert tracemalloc.get_traced_memory()[1] < 50_000_000
    finally:
        tracemalloc.stop()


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
        ("a.tsv", 'id\tquestion\n1\t"Who?\n2\tWhy?\n3\tA 12"\n', r"a.tsv:2: .* 3 rows. Close"),
        ("a.csv", 'question,id\n"Who?,1\nA 12",2\n', r"a.csv:2: .* 2 rows. Close"),
        ("a.csv", "Prompt, March\nid,question\n1,Who?\n", r"a.csv:2: both this row and row 1"),
        ("a.csv", "id,query\n1,Who?\nquery,id\nWhy?,2\n", r"a.csv:3: both this row and row 1"),
        ("a.txt", "Who?\tAnn\nWhere?\tHere\n", r"a.txt:1: tabs divide .* 'question'"),
        ("a.csv", "question,marks\nWho?,2\nTotal,2\n", r"a.csv:3: .* row of totals"),
        ("a.csv", "question\n#NAME?\n", r"line 2: the question is the spreadsheet error"),
        ("a.xlsx", "PK", r"a.xlsx: this is damaged"),
        ("a.ods", "PK", r"Save it as .csv"),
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


TITLES = ["Quiz", "Questions", "Questions, March 2026", "Queries; draft 2", 'The "hard" set']
PIECES = [*'aé1 ,;"\r\n\t|?\u2028', "input", "question", "prompt", "Who wrote it"]


@st.composite
def tables(draw, cells):
    """What a writer is given: the rows of a title, a header, and rows that differ from it."""
    others = draw(st.lists(st.sampled_from(["id", "answer", "note"]), unique=True))
    header = draw(st.permutations(["question", *others]))
    row = st.lists(cells, min_size=len(header), max_size=len(header))
    rows = draw(st.lists(row.filter(lambda row: is_data(row, header)), min_size=1, max_size=5))
    padding = [""] * draw(st.sampled_from([0, len(others)]))
    title = [[draw(st.sampled_from(TITLES)), *padding], padding][: draw(st.integers(0, 2))]
    return title, header, rows


def is_data(row, header):
    """A line of commas is an empty row, and a header may come again."""
    return list(filter(None, (cell.strip(", \t\r\n\u2028") for cell in row))) not in ([], header)


def written(folder, table, delimiter, quoting):
    title, header, rows = table
    path = folder / ("written.tsv" if delimiter == "\t" else "written.csv")
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([*title, header, *rows])
    return path, [dict(zip(header, row, strict=True)) for row in rows]


QUOTING = st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])


@settings(max_examples=1000, derandomize=True)
@given(
    tables(st.lists(st.sampled_from(PIECES), max_size=5).map("".join)),
    st.sampled_from(",;\t|"),
    QUOTING,
)
def test_any_table_that_csv_writes_is_read_back_or_refused(
    tmp_path_factory, table, delimiter, quoting
):
    path, expected = written(tmp_path_factory.getbasetemp(), table, delimiter, quoting)
    try:
        records = list(read_records(path))
    except InputError as error:
        assert re.search(r"written\..sv:\d+: ", str(error))
    else:
        assert [fields for _, fields in records] == expected


@settings(max_examples=300, derandomize=True)
@given(
    tables(
        st.lists(st.sampled_from(["a", "input,", "prompt;", '"b"', "\n", "|"])).map(
            lambda words: f" Who wrote {' '.join(words)} it?"
        )
    ).filter(lambda table: len(table[1]) > 1),
    st.sampled_from(",;\t"),
    QUOTING,
)
def test_a_table_of_prose_is_never_refused(tmp_path_factory, table, delimiter, quoting):
    path, expected = written(tmp_path_factory.getbasetemp(), table, delimiter, quoting)
    assert [fields for _, fields in read_records(path)] == expected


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
