import re
from typing import Any, Literal

from covegraph.extend import Expression, Flow, Lineage, Node, Step, node_kind
from covegraph.text.clauses import trim
from covegraph.text.edits import replace_passages
from covegraph.text.lists import item_spans, remove_items, without_remarks_on
from covegraph.text.markup import unlinked
from covegraph.text.subjects import after_a_gap, naming, subject_of
from covegraph.text.values import compare, fact_spans, kind, mentions
from covegraph.text.words import Span

from .claim_record import Check, in_prose
from .map import records


@node_kind("splice")
class Splice(Node):
    """Make the answer from the draft's own words, with no model call.

    The value is a record of the `answer`, and all `claims` with their corrections.
    """

    over: Expression
    """The passages from `split`, each with the `claims` that `compare` wrote."""
    unverified: Literal["drop", "keep"] = "drop"
    """What happens to a claim that is neither confirmed nor refuted."""
    correct: bool = True
    """Whether a refuted value is replaced by the blind answer, where that fits, or removed."""

    def check(self, flow: Flow) -> Lineage:
        passages = flow.expression(self.over, "over")
        return flow.derived(passages, flow.variable("draft"), fields=["answer", "claims"])

    async def run(self, step: Step) -> dict[str, Any]:
        edits: list[tuple[Span, str]] = []
        claims, subject = [], None
        for part in records(step, self.over):
            passage, own = part["passage"], [self._corrected(c) for c in part["claims"] or []]
            if part["claims"] is None:  # its branch failed
                text = passage if self.unverified == "keep" else ""
            elif step.pack.unit == "items":
                own = self._replaced(own)
                text = self._items(passage, part["start"], own)
            else:
                text = self._sentence(passage, own)
            for correction in {claim.get("correction") for claim in own} - {None}:
                text = unlinked(text, str(correction))  # the link was to the refuted value
            if edits and not edits[-1][1] and own and self.unverified == "drop":
                text = after_a_gap(text)
            text = naming(subject, text) if subject else text
            subject = None if text else subject_of(passage) or subject
            edits.append(((part["start"], part["start"] + len(passage)), text))
            claims += [_as_made(claim, text) for claim in own]
        return {"answer": replace_passages(step.variables["draft"], edits), "claims": claims}

    def _stays(self, claim: Check) -> bool:
        doubtful = claim["verdict"] != "inconsistent" and self.unverified == "keep"
        return bool(claim["verdict"] == "consistent" or doubtful)

    def _corrected(self, claim: Check) -> Check:
        # A list item's value is not in the draft: born elsewhere, it no longer answers the query.
        in_draft = in_prose(claim) or claim.get("is_answer")
        if not (self.correct and in_draft and claim["verdict"] == "inconsistent"):
            return claim
        rival, question = claim.get("rival") or "", claim["question"] or ""
        return claim | {"correction": _fitting(claim["value"], rival, question)}

    def _replaced(self, claims: list[Check]) -> list[Check]:
        """Each item's correction or stand-ins, less those that the list has already."""
        written, replaced = [claim["claim"] for claim in claims if self._stays(claim)], []
        tried: set[str] = set()
        for claim in claims:
            offered = [claim["correction"]] if claim.get("correction") else []
            if self.correct and claim["verdict"] == "unverified" and not self._stays(claim):
                offered = claim.get("stand_ins", [])
            new = [each for each in offered if each not in tried and _is_new(each, written)]
            tried.update(offered)
            written += new
            replaced.append(claim | {"correction": ", ".join(new) or None})
        return replaced

    def _items(self, passage: str, start: int, claims: list[Check]) -> str:
        spans = item_spans(passage)
        by_span = {(c["span"][0] - start, c["span"][1] - start): c for c in claims}
        if not spans or set(spans) != set(by_span):
            return passage if all(map(self._stays, claims)) else ""
        lost = {n: by_span[span] for n, span in enumerate(spans) if not self._stays(by_span[span])}
        replace = {n: claim["correction"] for n, claim in lost.items() if claim["correction"]}
        drop = lost.keys() - replace.keys()
        if not drop and not replace:
            return passage
        removed = [passage[slice(*spans[index])] for index in (*drop, *replace)]
        first = {passage[a:b]: index for index, (a, b) in reversed(list(enumerate(spans)))}
        drop |= set(range(len(spans))) - set(first.values())  # an edited list has no repeats
        return without_remarks_on(remove_items(passage, drop, replace), removed)

    def _sentence(self, passage: str, claims: list[Check]) -> str:
        if all(map(self._stays, claims)):
            return passage
        if not all(map(in_prose, claims)):
            return ""
        values = [
            (tuple(claim["at"]), claim["value"] if self._stays(claim) else claim.get("correction"))
            for claim in claims
        ]
        return trim(passage, values)


def _is_new(item: str, written: list[str]) -> bool:
    return not any(compare(item, each) == "agree" or mentions(item, each) for each in written)


def _fitting(value: str, answer: str, question: str) -> str | None:
    """The part of the answer that can stand where the value stood."""
    facts = [answer[start:end] for start, end in fact_spans(answer)]
    found = [fact for fact in facts if kind(fact) == kind(value) and not mentions(question, fact)]
    if not found or (found[1:] and f"{found[0]}, {found[1]}" not in answer):
        return None
    # "in 1930" must not become "in May 4, 1929", nor "on May 4, 1930" become "on 1929".
    if kind(value) == "date" and value.isdigit():
        return next(iter(re.findall(r"\b\d{3,4}\b", found[0])), None)
    if kind(value) == "date" and len(found[0].split()) != len(value.split()):
        return None
    [(start, end), *others] = fact_spans(value) or [(0, len(value))]
    return None if others else value[:start] + found[0] + value[end:]


def _as_made(claim: Check, text: str) -> Check:
    """A correction that did not make it into the answer is none."""
    return claim if (claim.get("correction") or "") in text else claim | {"correction": None}
