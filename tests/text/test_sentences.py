import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covegraph import limits
from covegraph.text.sentences import chunk_spans, sentence_spans

MARKDOWN = """\
# Bridges. A survey

The bridge opened
in 1932. It is **long.** It is *grey*.

- It has 8 lanes
- It has a path. People walk it.
  1. Nested too

> It was quoted
> on two lines.

```python
print("Not prose. At all.")
```

    indented = "code"

---

<div>Raw. HTML.</div>

| Name | Year |
|------|------|
| Tyne | 1928 |
"""


def pieces(text, spans=sentence_spans):
    return [text[start:end] for start, end in spans(text)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. J. R. R. Tolkien left the U.K. in 1916.", "He returned."],
        ["The bridge opened in 1932"],
        ["It was Apollo 11.", "It cost $3.5 billion, e.g. for fuel."],
        ["东京是首都。", "它很大！"],
        ["Zoë 😀 left.", "Émile stayed."],
        ["Call `a. B` first.", "**Then** wait."],
        ["1984.", "That was the year."],
        ["42."],
        [],
    ],
)
def test_prose_splits_at_sentence_ends_only(sentences):
    assert pieces(" ".join(sentences)) == sentences


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_markdown_yields_its_prose_and_none_of_its_layout(newline):
    found = pieces(MARKDOWN.replace("\n", newline))

    assert [sentence.replace(newline, "\n") for sentence in found] == [
        "The bridge opened\nin 1932.",
        "It is **long.**",
        "It is *grey*.",
        "It has 8 lanes",
        "It has a path.",
        "People walk it.",
        "Nested too",
        "It was quoted\n> on two lines.",
        "Raw.",
        "HTML.",
        "Tyne | 1928",
    ]


def test_round_bullets_are_list_markers():
    assert pieces("Facts:\n• It is old\n• It is tall") == ["Facts:", "It is old", "It is tall"]


def test_a_paragraph_of_twenty_thousand_words_splits_like_a_short_one():
    sentences = [f"Dr. J. Smith left the U.K. in {year} alone." for year in range(2300)]

    assert pieces(" ".join(sentences)) == sentences


def test_chunks_hold_whole_sentences_from_one_paragraph():
    text = "He came home. She left town. They met again.\n\nIt ended."

    assert pieces(text, lambda text: chunk_spans(text, words=6)) == [
        "He came home. She left town.",
        "They met again.",
        "It ended.",
    ]


FRAGMENTS = [*"\n\r\t\0\x0b\x85\ud800 .*_`|>#。é", "- ", "1. ", "```", "Dr. ", "It is", "|-|-|\n"]
FRAGMENTS += ["# ", "===", "    ", "<p>", "</p>", "<pre>", "<!--"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=30).map("".join))
def test_spans_are_in_order_and_inside_any_text(text):
    for spans in sentence_spans(text), sentence_spans(text, headings=True), chunk_spans(text, 3):
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        assert edges == sorted(edges)
        assert all(start < end for start, end in spans)


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join))
def test_taking_in_headings_loses_no_other_sentence(text):
    assert set(sentence_spans(text)) <= set(sentence_spans(text, headings=True))


def test_a_heading_gives_its_sentences_without_its_marks():
    text = "## Bridges. A survey ##\n\nOld ones\n---\n\nIt ended."

    found = pieces(text, lambda text: sentence_spans(text, headings=True))

    assert found == ["Bridges.", "A survey", "Old ones", "It ended."]


@pytest.mark.parametrize("unit", ["Paris in 1870 and ", "a"])
def test_an_endless_sentence_is_checked_whole_in_parts(unit):
    text = unit * (10 * limits.SENTENCE_CHARS // len(unit))

    parts = pieces(text)

    assert max(map(len, parts)) <= limits.SENTENCE_CHARS
    assert "".join(parts).replace(" ", "") == text.replace(" ", "")


def test_a_german_ordinal_ends_no_sentence():
    text = "Sie kam am 3. Mai an. Sie blieb."

    assert [text[a:b] for a, b in sentence_spans(text)] == ["Sie kam am 3. Mai an.", "Sie blieb."]
