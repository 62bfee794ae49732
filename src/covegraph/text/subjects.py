"""Who or what a sentence is about, and the pronouns that stand for it."""

import re

from covegraph.text.names import ORDINARY, is_impersonal, name_spans
from covegraph.text.words import PARTICLES, vocabulary

_PRONOUN = re.compile(r"\b(he|she|it|they|him|his|her|its|their|them|this|these)\b", re.IGNORECASE)
_OPENING = re.compile(r"(?:^(He|She|It|They)|(?<=, )(he|she)|^(?:His|Her|Its|Their))(?= )")
_THING = re.compile(r"(?:An?|The) [a-z]+(?: [a-z]+)??(?= (?:is|was|are|were|has|have|had|can) )")
_POINTS_BACK = re.compile(r"(?:This|These|Those|That|Such) (?![A-Z])")
_POINTS_AT_THINGS = re.compile(r"\b([Tt])hese (?=[a-z]{2,}[^s]s\b)")
_CONNECTIVE = re.compile(
    r"(?:However|Also|Additionally|Moreover|Furthermore|Instead|Therefore|Thus|As a result), (\w)"
)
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
    """The name or thing that opens a sentence, which a pronoun in the next would stand for."""
    names = [end for start, end in name_spans(sentence)[:1] if sentence[:start] in ("", "The ")]
    thing = _THING.match(sentence)
    return sentence[: names[0]] if names else thing[0] if thing else None


def after_a_gap(sentence: str) -> str:
    """The sentence as it can stand when the one before has gone, or "" if it speaks of that."""
    sentence = _POINTS_AT_THINGS.sub(r"\1he ", sentence, count=1)
    if link := _CONNECTIVE.match(sentence):
        return after_a_gap(link[1].upper() + sentence[link.end() :])
    return "" if _POINTS_BACK.match(sentence) else sentence


def naming(subject: str, sentence: str) -> str:
    """The sentence with `subject` in place of its opening pronoun, if that can stand for it."""
    if not (pronoun := _OPENING.search(sentence)):
        return sentence
    is_thing = is_impersonal(subject) or subject.startswith(("A ", "An "))
    if pronoun[0].lower() in ("he", "she", "his", "her"):
        fits = not is_thing
    else:  # several plain words are most often a person's name
        fits = is_thing or " " not in subject
    name = subject if pronoun.lastindex else f"{subject}'s"
    return sentence[: pronoun.start()] + name + sentence[pronoun.end() :] if fits else sentence
