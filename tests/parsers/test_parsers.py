"""What real models write is read rightly, and whatever else they write is refused, not a crash."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covegraph.errors import SpecError
from covegraph.extend import Reply, Unreadable, parsers
from covegraph.spec.pack import Pack
from covegraph.spec.yaml_file import read_yaml
from covegraph.text.edits import replace_passages
from covegraph.text.questions import is_closed, lacks_subject, questions_in, split_at_question
from covegraph.text.sentences import sentence_spans

HEPBURN = "She was born on May 4, 1929, in Ixelles."


def parse(name, reply, passage=HEPBURN, finish="stop", start=0):
    variables = {"passage": passage, "start": start, "query": "Who?", "checks": [{"claim": "A"}]}
    return parsers()[name].parse(Reply(reply, finish), variables | {"pattern": r"(\w+)\?"})


@pytest.mark.parametrize(
    ("line", "fact", "question"),
    [
        ("Born on May 4, 1929, in Ixelles, When was she born?", "Born on May 4, 1929, in Ixelles",
         "When was she born?"),
        ("1. Ada, who was English, wrote notes, Who wrote the notes?",
         "Ada, who was English, wrote notes", "Who wrote the notes?"),
        ("- Born in 1929 — In which year was Hepburn born?", "Born in 1929",
         "In which year was Hepburn born?"),
        ("It began in 1963, When did Dr. Who begin?", "It began in 1963",
         "When did Dr. Who begin?"),
        ('He made "Who Goes There?" in 1952, When did Kimmins make it?',
         'He made "Who Goes There?" in 1952', "When did Kimmins make it?"),
        ("Geboren in Ixelles, Wo wurde Hepburn geboren?", "Geboren in Ixelles",
         "Wo wurde Hepburn geboren?"),
        ("赫本生于1929年，赫本生于哪一年？", "赫本生于1929年", "赫本生于哪一年?"),
        ("When was Hepburn born?", HEPBURN, "When was Hepburn born?"),
    ],
)  # fmt: skip
def test_a_plan_line_is_split_at_its_question(line, fact, question):
    [check] = parse("checks", line)
    assert (check["claim"], check["question"]) == (fact, question)


@pytest.mark.parametrize(
    "reply",
    [
        "Who wrote Emma?, Who wrote Oh, What a Year?",
        "Sure! Here they are:\n\n1. Who wrote Emma?\n2) **Who wrote Oh, What a Year?**\nEnjoy!",
        "Here are the questions: Who wrote Emma? Austen did. Who wrote Oh, What a Year?",
        "Q1: Who wrote Emma?\nQ2: Who wrote Oh, What a Year?\nQ3: Who wro",
    ],
)
def test_questions_come_without_markers_remarks_or_fragments(reply):
    assert questions_in(reply) == ["Who wrote Emma?", "Who wrote Oh, What a Year?"]


def test_each_item_gets_the_question_that_names_it():
    checks = parse(
        "questions", "Where is New York?, Where is York?", "York, Leeds, New York", start=5
    )
    assert [(check["span"], check["question"]) for check in checks] == [
        ([5, 9], "Where is York?"),
        ([11, 16], None),
        ([18, 26], "Where is New York?"),
    ]


@pytest.mark.parametrize("name", [name for name, parser in parsers().items() if parser.plans])
@pytest.mark.parametrize("reply", ["", " \n", "?", "The passage looks right to me."])
def test_an_empty_plan_is_never_a_plan_with_nothing_to_check(name, reply):
    with pytest.raises(Unreadable):
        parse(name, reply)


def test_a_planner_can_say_that_there_are_no_facts():
    assert parse("checks", "None.", "Good luck with it!") == []


@pytest.mark.parametrize(
    ("question", "closed", "vague"),
    [
        ("When was she born?", False, True),
        ("Where does it rise?", False, True),
        ("What is used to make these parts?", False, True),
        ("When did Nansen win his prize?", False, False),
        ("Was Raphael born in Florence?", True, False),
    ],
)
def test_questions_that_cannot_be_asked_blind_are_told(question, closed, vague):
    assert (is_closed(question), lacks_subject(question)) == (closed, vague)


@pytest.mark.parametrize(
    ("reply", "verdict", "fact"),
    [
        ("CONSISTENT. No one lives there", "consistent", "No one lives there"),
        ("**Consistent**", "consistent", ""),
        ("INCONSISTENT.", "inconsistent", ""),
        ("Not consistent", "inconsistent", ""),
        ("partially consistent. X", "partial", "X"),
        ("Maybe", "unverified", ""),
        ("", "unverified", ""),
        ("Consistent? No.", "unverified", ""),
        ("Consistent: no", "unverified", ""),
        ("Consistent, except for the year", "unverified", ""),
        ("Consistent with nothing", "unverified", ""),
    ],
)
def test_only_a_plain_consistent_is_read_as_consistent(reply, verdict, fact):
    assert parse("verdict", reply) == {"verdict": verdict, "fact": fact}


@pytest.mark.parametrize(
    ("name", "reply", "value"),
    [
        ("text", "It opened in 1932. It is 5", "It opened in 1932."),
        ("revision", "It opened in 1932. It is 5", "It opened in 1932."),
        ("list_text", "Emma, Persuasion, Mansf", "Emma, Persuasion"),
        ("items", "- Emma\n- Mansf", ["Emma"]),
        ("lines", "one\ntw", ["one"]),
        ("numbered", "1. Paris\n2. Lond", ["Paris"]),
        ("verdict", "CONSISTENT. It is", {"verdict": "unverified", "fact": ""}),
    ],
)
def test_a_cut_off_fragment_is_dropped(name, reply, value):
    assert parse(name, reply, finish="length") == value


def test_a_cut_off_plan_keeps_its_whole_lines():
    checks = parse(
        "checks", "In 1929, When was Hepburn born?\nIn Ixelles, Where w", finish="length"
    )
    assert [check["question"] for check in checks] == ["When was Hepburn born?"]


def test_a_skipped_number_does_not_shift_the_answers():
    assert parse("numbered", "Sure:\n1. Paris\n**3)** 1984") == ["Paris", None, "1984"]


PIECES = [
    *"?？,，.:|-*\"“'\n\t#>`\0", ", ", ". ", "? ", " | ", "\n\n", "1. ", "2) ", "- ", "```",
    "Who ", "Was ", "in which ", "None", "X", "CONSISTENT", "not ", "True", "Ada King", "York",
    " and ", "May 4, 1929", "1,200 km", "Dr. ", "İ", "ß", "東京", "{{ 7*7 }}", "\\1",
]  # fmt: skip
messy = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=20).map("".join)


@pytest.mark.parametrize("name", sorted(parsers()))
@given(messy, messy.filter(str.strip), st.sampled_from(["stop", "length"]))
def test_any_reply_is_read_or_refused(name, reply, passage, finish):
    with suppress(Unreadable):
        value = parse(name, reply, passage, finish, start=7)
        json.dumps(value)
        for check in value if parsers()[name].plans else []:
            assert 7 <= check["span"][0] <= check["span"][1] <= 7 + len(passage)
            assert check["question"] is None or check["question"].endswith("?")


@given(messy)
def test_a_question_is_always_part_of_its_line(text):
    split = split_at_question(text)
    for question in [*questions_in(text), *(split[1:2] if split else [])]:
        assert question[:-1] in text
        is_closed(question), lacks_subject(question)


@pytest.mark.parametrize(
    ("text", "remove", "edited"),
    [
        ("It is big. It is old. It is red.", 1, "It is big. It is red."),
        ("It is big.\n\nIt is old.\n\nIt is red.", 1, "It is big.\n\nIt is red."),
        ("1. It is big.\n2. It is old.\n3. It is red.", 0, "1. It is old.\n2. It is red."),
        ("# A\n\nIt is big.\n\n# B\n\nIt is old.", 0, "# B\n\nIt is old."),
        ("It is big.\n\n```\nx = 1\n```", 0, "```\nx = 1\n```"),
        ("# A\n\n- It is big.", 0, ""),
    ],
)
def test_removing_a_passage_leaves_tidy_layout(text, remove, edited):
    edits = [(span, text[slice(*span)]) for span in sentence_spans(text)]
    edits[remove] = (edits[remove][0], "")
    assert replace_passages(text, edits) == edited


LAYOUT = [" ", "\n", "\n\n", "\n- ", "\n2. ", "\n\n# Part\n\n", "\n> ", "\n\n```\nx\n```\n\n"]


@given(st.lists(st.tuples(st.sampled_from(LAYOUT), st.booleans()), min_size=1, max_size=8))
def test_exactly_the_kept_passages_survive_in_order(parts):
    text, edits = "", []
    for n, (layout, keep) in enumerate(parts):
        text += f"{layout}Fact{n} holds."
        edits.append(((len(text) - 12, len(text)), f"Fact{n} holds." if keep else ""))
    edited = replace_passages(text, edits)
    assert [w for w in edited.split() if "Fact" in w] == [new[:5] for _, new in edits if new]
    assert "\0" not in edited and edited.count("```") == text.count("```")


def template(tmp_path, source):
    (tmp_path / "t.j2").write_text(source)
    return Pack(tmp_path, []).template("t.j2")


@pytest.mark.parametrize("text", ["{{ 7*7 }}", "{# x", "{% raw", "</script>", "${strategy}"])
def test_a_query_stays_text_in_a_prompt(tmp_path, text):
    assert template(tmp_path, "Q: {{ query }}").render({"query": text})[0] == f"Q: {text}"


@pytest.mark.parametrize(
    ("source", "needs"),
    [
        ("{% if a %}{% set x = 1 %}{% else %}{% set x = 2 %}{% endif %}{{ x }}", {"a"}),
        ("{% if a %}{% set x, y = 1, 2 %}{% else %}{% set x = 2 %}{% endif %}{{ x }}", {"a"}),
        ("{% if a %}{% set x = 1 %}{% endif %}{{ x }}", {"a", "x"}),
        ("{% set x = x | upper %}{{ x }}", {"x"}),
        ("{% for x in a %}{% include 'x.j2' %}{% endfor %}", {"a"}),
        ("{% for x in a %}{% endfor %}{% include 'x.j2' %}", {"a", "x"}),
        ("{% extends 'x.j2' %}{% set x = a %}", {"a"}),
    ],
)
def test_a_template_needs_only_what_it_does_not_set(tmp_path, source, needs):
    (tmp_path / "x.j2").write_text("{{ x }}")
    assert set(template(tmp_path, source).uses.variables) == needs


def test_yaml_words_stay_words(tmp_path):
    (path := tmp_path / "a.yaml").write_text(
        "label: no\nstrategy: yes\non: 1:30\nday: 2020-01-02\nn: 3\nblind: false\n"
        "a: &a {x: 1}\nb: &b {x: 2, y: 2}\nc: {<<: [*a, *b], z: '3'}"
    )
    table = read_yaml(path, [])
    assert [*table.values()][:6] == ["no", "yes", "1:30", "2020-01-02", 3, False]
    assert (table["on"], table["c"]) == ("1:30", {"x": 1, "y": 2, "z": "3"})


def test_a_duplicate_key_is_an_error_with_its_line(tmp_path):
    (path := tmp_path / "a.yaml").write_text("a: 1\nb: 2\na: 3")
    read_yaml(path, problems := [])
    assert list(map(str, problems)) == [f"{path}:3: 'a' is also on line 1. Rename or remove one."]


YAML = [
    *"[]{},:-?|>'\"#\n\t%",
    ": ",
    "\n  ",
    "a",
    "&a ",
    "*a",
    "<<",
    "!!x ",
    "---\n",
    "1e9",
    "\x07",
]


@given(st.lists(st.sampled_from(YAML), max_size=15).map("".join))
def test_any_yaml_is_read_or_refused(tmp_path_factory, text):
    (path := tmp_path_factory.getbasetemp() / "fuzz.yaml").write_text(text)
    with suppress(SpecError):
        assert isinstance(read_yaml(path, []), dict)
