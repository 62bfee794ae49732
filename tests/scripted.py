"""A rule-based model that plays every step of the built-in packs from a table of facts.

`Scripted()` is a covegraph model, and `Scripted().respond` serves the TGI stand-in. It drafts
PROSE, LIST or SHORT, each of which has one mistake, and answers blind questions truthfully.
"""

import math
import re

from covegraph.models import Model, Reply, Token

PROSE_QUERY = "Tell me about Marie Curie."
PROSE = "Marie Curie was born in Paris. She discovered radium in 1898."
PROSE_CORRECTED = "Marie Curie was born in Warsaw. She discovered radium in 1898."
LIST_QUERY = "Name some painters who were born in Florence"
LIST = "Sandro Botticelli, Raphael, Cimabue"
LIST_CORRECTED = "Sandro Botticelli, Cimabue"
SHORT_QUERY = "Who wrote Dracula?"
SHORT = "Mary Shelley"
SHORT_CORRECTED = "Bram Stoker"

DRAFTS = {PROSE_QUERY: PROSE, LIST_QUERY: LIST, SHORT_QUERY: SHORT}
# The question for each value that a draft may assert.
QUESTIONS = {
    "Paris": "Where was Marie Curie born?",
    "Warsaw": "Where was Marie Curie born?",
    "1898": "In what year did Marie Curie discover radium?",
}
ANSWERS = {
    "Where was Marie Curie born?": "Warsaw",
    "In what year did Marie Curie discover radium?": "1898",
    "Where was Sandro Botticelli born?": "Florence",
    "Where was Cimabue born?": "Florence",
    "Where was Raphael born?": "Urbino",
    SHORT_QUERY: "Bram Stoker",
}

# How each step's instruction begins, in the order tried.
STEPS = {
    "pattern": "Write one open question about any item X",
    "reword": "Rewrite each question",
    "factual": "Label each sentence",
    "account": "You are an encyclopedia",
    "explain": "An encyclopedia answers each question in one sentence",
    "purpose": "Label what each request",
    "question": "Write the question that asks for the blank",
    "replan": "Write one open question that tests the fact",
    "read": "Answer each question in a few words from the text",
    "answer_all": "Answer each question briefly, on a line",
    "answer": ("Trivia questions", "Answer each question briefly"),
    "within": "Name the larger places",
    "same": "Do the two answers agree",
    "several": "Can the question have several",
    "plan_items": "For each answer in turn",
    "plan": "List the facts in the passage",
    "crosscheck": "Compare the fact",
    "revise": ("Revise the", "Rewrite the passage", "Answer with just the confirmed"),
}


class Scripted(Model):
    """`sure` is the probability of every token, and None gives no logprobs."""

    name = "scripted"
    purpose = "facts"

    def __init__(self, drafts=(), questions=(), answers=(), sure=0.95, account="Little is known."):
        self.drafts = DRAFTS | dict(drafts)
        self.questions = QUESTIONS | dict(questions)
        self.answers = ANSWERS | dict(answers)
        self.sure, self.account = sure, account
        self.explanations = {}
        self.prompts = []

    async def complete(self, request):
        prompt = request.prompt.text()
        text = self.respond(prompt)
        tokens = ()
        if request.logprobs and self.sure:
            logprob = math.log(self.sure)
            words = re.findall(r"\s*\w+|\s*\S", text)
            tokens = tuple(Token(word, logprob, {word: logprob}) for word in words)
        return Reply(text, "stop", len(prompt.split()), len(text.split()), tokens)

    def respond(self, prompt):
        self.prompts.append(prompt)
        return getattr(self, f"_{step_of(prompt)}")(prompt.rpartition("\n\n")[2], prompt)

    def asked(self, step):
        """The variable end of each prompt that was sent for a step."""
        return [p.rpartition("\n\n")[2] for p in self.prompts if step_of(p) == step]

    def _draft(self, _, prompt):
        known = [query for query in self.drafts if query in prompt[-len(query) - 80 :]]
        return self.drafts[known[0]] if known else PROSE

    def _pattern(self, given, _):
        return f"Where was X born? | {field(given, 'List').rstrip('?').split()[-1]}"

    def _reword(self, given, _):
        return field(given, "Question").rstrip("?") + "?"

    def _question(self, given, _):
        value = field(given, "Answer").rpartition(" (")[0] or field(given, "Sentence").rstrip(".")
        return self.questions.get(value) or self.questions.get(value.split()[-1], "None")

    def _factual(self, given, _):
        return "fact" if any(value in given for value in self.questions) else "chat"

    def _account(self, *_):
        return self.account

    def _explain(self, given, _):
        return self.explanations.get(field(given, "Q"), "Unknown")

    def _purpose(self, *_):
        return self.purpose

    def _replan(self, *_):
        return "None"

    def _answer(self, given, _):
        return self.answers.get(field(given, "Q"), "Unknown")

    def _read(self, given, prompt):
        question, text = field(given, "Q"), field(given, "Text")
        asserted = [value for value, asked in self.questions.items() if asked == question]
        known = [self._answer(given, prompt), *asserted]
        return next((answer for answer in known if answer in text), "Unknown")

    def _answer_all(self, given, _):
        asked = re.findall(r"^(\d+)\. (.*)$", given, re.MULTILINE)
        return "\n".join(f"{n}. {self.answers.get(question, 'Unknown')}" for n, question in asked)

    def _within(self, given, _):
        return "Poland, Europe" if field(given, "Place") == "Warsaw" else "Europe"

    def _same(self, *_):
        return "No"

    _several = _same

    def _plan_items(self, given, _):
        query, _, items = field(given, "Context").rpartition(" A: ")
        if "born" not in query:
            return query.removeprefix("Q: ")
        return ", ".join(f"Where was {item} born?" for item in items.split(", "))

    def _plan(self, given, _):
        passage = field(given, "Context").rpartition(" A: ")[2].rstrip(".")
        asked = [question for value, question in self.questions.items() if value in passage]
        return "\n".join(f"{passage}, {question}" for question in asked) or "None"

    def _crosscheck(self, given, _):
        answer = given.rpartition(" A: ")[2].partition("\n")[0]
        return "CONSISTENT." if answer in field(given, "Context") else "INCONSISTENT."

    def _revise(self, given, _):
        if confirmed := field(given, "Confirmed"):
            return field(given, "Context") or confirmed.replace("; ", ", ")
        passage = field(given, "Context").rpartition(" A: ")[2]
        mended = {PROSE[:30]: PROSE_CORRECTED[:31], LIST: LIST_CORRECTED, SHORT: SHORT_CORRECTED}
        return mended.get(passage, passage)


def step_of(prompt):
    start = prompt[:200]
    for step, openings in STEPS.items():
        if any(o in start for o in ([openings] if isinstance(openings, str) else openings)):
            return step
    return "draft"


def field(text, label):
    """What follows the last `label:` that has something after it."""
    return ["", *re.findall(rf"^{label}: (.+)$", text, re.MULTILINE)][-1]
