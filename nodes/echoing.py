"""Whether a longer blind answer says what a claim says."""

from covegraph.errors import ModelError
from covegraph.extend import Step
from covegraph.text.names import ORDINARY
from covegraph.text.opposites import are_opposed
from covegraph.text.questions import is_closed
from covegraph.text.sentences import sentence_spans
from covegraph.text.values import compare, kind, mentions
from covegraph.text.words import fold, stems

from .claim_record import Check, clause_of
from .map import Record
from .one_word import chance_of_yes

_SHARED = 0.4  # of a clause's own words, which the answer must use too
_NEAREST = 2  # sentences of the answer, over which those words may be spread
_SHORT_WORDS = 3  # a phrase this short has to be in the answer word for word
_BASE, _FOR_WORDS = 0.2, 0.4  # the confidence, and what sharing all words adds to it
_CONTRADICTED = 0.3  # the judge's chance of "they agree" below which shared words count for nothing


async def echo(
    step: Step, same: str, claim: Check, part: Record, question: str, answer: str
) -> tuple[float, str]:
    """The confidence that the answer gives the claim, and its sentence that comes closest."""
    value, clause = claim.get("item") or claim["value"], clause_of(claim, part)
    if kind(value) in ("name", "date") and mentions(question, value):
        return 0, ""  # an answer repeats its question's premises, true or not
    sentences = [answer[start:end] for start, end in sentence_spans(answer)]
    exact = kind(value) != "phrase" or len(value.split()) <= _SHORT_WORDS
    if exact:  # the value must be there, and be said of the same thing
        sentences = [sentence for sentence in sentences if compare(value, sentence) == "agree"]
    words = own_words(clause, question) - (own_words(value) if exact else set())
    if not sentences or not (exact or own_words(clause) & own_words(answer)):
        return 0, ""
    if not (exact or words or is_closed(question)):
        return 0, ""  # it only repeats the question
    nearest = sorted(sentences, key=lambda sentence: -len(words & own_words(sentence)))
    best, passage = nearest[0], nearest[: 1 if exact else _NEAREST]
    shared = len(words & own_words(" ".join(passage))) / len(words) if words else 1.0
    if shared < _SHARED or (not exact and any(are_opposed(clause, each) for each in passage)):
        return 0, ""
    given = {"question": question, "answer": best, "value": part["passage"]}
    try:
        agree = exact or await chance_of_yes(step, same, given, None, unreadable=0)
    except ModelError as error:
        step.problem(str(error))
        return 0, ""
    return (_BASE + _FOR_WORDS * shared, best) if agree >= _CONTRADICTED else (0, "")


def own_words(text: str, question: str = "") -> set[str]:
    """The stems that carry meaning, less those that the question supplied."""
    words = [word for word in fold(text).split() if word not in ORDINARY]
    return set(stems(" ".join(words))) - set(stems(question))
