"""Who or what a sentence is about, and the pronouns that stand for it."""

import re

from covegraph.text.names import ORDINARY, name_spans
from covegraph.text.words import PARTICLES, vocabulary

_PRONOUN = re.compile(r"\b(he|she|it|they|him|his|her|its|their|them|this|these)\b", re.IGNORECASE)
_OPENING = re.compile(r"(?:^(He|She|It|They)|(?<=, )(he|she)|^(?:His|Her|Its|Their))(?= )")
_REQUEST = vocabulary("tell me bio biography write give describe explain did do does are be will")


def topic_of(query: str) -> str:
    """The query's key words. Shown the query itself, a small planner just asks it again."""
    words = [word.strip("?!.,") for word in query.split()[:40]]
    kept = [w for w in words if w.lower() not in (ORDINARY | _REQUEST) - PARTICLES or w.isupper()]
    return " ".join(kept).removeprefix("of ")


def has_pronoun(sentence: str) -> bool:
    return bool(_PRONOUN.search(sentence))


def subject_of(sentence: str) -> str | None:
    """The name that opens a sentence, which a pronoun in the next would stand for."""
    names = [end for start, end in name_spans(sentence)[:1] if sentence[:start] in ("", "The ")]
    return sentence[: names[0]] if names else None


def naming(subject: str, sentence: str) -> str:
    """The sentence with `subject` in place of its opening pronoun."""
    return _OPENING.sub(lambda word: subject if word.lastindex else f"{subject}'s", sentence, 1)
