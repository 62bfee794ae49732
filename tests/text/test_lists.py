import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covegraph.text.lists import is_list, item_spans, list_items, remove_items

CHATTY = """\
Sure! Here are some:

1. **Ada Lovelace** - an English writer
2) Alan Turing (1912-1954)

- Grace Hopper: a naval officer, and more
* ada lovelace, and
* "Edsger Dijkstra".

Let me know if you want more!"""


@pytest.mark.parametrize(
    ("text", "items"),
    [
        (CHATTY, "Ada Lovelace|Alan Turing|Grace Hopper|Edsger Dijkstra"),
        ("Sammy Davis, Jr.\nEarth, Wind & Fire", "Sammy Davis, Jr.|Earth, Wind & Fire"),
        ('"Sammy Davis, Jr.", "Earth, Wind & Fire"', "Sammy Davis, Jr.|Earth, Wind & Fire"),
        ("Paris, Texas\nBlood, Sweat & Tears", "Paris, Texas|Blood, Sweat & Tears"),
        ('"Help," "Girl," and "Yesterday."', "Help|Girl|Yesterday"),
        ("1,200 km", "1,200 km"),
        ("May 4, 1929, Washington, D.C., Acme, Inc.", "May 4, 1929|Washington, D.C.|Acme, Inc."),
        ("Apollo 11. It landed", "Apollo 11. It landed"),
        ("Apollo 11. It landed\n50 Cent\n1984", "Apollo 11. It landed|50 Cent|1984"),
        ("1. 50 Cent\n2. 1984\n3. 3.14", "50 Cent|1984|3.14"),
        ("1984.", "1984"),
        ("42.", "42"),
        ("1. Oslo 2. Rome 3. Bern", "Oslo|Rome|Bern"),
        ("The three colours are red, green and blue.", "red|green|blue"),
        ("Sure! Here are some: Oslo, Rome, and Bern. Hope this helps!", "Oslo|Rome|Bern"),
        ("Sure, here are two: Oslo and Rome", "Oslo|Rome"),
        ("They are Oslo, Rome and Bern.", "Oslo|Rome|Bern"),
        ("Oslo, Rome and Bern are capitals.", "Oslo|Rome|Bern"),
        ("Oslo, Rome, Bern, etc.", "Oslo|Rome|Bern"),
        ("Oslo\nRome\n\nBoth cities lie in western Europe.", "Oslo|Rome"),
        ("Paris. It is the capital.", "Paris"),
        ("The capital of France is Paris.", "Paris"),
        ("Lyon, France; Turin, Italy; and Graz", "Lyon, France|Turin, Italy|Graz"),
        ("Ann (poet, critic), Bo (painter)", "Ann|Bo"),
        ("France and Germany", "France|Germany"),
        ("Cuba, Trinidad and Tobago", "Cuba|Trinidad and Tobago"),
        ("Harry Potter and the Goblet of Fire", "Harry Potter and the Goblet of Fire"),
        ("Star Wars: A New Hope, Alien", "Star Wars: A New Hope|Alien"),
        ("- Alien: Covenant\n- Dune: Part Two", "Alien: Covenant|Dune: Part Two"),
        ("J. R. R. Tolkien, C. S. Lewis.", "J. R. R. Tolkien|C. S. Lewis"),
        ("1. Oslo\n   - in Norway\n2. Rome\n   - in Italy", "Oslo|Rome"),
        ("- Cities:\n  - Oslo\n  - Rome", "Oslo|Rome"),
        ("**1. Oslo**\n**2. Rome**", "Oslo|Rome"),
        ('["Oslo", "Rome"]', "Oslo|Rome"),
        ("东京、大阪、京都。", "东京|大阪|京都"),
    ],
)
def test_a_reply_yields_just_its_items_once_each(text, items):
    assert list_items(text) == items.split("|")


@pytest.mark.parametrize("text", ["", " \n", "Sure! Here are some:", "- \n- "])
def test_a_reply_may_have_no_items(text):
    assert list_items(text) == []


def test_spans_include_repeats():
    assert item_spans("Oslo, Rome, oslo") == [(0, 4), (6, 10), (12, 16)]


@pytest.mark.parametrize(
    "text",
    [
        "Oslo, Rome, Be",
        "Oslo, Rome,",
        "Oslo, Rome and",
        "Oslo, Rome, J.",
        "1. Oslo\n2. Rome\n3. **Be",
        "1. Oslo\n2. Rome\n3.",
        "- Oslo\n- Rome\n\nLet me kn",
    ],
)
def test_the_fragment_of_a_cut_reply_is_no_item(text):
    assert list_items(text, cut=True) == ["Oslo", "Rome"]


@pytest.mark.parametrize(
    ("text", "drop", "left"),
    [
        ("A, B, C", {0}, "B, C"),
        ("A, B, C and D.", {3}, "A, B and C."),
        ("A, B, and C.", {1}, "A and C."),
        ("They are A, B and C.", {0, 2}, "They are B."),
        ("Acme Inc., Bolt.", {1}, "Acme Inc."),
        ('"A," "B," and "C."', {2}, '"A" and "B."'),
        ("Some:\n1. A - x\n2. B - y\n3. C\n\nEnjoy!", {0}, "Some:\n1. B - y\n2. C\n\nEnjoy!"),
        ("1. A\n   more\n\n2. B\n\n3. C\n", {0, 2}, "1. B\n"),
        ("1. A,\n2. B,\n3. C, and\n4. D", {3}, "1. A,\n2. B, and\n3. C"),
        ("- A\r\n- B\r\n- C", {1}, "- A\r\n- C"),
        ("Old:\n- A\n\nNew:\n- B\n- C", {0}, "New:\n- B\n- C"),
        ("Old:\n- A\n\nNew:\n- B\n- C", {1, 2}, "Old:\n- A"),
        ("Here are some:\n- A\n- B", {0, 1}, ""),
        (CHATTY, set(), CHATTY),
    ],
)
def test_removing_items_mends_the_list(text, drop, left):
    assert remove_items(text, drop, {}) == left


def test_a_replacement_keeps_the_emphasis_and_loses_the_old_gloss():
    text = "1. **Oslo** - in Norway\n2. **Rome** - in Italy"

    assert remove_items(text, set(), {0: "Bern"}) == "1. **Bern**\n2. **Rome** - in Italy"


@pytest.mark.parametrize(
    "text",
    [CHATTY, "Oslo, Rome", "Oslo.", "off the coast of Peru", "The colours are red and blue."],
)
def test_short_items_and_phrases_are_lists(text):
    assert is_list(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "The bridge opened in 1932",
        "Marie Curie was born in Warsaw, Poland, in 1867.",
        "Water boils at 100 degrees.",
        "The Curies were physicists and chemists. They won a prize in 1903. Pierre died in 1906.",
        "- She was born in Warsaw.\n- She moved to Paris.",
        "```\nx = 1\n```",
    ],
)
def test_prose_is_no_list(text):
    assert not is_list(text)


quick = settings(derandomize=True, deadline=None, max_examples=300)
FRAGMENTS = [*'\n\r ,;.:"()*[]', ", ", " and ", "- ", "1. ", " 2. ", "**", "Oslo", " are ", "Sure!"]


@quick
@given(
    st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=25).map("".join),
    st.sets(st.integers(0, 4)),
)
def test_spans_are_in_order_and_inside_any_text(text, drop):
    spans = item_spans(text)

    edges = [0, *(edge for span in spans for edge in span), len(text)]
    assert edges == sorted(edges)
    assert item_spans(text, cut=True) in (spans, spans[:-1])
    assert (remove_items(text, drop, {0: "x"}) == "") == drop.issuperset(range(len(spans)))
    assert spans or not is_list(text)


@quick
@given(
    st.permutations(["Oslo", "50 Cent", "1,200 km", "Sammy Davis, Jr.", "May 4, 1929", "Zoë"]),
    st.sampled_from([("{1}", ", "), ("{1}", "; "), ("{0}. **{1}** - x", "\n"), ("- {1}", "\n\n")]),
    st.sets(st.integers(0, 5)),
)
def test_what_is_left_reads_back_as_the_items_that_were_kept(names, layout, drop):
    form, separator = layout
    text = separator.join(form.format(number, name) for number, name in enumerate(names, 1))

    kept = [name for index, name in enumerate(names) if index not in drop]
    assert list_items(remove_items(text, drop, {})) == kept
