"""A claim as the page tells it: its findings in order, and the decision in one sentence."""

from collections.abc import Mapping, Sequence
from typing import Any

from covegraph.results import Claim, Finding, Result, Span, findings_of
from covegraph.runs.trace import CANCELLED, Call
from covegraph.runs.verdicts import label_of
from covegraph.text.markup import plain
from covegraph.text.sentences import split_paragraph
from covegraph.text.words import NEGATIONS, overlap, stems, words


class Explainer:
    """Calls are named by their position in `calls`. One with no id is never linked to."""

    def __init__(self, result: Result, calls: Sequence[Call]) -> None:
        self.result, self.calls = result, calls
        self._texts = result["draft"], result["answer"]
        self._positions = {call.id: n for n, call in enumerate(calls) if call.error != CANCELLED}

    def claim(self, claim: Claim) -> dict[str, Any]:
        findings = [self._finding(claim, finding) for finding in _all_findings(claim)]
        return {
            "statement": claim.get("statement") or claim["text"],
            "span": claim["span"],
            "label": label_of(claim),
            "confidence": claim["confidence"],
            "signals": claim.get("signals"),
            "findings": findings,
            "calls": self._linked(claim),
            "decision": f"{_grounds(claim, findings)}{self._outcome(claim)}.",
            "note": claim["note"] if claim["verdict"] != "unverified" else None,
        }

    def caveat(self) -> str | None:
        """What the final answer holds that was not confirmed."""
        claims, (draft, answer) = self.result["claims"], self._texts
        if not claims:
            return "Nothing in it was checked."
        if answer != draft and self._is_rewrite():
            return "This is the model's rewrite, which nothing checked again."
        doubted = sum(claim["verdict"] != "consistent" and self._stays(claim) for claim in claims)
        held = [f"{doubted:,} unconfirmed claim{'s' * (doubted > 1)}"] * bool(doubted)
        gaps = (draft[start:end].splitlines() for start, end in self.result["unchecked"])
        if any(stems(line) and line.strip() in answer for lines in gaps for line in lines):
            held.append("text that was not checked")
        return f"It still holds {', and '.join(held)}." if held else None

    def _is_rewrite(self) -> bool:
        """Whether there are no verdicts, or words that neither the draft nor a claim explains."""
        draft, answer = self._texts
        known = [draft]
        for claim in self.result["claims"]:
            if claim["verdict"] is None:
                return True
            edits = [each["text"] for each in findings_of(claim) if each["kind"] == "edit"]
            known += [claim.get("statement", ""), claim["correction"] or "", *edits]
        new = set(stems(answer)) - set(stems(" ".join(known)))
        return not all(map(str.isdigit, new))  # a list may have been renumbered

    def _stays(self, claim: Claim) -> bool:
        draft, answer = self._texts
        own = draft[slice(*claim["span"])] if claim["span"] else claim["text"]
        return own in answer and answer.count(own) >= draft.count(own)

    def _finding(self, claim: Claim, finding: Finding) -> dict[str, Any]:
        calls = self._linked(finding)
        shown: dict[str, Any] = {**finding, "calls": calls}
        if finding["kind"] == "answer" and calls:
            shown["blind"] = all(self.calls[n].blind for n in calls)
        elif finding["kind"] == "edit":
            shown["used"] = bool(claim["correction"]) or self._is_new(finding["text"])
            shown["text"] = plain(finding["text"])
        elif any(finding["text"] == cited["text"] for cited in claim["citations"]):
            shown["deciding"] = _deciding_words(claim, finding["text"])
        return shown

    def _linked(self, made: Mapping[str, Any]) -> list[int]:
        return sorted(
            {self._positions[id] for id in made.get("calls", []) if id in self._positions}
        )

    def _is_new(self, text: str) -> bool:
        return text in self.result["answer"] and text not in self.result["draft"]

    def _outcome(self, claim: Claim) -> str:
        """What became of its words, where the two texts leave no doubt."""
        draft, answer = self._texts
        if claim["correction"]:
            return f", so the answer says “{claim['correction']}” instead"
        if not claim["span"] or claim["verdict"] is None:
            return ""
        own, is_confirmed = draft[slice(*claim["span"])], claim["verdict"] == "consistent"
        if self._stays(claim):
            return ", so it stays" if is_confirmed else "; it is still in the answer"
        if own in answer:
            return ""
        if is_confirmed:
            return ", though its words were changed or removed with another claim's"
        return "; it was removed or reworded"


def _all_findings(claim: Claim) -> list[Finding]:
    """Older runs have only citations, and a question that got no answer leaves no finding."""
    findings = findings_of(claim)
    told = {finding["text"] for finding in findings}
    untold = (cited for cited in claim["citations"] if cited["text"] not in told)
    findings += [Finding(kind="passage", source=c["source"], text=c["text"]) for c in untold]
    if claim["question"] and not any("question" in finding for finding in findings):
        findings.append(Finding(kind="answer", question=claim["question"], text=""))
    return findings


def _grounds(claim: Claim, findings: list[dict[str, Any]]) -> str:
    note, answers = claim["note"] or "", [each for each in findings if each["kind"] == "answer"]
    if claim["verdict"] is None:
        return "This graph gives no verdict: the model rewrote the draft from what it found"
    if claim["verdict"] == "unverified":
        if claim.get("reason") == "failed":
            return "Not confirmed, because a call failed"
        why = note.rstrip(".") or "Nothing that was found confirms it"
        return f"Not confirmed: {why[0].lower()}{why[1:]}"
    if note.endswith(" in review."):
        return "A person decided this in review"
    if claim["citations"]:
        source = "the evidence"
    elif answers and not any("question" in each for each in answers):
        source = "what the model wrote in other samples"
    elif any(each.get("blind") for each in answers):
        source = "what the model says without seeing the draft"
    else:
        source = "the model's own answer" if answers else "what was found"
    return {
        "consistent": f"Confirmed: {source} agrees with it",
        "partial": f"Partly refuted: {source} agrees with only some of it",
        "inconsistent": f"Refuted: {source} contradicts it",
    }[claim["verdict"]]


def _deciding_words(claim: Claim, passage: str) -> dict[str, list[Span]]:
    """In the sentences that cover the claim: the words that it shares, and those that rival it."""
    said = claim.get("statement") or claim["text"]
    own, correction = set(stems(said)), set(stems(claim["correction"] or ""))
    found: dict[str, list[Span]] = {"shared": [], "rival": []}
    for start, end in _covering(f"{said} {claim['correction'] or ''}", passage):
        for stem, first, last in words(passage[start:end]):
            initial = passage[start + first]
            stands_out = initial.isdigit() or stem in NEGATIONS or (first and initial.isupper())
            is_rival = stem in correction if correction else stands_out
            if stem in own or (is_rival and claim["verdict"] != "consistent"):
                spans = found["shared" if stem in own else "rival"]
                follows = spans and passage[spans[-1][1] : start + first] == " "
                spans.append([spans.pop()[0] if follows else start + first, start + last])
    return found


def _covering(statement: str, passage: str) -> list[tuple[int, int]]:
    """The sentence that has most of the statement's words, and any that adds two or more."""
    sentences, offset = [], 0
    for line in passage.splitlines(keepends=True):
        sentences += [(offset + start, offset + end) for start, end in split_paragraph(line)]
        offset += len(line)
    chosen, wanted = list[tuple[int, int]](), set(stems(statement))
    sentences.reverse()  # so that a heading loses a tie
    for span in sorted(sentences, key=lambda at: -overlap(statement, passage[slice(*at)])):
        adds = wanted & set(stems(passage[slice(*span)]))
        if len(adds) > bool(chosen):
            chosen.append(span)
            wanted -= adds
    return chosen
