"""Invented painters, and a simulated model that knows them.

It gives every system's own prompts the shortest reply that a good model would, so that on the
stand-in server they differ only in what they ask for. A surname is the birthplace, backwards.
"""

import asyncio
import re
import zlib
from collections.abc import Mapping

from tests.prompts import layouts, read

Given = Mapping[str, str]  # a template's variables

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
FIRST_NAMES = ["Anna", "Boris", "Clara", "Daniel", "Elena"]
SLOW_PLAN, SLOW_ANSWER, SLOW_SECONDS = "Tardy", "Late", 1.0  # first names that delay one step

_PAINTER = re.compile(r"[A-Z][a-z]+ ([A-Z][a-z]+)son\b")
_SENTENCE = re.compile(r"([A-Z][a-z]+ [A-Z][a-z]+son) was born in (\w+) in (\d+)[^.]*\.")

layouts()  # now, so that no timed call pays for reading the templates


def town(number: int) -> str:
    digits = (number * 7919 // len(SYLLABLES) ** place % len(SYLLABLES) for place in range(3))
    return "".join(SYLLABLES[digit] for digit in digits).title()


def _backwards(word: str) -> str:
    return word[::-1].title()


def question(number: int) -> str:
    """Its draft lists five painters, of whom the last was born elsewhere."""
    return f"Name some painters who were born in {town(number)}."


def text(sentences: int, first: int = 0, slow: bool = False) -> dict[str, str]:
    """A query and its draft, with two claims in each sentence. Every fifth birthplace is wrong."""
    written = []
    for index in range(sentences):
        number, names = first + index, [SLOW_PLAN, SLOW_ANSWER] if slow and index < 2 else None
        name = f"{names[index] if names else FIRST_NAMES[index % 5]} {_backwards(town(number))}son"
        place = town(number + (index % 5 == 4))
        written.append(f"{name} was born in {place} in {_year(name)}.")
    return {"query": "Tell me about some painters.", "draft": " ".join(written)}


def prose_query(sentences: int, first: int) -> str:
    """The model drafts the same as `text`."""
    return f"Tell me about {sentences} painters of school {first}."


def verify(result: dict) -> None:
    """A run that went wrong is quick, and must not be timed."""
    claims = result["claims"]
    lost = [c for c in claims if not c["answer"] or c["verdict"] in ("unverified", "inconsistent")]
    if len(lost) >= len(claims) / 4 or result["status"] != "complete":
        raise SystemExit(f"The simulated model no longer fits the templates: {lost[:3] or result}")


def _year(name: str) -> int:
    return 1700 + zlib.crc32(name.encode()) % 250


def reply(prompt: str) -> str:
    for marker, respond in _PEER_STEPS.items():
        if marker in prompt:
            return respond(prompt)
    step, given = read(prompt)
    is_chat = prompt.endswith(".")  # raw text ends in its cue
    return " " * (not is_chat) + _STEPS.get(step, _draft_or_answer)(given)


async def respond(prompt: str) -> str:
    """`reply`, with the delays of the slow branches."""
    step, given = read(prompt)
    is_slow_plan = step == "claims" and given["sentence"].startswith(f"{SLOW_PLAN} ")
    if is_slow_plan or given["question"].startswith(f"Where was {SLOW_ANSWER} "):
        await asyncio.sleep(SLOW_SECONDS)
    return reply(prompt)


def _draft_or_answer(given: Given) -> str:
    if asked := re.fullmatch(r"Tell me about (\d+) painters of school (\d+)\.", given["query"]):
        return text(*map(int, asked.groups()))["draft"]
    if "Name some painters" not in given["query"]:
        return _answer(given["question"] or given["query"])
    stem = _backwards(_place_in(given["query"]))
    return ", ".join([*(f"{name} {stem}son" for name in FIRST_NAMES[:4]), f"Elena {stem}ikson"])


def _claims(given: Given) -> str:
    return "\n".join(
        f"{name} was born in {value}. | {value} | {word} was {name} born?"
        for name, place, year in _SENTENCE.findall(given["sentence"])
        for value, word in [(place, "Where"), (year, "When")]
    )


def _conditions(given: Given) -> str:
    place = _place_in(given["query"])
    return f"The painter ___ was born in {place}. | {place} | Where was the painter ___ born?"


def _judge(given: Given) -> str:
    """Of passages on several painters, it reads only the statement's."""
    own = [e[0] for e in _SENTENCE.finditer(given["source"]) if e[1] in given["statement"]]
    source = " ".join(own) or given["source"]
    return str(_place_in(given["statement"]) in source.replace(".", " ").split())


def _place_in(query: str) -> str:
    return ["Nowhere", *re.findall(r"born in (\w+)", query)][-1]


def _facts(passage: str) -> list[tuple[str, str]]:
    return [
        fact
        for name, place, year in _SENTENCE.findall(passage)
        for fact in [(place, f"Where was {name} born?"), (year, f"When was {name} born?")]
    ]


def _answer(asked: str) -> str:
    if not (painter := _PAINTER.search(asked)):
        return "Unknown"
    return str(_year(painter[0])) if "When was" in asked else _backwards(painter[1])


def corrected(draft: str) -> str:
    return re.sub(
        r"((\w+)son was born in) \w+", lambda m: f"{m[1]} {_backwards(m[2])}", draft.strip()
    )


def _between(prompt: str, start: str, end: str) -> str:
    return prompt.partition(start)[2].partition(end)[0]


def _blind_plan(prompt: str) -> str:
    """lemmas plans without the draft. It gets questions as long as everyone else's."""
    count = int(_between(prompt, "generate ", " "))
    return "\n".join(asked for _, asked in _facts(text(count)["draft"])[:count])


_STEPS = {
    "claims": _claims,
    "conditions": _conditions,
    "judge": _judge,
    "mend": lambda given: corrected(given["sentence"]),
    "plan": lambda given: "\n".join(
        f"Born in {v}, {asked}" for v, asked in _facts(given["passage"])
    ),
    "revise": lambda given: corrected(given["passage"]),
}
_PEER_STEPS = {
    "We're about to fact-check": _blind_plan,
    "Answer this verification question": _answer,
    "Revise the DRAFT ANSWER": lambda p: corrected(_between(p, "DRAFT ANSWER:\n", "\n\n")),
    "Final Verification Questions:": lambda p: "\n".join(asked for _, asked in _facts(p)),
    "Answer the following question correctly": _answer,
    "Final Refined Answer:": lambda p: corrected(_between(p, "Baseline Answer: ", "\n\n")),
}
