"""From the statements on offer to claims that leave nothing of a sentence or a query untested."""

from covegraph.claims.record import Claim
from covegraph.text import coverage
from covegraph.text.questions import YES_OR_NO, is_closed
from covegraph.text.words import NEGATIONS, mentions, stems, words

SLOT = "___"  # stands for any item of a list
_REQUEST = "name list give tell me please some few several example kind type thing people animal"


def covering_sentence(offered: list[Claim], text: str, said: str, context: str) -> list[Claim]:
    """Each has its span in `text`. If any word is left out, the last is the whole sentence."""
    stated = coverage.stated_words(text, said)
    wanted = {word.stem for word in stated}

    def left_out(claims: list[Claim]) -> set[str]:
        return wanted.difference(*(stems(claim["statement"]) for claim in claims))

    distinct = {claim["statement"]: claim for claim in offered}.values()
    kept = [c for c in distinct if coverage.is_faithful(c["statement"], said, context)]
    kept = [claim for claim in kept if not wanted or left_out([claim]) != wanted]
    if not wanted and (reply := YES_OR_NO.match(said)) and reply[2]:
        kept = [_denied(c) for c in kept if not _strays(c["statement"], context)]
    if left_out(kept):  # a word of a statement's own may be standing in for the missing one
        kept = [c for c in kept if not coverage.added_words(c["statement"], said, context)]
    if left_out(kept) & NEGATIONS:  # without it, a statement says the opposite
        kept = []
    answered_for = [set(stems(claim["statement"])) for claim in kept]
    if (left := left_out(kept)) or not kept:
        missing = [word for word in words(said) if word.stem in left]
        value = said[missing[0].start : missing[-1].end] if kept and missing else None
        asked = list(dict.fromkeys(filter(None, (claim["question"] for claim in distinct))))
        kept.append(Claim(statement=said, whole=True, value=value, question=None, questions=asked))
        answered_for.append(left)
    spans = coverage.tile(text, stated, answered_for)
    return [claim | {"span": list(span)} for claim, span in zip(kept, spans, strict=True)]


def _strays(statement: str, query: str) -> bool:
    return bool(set(stems(statement)) - set(stems(query)) - NEGATIONS)


def _denied(claim: Claim) -> Claim:
    """What a bare "No" says, where the model has only restated its question."""
    if NEGATIONS & set(stems(claim["statement"])):
        return claim
    return claim | {"statement": f"It is not true that {claim['statement']}"}


def covering_query(offered: list[Claim], query: str) -> list[Claim]:
    """What must hold of an item. If any word is left out, so must "it answers the query"."""
    tests = [c for c in offered if SLOT in c["statement"]]
    tests = [c for c in tests if not coverage.new_names(c["statement"], query)]
    if mentions(" ".join([_REQUEST, *(test["statement"] for test in tests)]), query) and tests:
        return tests
    whole = Claim(statement=f"{query} {SLOT}", value=None, question=query)
    return [*(test for test in tests if SLOT in (test["question"] or "")), whole]


def about(item: str, test: Claim, query: str) -> Claim:
    """Where the question does not name the item, the item is the answer that it withholds."""
    question = test["question"] or query
    if is_closed(question) and SLOT in question:  # it would state the fact, for every item
        question = f"What is {SLOT}?"
    return Claim(
        claim=item,
        item=item,
        statement=test["statement"].replace(SLOT, item),
        question=question.replace(SLOT, item),
        value=test["value"] if SLOT in question else item,
        cove_calls=test.get("cove_calls", {}),
    )
