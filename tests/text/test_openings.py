import zlib
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covegraph.text.edits import replace_passages
from covegraph.text.openings import settled_ends, through_last_sentence
from covegraph.text.sentences import sentence_spans
from covegraph.text.tasks import choose_task, stays_prose
from tests.drafts import cut_drafts


@pytest.mark.parametrize(
    ("text", "settled"),
    [
        ("It is red. It i", "It is red."),
        ("It is red. I", ""),
        ("Ask Dr. Smith about", ""),
        ("It is red. [doc:3, page", ""),
        ("It is red. [1] It is", "It is red. [1]"),
        ('He said "Go. Now we', ""),
        ("| a | b |\n|---|---|\n| 1 | one |\n| 2 |", "| a | b |\n|---|---|\n| 1 | one |"),
        ("Run this.\n\n```sh", "Run this."),
        ("它是红的。它", "它是红的。"),
    ],
)
def test_a_sentence_is_settled_once_the_next_has_shown_itself(text, settled):
    assert text[: max(settled_ends(text), default=0)] == settled


def edited(text, seed):
    def edit(sentence):
        choices = ["", sentence, sentence.replace("a", "A")]
        return choices[zlib.crc32(f"{seed}{sentence}".encode()) % 3]

    return replace_passages(text, [(s, edit(text[slice(*s)])) for s in sentence_spans(text, True)])


@settings(max_examples=150)
@given(cut_drafts(), st.integers(0, 20))
def test_whatever_is_edited_later_a_settled_opening_opens_the_whole(pieces, seed):
    whole, known = "".join(pieces), 0
    for heard in accumulate(pieces):
        for end in settled_ends(heard, known):
            known = end
            spans = sentence_spans(heard[:known], headings=True)
            assert spans == sentence_spans(whole, headings=True)[: len(spans)]
            assert edited(whole, seed).startswith(
                through_last_sentence(edited(heard[:known], seed))
            )


@pytest.mark.parametrize(
    ("opening", "rest", "task"),
    [
        ("Mars has two small moons. Both ", "are rocks:\n- Phobos\n- Deimos", "longform"),
        ("Mars has two small moons.\n- Phobos\n- ", "Deimos", "qa"),
        ("Mars has two small moons. They are:\n", "- Phobos\n- Deimos", "qa"),
        ("- **Phobos:** 22 km wide\n- Deimos: ", "12 km", "longform"),
        ("Sure! Here ", "they are:\n- Phobos\n- Deimos", "qa"),
    ],
)
def test_an_opening_is_prose_for_good_only_if_no_list_can_follow_from_it(opening, rest, task):
    assert choose_task("Which moons orbit Mars?", opening + rest) == task
    assert stays_prose("Which moons orbit Mars?", opening) == (task == "longform")
