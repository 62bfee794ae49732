import asyncio

from pydantic import Field

from covegraph.errors import ModelError
from covegraph.extend import Expression, Flow, Lineage, Node, Step, TemplateName, node_kind
from covegraph.text.names import ORDINARY
from covegraph.text.sentences import sentence_spans
from covegraph.text.values import compare, kind, mentions
from covegraph.text.words import fold, stems

from .claim_record import Check, clause_of
from .map import Record, records
from .one_word import chance_of_yes

_SHARED = 0.4  # of a clause's own words, which the account must use too
_SHORT_WORDS = 3  # a phrase this short has to be in the account word for word
_BASE, _FOR_WORDS = 0.2, 0.4  # the confidence, and what sharing all words adds to it
_CONTRADICTED = 0.3  # the judge's chance of "they agree" below which shared words count for nothing


@node_kind("corroborate")
class Corroborate(Node):
    """Confirm doubtful claims that a second, blind answer to the whole query also makes.

    A small model often words a question that misses its claim. This keeps such a claim from being
    lost, but never overrules a confident answer to its own question.
    """

    over: Expression
    """The passages from `split`, each with the `claims` that `compare` wrote."""
    account: Expression
    """The second answer."""
    threshold: float = Field(default=0.3, ge=0, le=1)
    """The confidence that a claim needs to be consistent."""
    same: TemplateName = "same.j2"
    """Asks whether `answer` and `value` can be the same answer to `question`."""

    def check(self, flow: Flow) -> Lineage:
        passages = flow.expression(self.over, "over")
        flow.expression(self.account, "account")
        flow.variable("query")
        flow.template(self.same, "same", dict.fromkeys(["question", "value", "answer"], passages))
        return passages

    async def run(self, step: Step) -> list[Record]:
        account = step.evaluate(self.account) or ""
        sentences = [account[start:end] for start, end in sentence_spans(account)]

        async def passage(part: Record) -> Record:
            seconded = (self._seconded(step, claim, part, sentences) for claim in part["claims"])
            return part | {"claims": list(await asyncio.gather(*seconded))}

        parts = records(step, self.over)
        done = iter(await asyncio.gather(*(passage(part) for part in parts if part["claims"])))
        return [next(done) if part["claims"] else part for part in parts]

    async def _seconded(self, step: Step, claim: Check, part: Record, account: list[str]) -> Check:
        if claim["verdict"] != "unverified" or claim.get("settled") or not claim.get("loose"):
            return claim
        query, value = step.variables["query"], claim.get("item") or claim["value"]
        if kind(value) in ("name", "date") and mentions(query, value):
            return claim  # an answer repeats its query's premises, true or not
        clause = clause_of(claim, part)
        is_exact = kind(value) != "phrase" or len(value.split()) <= _SHORT_WORDS
        if is_exact:  # the value must be there, and be said of the same thing
            account = [sentence for sentence in account if compare(value, sentence) == "agree"]
        words = _own_words(clause, query) - (_own_words(value, "") if is_exact else set())
        on_topic = is_exact or _own_words(clause, "") & _own_words(" ".join(account), "")
        if not account or not on_topic:
            return claim
        best = max(account, key=lambda sentence: len(words & _own_words(sentence, "")))
        said = _own_words(best if is_exact else " ".join(account), "")
        shared = len(words & said) / len(words) if words else 1.0
        confidence = _BASE + _FOR_WORDS * shared
        if shared < _SHARED or confidence < self.threshold:
            return claim
        given = {"question": query, "answer": best, "value": part["passage"]}
        try:
            agree = is_exact or await chance_of_yes(step, self.same, given, None, unreadable=0)
        except ModelError as error:
            step.problem(str(error))
            return claim
        if agree < _CONTRADICTED:
            return claim
        note = "Confirmed by a second answer to the whole query."
        outcome = {"verdict": "consistent", "confidence": confidence, "note": note}
        return claim | outcome | {"question": query, "answer": best}


def _own_words(text: str, query: str) -> set[str]:
    words = [word for word in fold(text).split() if word not in ORDINARY]
    return set(stems(" ".join(words))) - set(stems(query))
