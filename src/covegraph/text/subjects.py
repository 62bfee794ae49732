"""Who or what a sentence is about, and the pronouns that stand for it."""

import re

from covegraph.text.names import ORDINARY, is_impersonal, name_spans
from covegraph.text.words import PARTICLES, vocabulary

_PRONOUN = re.compile(r"\b(he|she|it|they|him|his|her|its|their|them|this|these)\b", re.IGNORECASE)
_OPENING = re.compile(r"(?:^(He|She|It|They)|(?<=, )(he|she)|^(?:His|Her|Its|Their))(?= )")
_REQUEST = vocabulary("tell me bio biography write give describe explain did do does are be will")
_TOPIC_WORDS = 40


def topic_of(query: str) -> str:
    """The query's key words. Shown the query itself, a small planner just asks it again."""
    words = [word.strip("?!.,") for word in query.split()[:_TOPIC_WORDS]]
    kept = [w for w in words if w.lower() not in (ORDINARY | _REQUEST) - PARTICLES or w.isupper()]
    return " ".join(kept).removeprefix("of ")


def has_pronoun(sentence: str) -> bool:
    return bool(_PRONOUN.search(sentence))


def subject_of(sentence: str) -> str | None:
    """The name that opens a sentence, which a pronoun in the next would stand for."""
    names = [end for start, end in name_spans(sentence)[:1] if sentence[:start] in ("", "The ")]
    return sentence[: names[0]] if names else None


def naming(subject: str, sentence: str) -> str:
    """The sentence with `subject` in place of its opening pronoun, if that can stand for it."""
    if not (pronoun := _OPENING.search(sentence)):
        return sentence
    if pronoun[0].lower() in ("he", "she", "his", "her"):
        fits = not is_impersonal(subject)
    else:  # several plain words are most often a person's name
        fits = is_impersonal(subject) or " " not in subject
    name = subject if pronoun.lastindex else f"{subject}'s"
    return sentence[: pronoun.start()] + name + sentence[pronoun.end() :] if fits else sentence
