"""Parsers for drafts, answers and verdicts. None lets a cut-off fragment through."""

import re
from collections.abc import Mapping
from typing import Any

from covegraph.claims.replies import _WHOLE_SENTENCES, NOTHING, whole_lines
from covegraph.extend import Reply, Unreadable, parser
from covegraph.text.lists import item_spans, list_items

Variables = Mapping[str, Any]

_NUMBERED = re.compile(r"^\W*(\d{1,5})[.):]\**\s+(.+)$", re.MULTILINE)
_VERDICT = re.compile(
    r"\W*(?:(?P<inconsistent>inconsistent|not consistent)"
    r"|(?P<partial>part(?:ial)?ly consistent|partial)"
    r"|(?P<consistent>consistent(?!\W*(?:but|except|however|although|false|no\W*$)\b)))"
    r"[*_]*(?:[.:!,]|\s+-|\s*$|\s*\n)[*_\s]*(?P<fact>.*)",
    re.IGNORECASE | re.DOTALL,
)


@parser("text")
def text(reply: Reply, _: Variables) -> str:
    """The reply as it is."""
    if reply.finish != "length":
        return reply.text.strip()
    if whole := _WHOLE_SENTENCES.match(reply.text.lstrip()):
        return whole[0].strip()
    raise Unreadable("complete")


@parser("list_text")
def list_text(reply: Reply, _: Variables) -> str:
    """A list as it is written. `None` is the empty list."""
    written = reply.text.strip()
    if reply.finish == "length":
        return written[: max((end for _, end in item_spans(written, cut=True)), default=0)]
    return "" if NOTHING.fullmatch(written) else written


@parser("revision")
def revision(reply: Reply, variables: Variables) -> str:
    """A rewritten passage. `None` removes it."""
    return "" if NOTHING.fullmatch(reply.text) else text(reply, variables)


@parser("items")
def items(reply: Reply, _: Variables) -> list[str]:
    """A list's items, once each."""
    return list_items(reply.text, cut=reply.finish == "length")


@parser("lines")
def lines(reply: Reply, _: Variables) -> list[str]:
    """The lines that are not blank."""
    return whole_lines(reply)


@parser("numbered")
def numbered(reply: Reply, _: Variables) -> list[str | None]:
    """Answers to numbered questions. A number that is skipped gives null, not the next answer."""
    found = _NUMBERED.findall("\n".join(whole_lines(reply)))
    answers = {int(number): answer.strip() for number, answer in reversed(found)}
    if not answers:
        raise Unreadable("numbered lines")
    return [answers.get(number) for number in range(1, max(answers) + 1)]


@parser("verdict", fields=("verdict", "fact"))
def verdict(reply: Reply, variables: Variables) -> dict[str, str]:
    """The paper's cross-check: a `verdict`, and the part of the `fact` that holds."""
    match = _VERDICT.match(reply.text)
    if not match or reply.finish == "length":
        return {"verdict": "unverified", "fact": ""}
    label = next(name for name in ("inconsistent", "partial", "consistent") if match[name])
    return {"verdict": label, "fact": "" if label == "inconsistent" else match["fact"].strip()}
