"""What the tests of the default graph share."""

import covegraph
from tests.scripted import PROSE_QUERY, Scripted

KEEP = {"unverified": "keep"}
TABLE = "| Who | Born |\n|---|---|\n"
FACTS = {  # value: (question, blind answer)
    "1867": ("In what year was Marie Curie born?", "1867"),
    "1870": ("In what year was Marie Curie born?", "1867"),
    "Lyon": ("Where did Marie Curie teach?", "Unknown"),
    "France": ("Where did Marie Curie settle?", "Marie Curie settled in France."),
}


def model(kind=Scripted, questions=(), answers=(), **options):
    return kind(
        questions={value: question for value, (question, _) in FACTS.items()} | dict(questions),
        answers=dict(FACTS.values()) | dict(answers),
        **options,
    )


def run(draft, using=None, query=PROSE_QUERY, graph="gated", notes=None, **options):
    """`notes` is the text of the run's own evidence."""
    evidence = notes and [{"source": "notes", "text": notes}]
    loaded = covegraph.load(graph, model=using or model(), **options)
    return loaded.invoke({"query": query, "draft": draft, "evidence": evidence})


def each(result, key):
    return [claim[key] for claim in result["claims"]]


def spanned(result):
    return [result["draft"][start:end] for start, end in each(result, "span")]


def unchecked(result):
    return [result["draft"][start:end] for start, end in result["unchecked"]]
