"""Tells which template made a prompt, and from what, by matching it against the templates.

Each is rendered with marks for its variables, so its wording and examples are free to change.
"""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache
from itertools import product

from covegraph.spec.locate import builtin_packs
from covegraph.spec.pack import Pack

MARK = re.compile(r"⟦(\w+)⟧")
LISTS = {  # one record stands for all, so its last mark takes in the rest
    "answers": [{"question": "⟦question⟧", "answer": "⟦answer⟧"}],
    "checks": [{"question": "⟦question⟧"}],
    "facts": [{"fact": "⟦facts⟧"}],
}


def read(prompt, packs=()):
    """The template's name and its variables, from raw text or chat turns joined by blank lines.

    `packs` are folders to try beside the built-in ones. A variable that is not shown is "".
    """
    for head, rest, step, unit in layouts(*packs):
        if prompt.startswith(head) and (found := re.fullmatch(rest, prompt[len(head) :], re.S)):
            return step, defaultdict(str, found.groupdict(), unit=unit)
    return "draft", defaultdict(str, query=prompt)


def step_of(prompt):
    return read(prompt)[0]


@cache
def layouts(*packs):
    """Those with the most fixed text come first, since a variable can match a label too."""
    found = {}
    for folder in [*packs, *builtin_packs().values()]:
        found = _layouts(folder) | found
    texts = sorted(found, key=lambda text: -len(MARK.sub("", text)))
    return [(*_pattern(text), *found[text]) for text in texts]


@cache
def _layouts(folder):
    pack, found = Pack(folder, []), {}
    for name in pack.own():
        template = pack.template(name)
        for variables in _fillings(template.uses):
            prompt = template.request(variables).prompt
            if prompt.prefix() or prompt.cue or prompt.chat:  # or else it is only for including
                for text in _forms(prompt):
                    found.setdefault(text, (name.removesuffix(".j2"), pack.unit))
    return found


def _forms(prompt):
    yield prompt.text()
    yield "\n\n".join(turn["content"] for turn in prompt.messages())
    if prompt.instruction and prompt.examples:  # for a pack that changes only the examples
        yield replace(prompt, instruction=f"{prompt.instruction}\n\n⟦_⟧", examples=()).text()


def _fillings(uses):
    """A template may leave out a variable that is empty, or that repeats the sentence."""

    def values(variable):
        mark = f"⟦{variable}⟧"
        if variable in LISTS or variable in uses.looped:
            return [LISTS.get(variable, [mark])]
        return [mark, "", *["⟦sentence⟧"] * (variable == "wrong")]

    names = [name for name in uses.variables if name != "settings"]
    for chosen in product(*map(values, names)):
        yield dict(zip(names, chosen, strict=True), settings={})


def _pattern(text):
    head, *parts = MARK.split(text)
    rest = ""
    for name, fixed in zip(parts[::2], parts[1::2], strict=True):
        group = ".*" if name == "_" else f"(?P<{name}>.*?)"
        rest += f"(?P={name})" if f"(?P<{name}>" in rest else group
        rest += re.escape(fixed)
    return head, rest
