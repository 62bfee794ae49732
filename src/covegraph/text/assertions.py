"""The parts of a sentence that a question can test."""

import re

from covegraph.text.clauses import JOINT
from covegraph.text.markup import prose_only
from covegraph.text.names import ORDINARY, name_spans
from covegraph.text.values import fact_spans, kind, mentions
from covegraph.text.words import Span, blank, fold

_DESCRIBED = re.compile(
    r"\b(?:is|was) an? (?:(?:former|retired|professional|renowned|famous|\|+) )*(?=[a-z])"
)
_WORD = re.compile(r" ?([a-z][a-z-]+)\b")
_LIST_LINK = re.compile(r"[\"”]?(?:,? and |,? or |,[\"”]? )(?:and )?(?:[Tt]he )?[\"“]?")
_ENDS_DESCRIPTION = re.compile(r"$|[,.;]")
_GOES_ON = re.compile(r" (?:of|that|made|(?!based|located)[a-z]{2,}ed)\b")  # "a process used to"
_PARTICIPLE = re.compile(r"[a-z]{3,}ing (?:it|its|that|the|an?|he|she|they|in|to)\b")
_PAIRED = re.compile(  # the "popular and" of "a popular and lively book"
    r"(?:[a-z]{2,}(?:ular|al|ive|ous|ful|ic|ing|ed|ble|ly)|large|small|great|rich|vast|strong|long"
    r"|short|simple|complex|ancient|important|prominent) and(?= [a-z-]+ [a-z])"
)
_PERIOD = re.compile(r"(.*\b\d{4})(?: ?[-–—] ?| to | and )(.*\b\d{4})")
_WEAK = re.compile(r"one|first|second|half|both|a \w+|(west|east|north|south)ern", re.IGNORECASE)
_ASKS_WHO = re.compile(r"\W*(who|which)\b", re.IGNORECASE)
_SCENERY = ("Earth", "Sun", "Moon")
_LONG_WORDS = 10
_FREE_WORDS = 4  # this many words after the last value say something of their own
_NEAR_CHARS = 20  # a joint this near the last value begins those words
_DESCRIPTION_WORDS = 3
_BETWEEN_NAMES = re.compile(r"(?:[|,;* ]|and)*(?:(?<=and )\|+\.)?")


def asserted_spans(sentence: str, query: str) -> list[Span]:
    """Names, dates, numbers and descriptions, in order, and then whatever else it says.

    A sentence with none of those is one assertion. A question or a lead-in is none, and nor
    are bare names without the query that they answer.
    """
    written, sentence = sentence, prose_only(sentence)
    if sentence.endswith(("?", "？")) or not re.search(r"\w", sentence):
        return []
    facts = [
        end for span in _joined(sentence, fact_spans(sentence)) for end in _ends(sentence, span)
    ]
    if not query and "|" not in written and _BETWEEN_NAMES.fullmatch(blank(sentence, facts)):
        return []
    spans = [span for span in facts if _is_news(sentence, span, query)]
    spans = sorted(spans + _descriptions(blank(sentence, facts)))
    end = len(sentence.rstrip(" .!。*"))
    if not spans:
        return [] if sentence.rstrip("*").endswith(":") else [(0, end)]
    joint = JOINT.search(sentence, spans[-1][1], end)
    start = joint.end() if joint and joint.start() - spans[-1][1] < _NEAR_CHARS else spans[-1][1]
    start = end - len(sentence[start:end].lstrip(' ,)"”*|'))
    words = [word for word in fold(sentence[start:end]).split() if word not in ORDINARY]
    return [*spans, (start, end)] if len(words) >= _FREE_WORDS else spans


def listed_with(sentence: str, spans: list[Span]) -> list[Span]:
    """For each span, the whole "A, B and C" that it is part of, or else itself."""
    runs: list[list[Span]] = []
    for span in spans:
        linked = runs and _LIST_LINK.fullmatch(sentence, runs[-1][-1][1], span[0])
        if linked and kind(sentence[slice(*span)]) == kind(sentence[slice(*runs[-1][-1])]):
            runs[-1].append(span)
        else:
            runs.append([span])
    return [(run[0][0], run[-1][1]) for run in runs for _ in run]


def _joined(sentence: str, spans: list[Span]) -> list[Span]:
    """Makes one value of "3-4 minutes", "in Revere, Massachusetts" or "Council on Aging"."""
    joined: list[Span] = []
    for start, end in spans:
        first, last = joined[-1] if joined else (0, 0)
        link = sentence[last:start] if joined else ""
        two_names = link and kind(sentence[first:last]) == kind(sentence[start:end]) == "name"
        in_list = re.match(r",? (and|or) [A-Z]", sentence[end:])
        is_place = link == ", " and sentence[:first].endswith((" in ", " from ")) and not in_list
        if link in ("-", "–", ".") or (two_names and (is_place or link == " on ")):
            joined[-1] = first, end
        else:
            joined.append((start, end))
    return joined


def _ends(sentence: str, span: Span) -> list[Span]:
    """A period is two dates, since a question asks when it began or when it ended."""
    period = _PERIOD.fullmatch(sentence, *span)
    return [period.span(1), period.span(2)] if period else [span]


def _is_news(sentence: str, span: Span, query: str) -> bool:
    """False for what the sentence is about, as opposed to what it says of that."""
    start, end = span
    text = sentence[start:end]
    if _WEAK.fullmatch(text):
        return False
    if kind(text) != "name":
        return True
    if text in _SCENERY and len(sentence.split()) >= _LONG_WORDS:
        return False  # it is seldom the point of a sentence that long
    if not re.search(r"\w", sentence[end:]) and mentions(sentence[:start], text):
        return True  # "The capital of Brazil is Brazil."
    # The query's first name is its topic. A later one may be a false premise, so it is tested.
    topic = next((query[a:b] for a, b in name_spans(query) if fold(query[:a])), query)
    if mentions(topic, text) or sentence[end : end + 2] in ("'s", "’s"):
        return False
    if not re.fullmatch(r"[\W_]*(The |An? )?", sentence[:start]):
        return True
    return bool(_ASKS_WHO.match(query)) and not set(fold(text).split()) & set(fold(query).split())


def _descriptions(sentence: str) -> list[Span]:
    """The "poet" and "stage actor" of "She was an Irish poet and stage actor who ..."."""
    spans: list[Span] = []
    link = _DESCRIBED.search(sentence)
    while link:
        start = link.end()
        end = paired.end() if (paired := _PAIRED.match(sentence, start)) else start
        if link[0] == ", " and _PARTICIPLE.match(sentence, start):
            break
        while (word := _WORD.match(sentence, end)) and word[1] not in ORDINARY:
            end = word.end()
            if any(stop.match(sentence, end) for stop in (_ENDS_DESCRIPTION, _GOES_ON, JOINT)):
                break
        words = len(sentence[start:end].split()) - 2 * bool(paired)
        if not 0 < words <= _DESCRIPTION_WORDS or _GOES_ON.match(sentence, end):
            return [] if link[0] == ", " else spans  # "a vast, powerful state that"
        spans.append((start, end))
        link = _LIST_LINK.match(sentence, end)
    return spans
