"""A result as it reads in a terminal. All text goes in as `Text`, so none of it is markup."""

import re

from rich.console import Console
from rich.text import Text

from covegraph.results import Claim, Result, Source
from covegraph.text.sentences import split_paragraph
from covegraph.text.terminal import printable
from covegraph.text.words import overlap

MARKS = {
    "consistent": ("✓", "green"),
    None: ("·", "cyan"),
    "unverified": ("?", "yellow"),
    "partial": ("~", "yellow"),
    "inconsistent": ("✗", "red"),
}
_SAYS_SOMETHING = re.compile(r"[^\W\d_]|\d(?!\d*[.)]$)")


def plain(text: str, style: str = "") -> Text:
    """Without control characters, which a terminal would obey."""
    return Text(printable(text), style)


class LiveAnswer:
    def __init__(self, console: Console) -> None:
        self._console, self._message = console, ""

    def add(self, text: str, message: str) -> None:
        """A new message replaces the one before it."""
        if message != self._message:
            self.close()
            self._console.print("Answer", style="bold")
            self._message = message
        self._console.print(plain(text), end="", soft_wrap=True)

    def close(self) -> None:
        if self._message:
            self._console.print("\n")


def show_draft(console: Console, draft: str) -> None:
    _section(console, "Draft", plain(draft))


def show_marked(console: Console, result: Result) -> None:
    """The text under review, with each claim's mark after it: the worst, if they share a span."""
    text = plain(result["draft"])
    best_first = sorted(result["claims"], key=lambda claim: list(MARKS).index(claim["verdict"]))
    worst = {tuple(c["span"]): MARKS[c["verdict"]] for c in best_first if c["span"]}
    spans = sorted((end, start, *mark) for (start, end), mark in worst.items())
    for end, start, _, colour in spans:
        text.stylize(colour, start, end)
    marked = Text()
    pieces = text.divide([end for end, *_ in spans])
    for piece, (_, _, mark, colour) in zip(pieces, spans, strict=False):
        marked.append(piece).append(f"[{mark}]", f"bold {colour}")
    _section(console, "Text", marked.append(pieces[-1]))


def show_checks(console: Console, result: Result) -> None:
    if not result["claims"]:
        return
    console.print("Checks", style="bold")
    for claim in result["claims"]:
        mark, colour = MARKS[claim["verdict"]]
        lines = _check(claim, colour).wrap(console, max(console.width - 4, 1))
        check = Text.assemble("  ", (mark, f"bold {colour}"), " ", Text("\n    ").join(lines))
        console.print(check, soft_wrap=True)
    console.print()


def show_answer(console: Console, result: Result, heading: str) -> None:
    _section(console, heading, plain(result["answer"]))
    show_unchecked(console, result)


def show_unchecked(console: Console, result: Result) -> None:
    answer, draft = result["answer"], result["draft"]
    spans = (_still_in(answer, draft[start:end]) for start, end in result["unchecked"])
    kept = [text for text in spans if text]
    if not result["claims"]:
        console.print("Nothing in this was checked.", style="yellow")
    elif kept:
        quoted = ", ".join(f'"{_short(text)}"' for text in kept[:5])
        more = f" and {len(kept) - 5} more" if kept[5:] else ""
        console.print(plain(f"Kept but not checked: {quoted}{more}", "yellow"))


def _still_in(answer: str, unchecked: str) -> str:
    """Line by line, since the numbers of a list's items may have changed."""
    lines = (line.strip("* ") for line in unchecked.splitlines())
    return " ".join(line for line in lines if _SAYS_SOMETHING.search(line) and line in answer)


def _section(console: Console, heading: str, text: Text) -> None:
    console.print(heading, style="bold")
    console.print(text, "", sep="\n", soft_wrap=True)


def _check(claim: Claim, colour: str) -> Text:
    confidence = claim["confidence"]
    line = plain(" ".join(claim["statement"].split()))
    if verdict := "unsupported" if claim["reason"] == "unsupported" else claim["verdict"]:
        line.append(f"  {verdict}", colour)
    if confidence is not None:
        line.append(f" {confidence:.2f}", "dim")
    details = [
        claim["question"]
        and f"{claim['question']} → {_short(claim['answer'] or '(no answer)', 200)}",
        claim["correction"] and f"Corrected to {claim['correction']}",
        *(f'{cited["source"]}: "{_quoted(cited, claim)}"' for cited in claim["citations"]),
        claim["note"],
    ]
    return Text("\n").join([line, *(plain(detail, "dim") for detail in details if detail)])


def _quoted(cited: Source, claim: Claim) -> str:
    """The passage's sentence or line that has most of the claim's words."""
    lines = cited["text"].split("\n")
    parts = [line[start:end] for line in lines for start, end in split_paragraph(line)]
    return _short(max(parts[::-1] or lines, key=lambda p: overlap(claim["statement"], p)), 200)


def _short(text: str, size: int = 60) -> str:
    text = " ".join(text.split())
    return text if len(text) <= size else f"{text[: size - 1]}…"
