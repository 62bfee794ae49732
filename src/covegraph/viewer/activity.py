"""What each node of a run did: its calls, its time, and whether it failed."""

import re
from collections import defaultdict
from typing import Any

from covegraph.runs.trace import CANCELLED, Call, Trace


def activity(trace: Trace) -> dict[str, dict[str, Any]]:
    """By dotted path. A map counts the calls of the nodes inside it."""
    within = defaultdict[str, list[Call]](list)
    for call in trace.calls:
        names = call.node.split(".")
        for depth in range(len(names)):
            within[".".join(names[: depth + 1])].append(call)
    failed = _failed(trace)
    return {
        path: {"calls": len(within[path]), "seconds": _busy(within[path]), "failed": path in failed}
        for path in sorted(within.keys() | failed)
    }


def cut_off(trace: Trace) -> list[Call]:
    """The calls that lost something to their token limit. A verdict needs just its first token."""
    claims = trace.result["claims"] if trace.result else []
    findings = (finding for claim in claims for finding in claim.get("findings", []))
    verdicts = {
        id for each in findings if each["kind"] == "judgement" for id in each.get("calls", [])
    }
    reported = {problem.partition(": ")[0] for problem in trace.problems if "cut off" in problem}
    return [
        call
        for call in trace.calls
        if call.finish == "length" and call.id not in verdicts
        if call.completion_tokens > 1 or call.node in reported
    ]


def _busy(calls: list[Call]) -> float:
    """The time in which at least one of them was under way."""
    total = reached = 0.0
    for call in sorted(calls, key=lambda call: call.start):
        total += max(0.0, call.end - max(call.start, reached))
        reached = max(reached, call.end)
    return round(total, 3)


def _failed(trace: Trace) -> set[str]:
    lost = {call.node for call in trace.calls if call.error not in (None, CANCELLED)}
    failed = lost | {problem.partition(": ")[0] for problem in trace.problems}
    if trace.error and not lost:  # the node that the error names, or else the last to start
        failed.update(re.findall(r"^Node '([^']+)'", trace.error) or list(trace.visits)[-1:])
    return failed
