"""Tells a system prompt that holds the app's passages from one that only gives instructions."""

from covegraph.agents.arguments import is_figure
from covegraph.text.sentences import sentence_spans
from covegraph.text.words import stems

_FIGURES = 2  # so many sentences with a figure make it reference text, whatever the turn is about
_SHARE = 1 / 3  # of the words of a sentence in the turn


def bears_on(prompt: str, turn: str) -> bool:
    """`turn` is the question and the reply. An invented fact may share no word with the prompt."""
    stated, said = _sentences(prompt), _sentences(turn)
    if sum(map(_has_figure, stated)) >= _FIGURES:
        return True
    return any(
        len(ours & theirs) >= max(len(ours) * _SHARE, 1 if _has_figure(theirs) else 2)
        for theirs in stated
        for ours in said
    )


def _sentences(text: str) -> list[set[str]]:
    """By lines, so that JSON and indented passages, which Markdown takes for code, count too."""
    lines = [line.strip() for line in text.splitlines()]
    sentences = (line[slice(*span)] for line in lines for span in sentence_spans(line, True))
    return [set(filter(_is_telling, stems(sentence))) for sentence in sentences]


def _is_telling(stem: str) -> bool:
    return len(stem) > 2 or not (stem.isascii() and stem.isalpha())


def _has_figure(sentence: set[str]) -> bool:
    return any(map(is_figure, sentence))
