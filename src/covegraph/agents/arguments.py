"""Keeps the agent's own words, the arguments of its tool calls, out of the evidence.

An argument may say what a result is about. It may not supply what the reply asserts. So it counts
only where the reply uses it together with something that the tool added.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from covegraph.text.echoes import echoes, without
from covegraph.text.sentences import split_paragraph
from covegraph.text.words import NEGATIONS, SMALL_WORDS, Span, stems, words

_TERM_WORDS = 2  # too few to state a fact: "Pro", "wireless mouse"
_NAME_WORDS = 6  # the same, if none is in lower case: "Hampton Court Palace", "17 * 23 + 4"
_TELLING = 3  # added words that tell a document's sentence from "No results found for ..."
_KEY = re.compile(r"^[^:\n]{1,40}: ", re.MULTILINE)
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)|[。\n]")
_SET_OFF = re.compile(r"\W*$|[.?!]?['\"`’”»]")  # what follows an echo that ends or is quoted


def values_of(arguments: Any) -> Iterator[str]:
    """Every figure and sentence in them, however deep."""
    if isinstance(arguments, dict | list):
        for value in arguments.values() if isinstance(arguments, dict) else arguments:
            yield from values_of(value)
    elif arguments is not None and not isinstance(arguments, bool):
        for line in str(arguments).splitlines():
            yield from (line[start:end] for start, end in split_paragraph(line))


def is_phrase(value: str) -> bool:
    """Whether it could state a fact, as "Marie Curie born Paris" does."""
    said = [value[start:end] for _, start, end in words(value)]
    is_name = not any(word.islower() and word not in SMALL_WORDS for word in said)
    return len(said) > (_NAME_WORDS if is_name else _TERM_WORDS)


def is_figure(stem: str) -> bool:
    return stem[0].isdigit()


class Arguments:
    """Those of one call. `earlier` holds the phrases of others, which a tool may have stored."""

    def __init__(
        self,
        given: dict[str, Any],
        earlier: Sequence[str],
        result: str,
        reply: list[set[str]] | None,
    ) -> None:
        """`reply` has the stems of each sentence under check. None is a reply that uses it all."""
        values = list(dict.fromkeys(values_of(given)))
        self._reply = reply
        self._own_phrases = list(filter(is_phrase, values))
        self._phrases = _with_stems([*self._own_phrases, *earlier])
        self._said = {*stems(" ".join([*given, *values])), *NEGATIONS}
        self._values = set(stems(_KEY.sub("", result)))
        names = [value for value in values if not is_phrase(value)]
        # One name alone asserts nothing, and a wrong reply can be refuted only by way of it.
        subject = next(filter(_is_subject, names), None)
        added = self._values - self._said
        self._names = [name for name in names if name == subject or self._is_used(name, added)]
        self._withheld = _with_stems([name for name in names if name not in self._names])

    def cut_from(self, text: str) -> str:
        held = set(stems(text))  # a whole file may be an argument, so look only for what can match
        for phrase in [phrase for phrase, own in self._phrases.items() if own <= held]:
            spans = echoes(text, phrase)
            text = without(text, [span for span in spans if not self._is_stated(text, span)])
        for name in [name for name, own in self._withheld.items() if own <= held]:
            text = without(text, echoes(text, name))
        return text

    def subject(self, question: str) -> list[str]:
        """What a bare result is about: names, and of a search or query only the user's words."""
        asked = set(stems(question))
        is_answer = bool(self._values) and not self._values & self._said
        return self._names + [
            phrase[start:end]
            for phrase in self._own_phrases
            if is_answer and self._is_used(phrase, self._values, len(self._values))
            for stem, start, end in words(phrase)
            if stem in asked
        ]

    def _is_stated(self, text: str, span: Span) -> bool:
        """Whether the phrase is part of the tool's own sentence, as search words often are."""
        before = _SENTENCE_END.split(text[: span[0]])[-1]
        after = _SENTENCE_END.split(text[span[1] :], maxsplit=1)[0]
        added = set(stems(f"{before} {after}")) - self._said
        if _SET_OFF.match(after):
            return self._is_used(text[slice(*span)], added, _TELLING)
        if self._reply and any(map(is_figure, added)):  # it can refute a reply that has another
            added |= {stem for each in self._reply for stem in each - self._said if is_figure(stem)}
        return self._is_used(text[slice(*span)], added)

    def _is_used(self, value: str, added: set[str], at_least: int = 1) -> bool:
        """Whether the sentences of the reply that come closest to it repeat what the tool added."""
        if self._reply is None:
            return True
        wanted = set(stems(value))
        shared = [len(wanted & sentence) for sentence in self._reply]
        close = max(min(max(shared, default=0), len(wanted) / 2), 1)
        using = [sentence for sentence, n in zip(self._reply, shared, strict=True) if n >= close]
        return bool(using) and all(len(added & sentence) >= at_least for sentence in using)


def _with_stems(values: list[str]) -> dict[str, set[str]]:
    return {value: set(stems(value)) for value in values}


def _is_subject(name: str) -> bool:
    said = [name[start:end] for _, start, end in words(name)]
    is_one_thing = len(said) == 1 or not any(word.islower() for word in said)
    return 0 < len(said) <= _TERM_WORDS and is_one_thing and all(map(str.isalpha, said))
