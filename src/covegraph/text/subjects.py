"""Who or what a sentence is about, and the pronouns that stand for it."""

import re

from covegraph.text.names import name_spans

_PRONOUN = re.compile(r"\b(he|she|it|they|him|his|her|its|their|them|this|these)\b", re.IGNORECASE)
_OPENING = re.compile(r"(?:^(He|She|It|They)|(?<=, )(he|she)|^(?:His|Her|Its|Their))(?= )")


def has_pronoun(sentence: str) -> bool:
    return bool(_PRONOUN.search(sentence))


def subject_of(sentence: str) -> str | None:
    """The name that opens a sentence, which a pronoun in the next would stand for."""
    names = [end for start, end in name_spans(sentence)[:1] if sentence[:start] in ("", "The ")]
    return sentence[: names[0]] if names else None


def naming(subject: str, sentence: str) -> str:
    """The sentence with `subject` in place of its opening pronoun."""
    return _OPENING.sub(lambda word: subject if word.lastindex else f"{subject}'s", sentence, 1)
