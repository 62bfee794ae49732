"""Two statements can share nearly all their words, and still say opposite things."""

import re

_PAIRS = [
    (
        "increas|rais|ris(?:e|ing)|rose|grow",
        "decreas|reduc|lower(?:s|ed|ing)|fall|fell|shrink",
    ),
    ("attract", "repel"),
    ("strengthen", "weaken"),
    ("absorb", "emit|releas"),
    ("expand", "contract"),
    ("(?:larg|bigg)e(?:r|st)", "smalle(?:r|st)"),
    ("(?:long|tall)e(?:r|st)", "shorte(?:r|st)"),
    ("highe(?:r|st)", "lowe(?:r|st)"),
    ("faste(?:r|st)", "slowe(?:r|st)"),
    ("(?:hott|warm)e(?:r|st)", "(?:cold|cool)e(?:r|st)"),
    ("(?:clos|near)e(?:r|st)", "f[au]rthe(?:r|st)"),
    ("heavie(?:r|st)", "lighte(?:r|st)"),
    (r"more\b", r"less\b|fewer"),
    (r"won\b|wins\b", r"lost\b|loses\b"),
]
_SIDES = [[re.compile(rf"\b(?:{side})", re.IGNORECASE) for side in pair] for pair in _PAIRS]


def are_opposed(one: str, other: str) -> bool:
    """Whether one has only "attract", say, and the other only "repel"."""
    for pair in _SIDES:
        ours, theirs = ([bool(side.search(text)) for side in pair] for text in (one, other))
        if sum(ours) == sum(theirs) == 1 and ours != theirs:
            return True
    return False
