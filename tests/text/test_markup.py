"""Rewording keeps a sentence's markup, and its statements' spans cover it."""

from hypothesis import given
from hypothesis import strategies as st

from covegraph.text.coverage import stated_words, tile
from covegraph.text.markup import plain
from covegraph.text.rewording import reworded
from covegraph.text.words import stems

WORDS = ["Curie", "was", "born", "in", "Paris", "1867", "2.75", "and", "not", "left", "Łódź"]
DRESSES = ["{}", "{}", "**{}**", "*{}*", "[{}](a.md)", "<b>{}</b>", "{}[1]"]
PIECES = [
    *WORDS,
    " ",
    " ",
    "**",
    "*",
    "[",
    "](a.md)",
    "[1]",
    "<b>",
    "`",
    "|",
    ".",
    ",",
    "长江",
    "\n",
]
messy = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
dressed = st.lists(
    st.tuples(st.sampled_from(DRESSES), st.sampled_from(WORDS)),
    min_size=1,
    max_size=8,
    unique_by=lambda pair: pair[1],
)


def sentence(pairs):
    return " ".join(dress.format(word) for dress, word in pairs) + "."


@given(messy, messy)
def test_any_rewording_reads_as_its_wording(text, wording):
    result, _ = reworded(text, wording)

    assert plain(wording) in (result, plain(result))


@given(dressed.map(sentence))
def test_the_same_wording_changes_nothing(text):
    assert reworded(text, plain(text)) == (text, [])


@given(dressed, st.data())
def test_a_new_word_takes_the_dress_of_the_old_one_but_not_its_link(pairs, data):
    at = data.draw(st.integers(0, len(pairs) - 1))
    dress, old = pairs[at]
    new = sentence([*pairs[:at], ("{}" if "a.md" in dress else dress, "Ulm"), *pairs[at + 1 :]])

    assert reworded(sentence(pairs), plain(new)) == (new, [(old, "Ulm")])


@given(dressed.map(sentence), st.lists(st.lists(st.sampled_from(WORDS)), min_size=1, max_size=4))
def test_the_spans_of_any_statements_cover_their_sentence(text, statements):
    held = [set(stems(" ".join(statement))) for statement in statements]

    spans = tile(text, stated_words(text, plain(text)), held)

    assert len(spans) == len(statements)
    assert all(0 <= start < end <= len(text) for start, end in spans)
    covered = {at for span in spans for at in range(*span)}
    assert {sign for at, sign in enumerate(text) if at not in covered} <= set(" ,")
