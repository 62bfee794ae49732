"""What the viewer's tests share: small records to show, and ways to read a page."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import covegraph
from covegraph import viewer
from covegraph.evals.report import Outcome, Question, Report, Summary
from covegraph.runs import store
from covegraph.runs.trace import Call, Outline, Trace
from tests import scripted
from tests.commands import cove

PHONE = {"width": 360, "height": 700}
ABOUT = {"created": "2025-01-01T12:00:00Z", "model": "scripted"}
DRAFT = "Hello 👩‍🔬! Curie was born in Paris, and won two Nobel Prizes."
ANSWER = DRAFT.replace("Paris", "Warsaw")
EXAMPLES = "Answer briefly.\n\n" + "".join(f"Q: Example {n}?\nA: Yes.\n\n" for n in range(30))
BORN, WON = "Where was Curie born?", "How many Nobel Prizes did Curie win?"
REPLY = Outline(name="reply", kind="generate", next=[""])
OUTLINE = [
    Outline(name="draft", kind="generate", next=["answers"]),
    Outline(name="answers", kind="map", next=[""], blind=True, sees=["question"], nodes=[REPLY]),
]


def span(text):
    return [DRAFT.index(text), DRAFT.index(text) + len(text)]


def claim(text, verdict, **fields):
    empty = dict.fromkeys(
        ["span", "value", "question", "answer", "correction", "confidence", "note"]
    )
    return empty | {"text": text, "verdict": verdict, "citations": []} | fields


def answered(question, text, call):
    return [{"kind": "answer", "question": question, "text": text, "calls": [call]}]


def call(question, reply, branch=0, start=1.0, **fields):
    usual = {
        "id": question,
        "node": "answers.reply",
        "blind": True,
        "prompt": f"{EXAMPLES}Q: {question}\nA:",
    }
    times = {"start": start, "end": start + 1}
    return Call(**usual | times | fields, branch=[branch], model="scripted", reply=reply)


CLAIMS = [
    claim(
        "Curie was born in Paris",
        "inconsistent",
        span=span("Curie was born in Paris"),
        question=BORN,
        answer="Warsaw",
        confidence=0.04,
        correction="Warsaw",
        findings=answered(BORN, "Warsaw", call=BORN),
        citations=[{"source": "curie.md", "text": "Paris was her home. She was born in Warsaw."}],
    ),
    claim(
        "Curie won two",
        "consistent",
        span=span("won two Nobel Prizes"),
        question=WON,
        findings=answered(WON, "Two", call=WON),
    ),
]


def run(claims=CLAIMS, draft=DRAFT, answer=ANSWER, unchecked=(), **fields):
    usage = {"calls": 2, "prompt_tokens": 0, "completion_tokens": 0}
    result = {"draft": draft, "answer": answer, "claims": claims, "unchecked": unchecked}
    usual = {
        "query": "Who was Curie?",
        "outline": OUTLINE,
        "result": result | {"task": "longform", "status": "complete", "usage": usage},
        "calls": [call(BORN, "Warsaw"), call(WON, "Two", branch=1)],
    }
    return Trace(**ABOUT, graph="gated", **usual | fields)


def report():
    def question(query, before, after):
        outcomes = {"draft": Outcome(answer=f"Draft of {query}", score=before), "gated": after}
        return Question(id=query, query=query, gold=["Warsaw"], outcomes=outcomes)

    return Report(
        **ABOUT,
        data="people.jsonl",
        scoring="qa",
        headline="f1",
        summaries=[
            Summary(graph="draft", role="draft", metrics={"f1": 0.25, "calls": 1}),
            Summary(graph="gated", metrics={"f1": 0.5}, intervals={"f1": (0.4, 0.6)}),
        ],
        questions=[
            question("Up?", 0, Outcome(answer="Warsaw", right=["Warsaw"], score=1, trace=run())),
            question("Down?", 1, Outcome(answer="Paris", wrong=["Paris"], score=0)),
            question("Level?", 1, Outcome(answer="Warsaw", score=1)),
            question("Broken?", 0, Outcome(error="The server went away.")),
        ],
    )


def finished(work):
    """Playwright's event loop has this thread, so a coroutine runs on another."""
    with ThreadPoolExecutor() as thread:
        return thread.submit(asyncio.run, work).result()


def saved(work):
    """The work's record, after it has passed through the store."""
    return viewer.open_saved(store.save(finished(work)))


def recorded(graph="gated", model=None, settings=None, **inputs):
    loaded = covegraph.load(graph, model=model or scripted.Scripted(), settings=settings)
    return saved(covegraph.record(loaded, {"query": scripted.PROSE_QUERY} | inputs))


def page_of(*arguments):
    """The text of the page that `cove view` writes."""
    return Path(cove("view", "--no-open", *arguments).stdout.strip()).read_text("utf-8")


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def button(page, name):
    return page.get_by_role("button", name=name)
