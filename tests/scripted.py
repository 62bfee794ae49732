"""A rule-based model that plays every step of the built-in packs from tables of facts.

`Scripted()` is a covegraph model, and `Scripted().respond` serves the TGI stand-in. It drafts
PROSE, LIST or SHORT, each of which has one mistake, and answers blind questions truthfully.
The reply to NAME.j2 comes from the method `_NAME`, which gets the template's variables.
"""

import math
import re

from covegraph.models import Model, Reply, Token
from covegraph.text.words import stems
from tests.prompts import layouts, read

PROSE_QUERY = "Tell me about Marie Curie."
PROSE = "Marie Curie was born in Paris. She discovered radium in 1898."
PROSE_CORRECTED = "Marie Curie was born in Warsaw. She discovered radium in 1898."
LIST_QUERY = "Name some painters who were born in Florence"
LIST = "Sandro Botticelli, Raphael, Cimabue"
LIST_CORRECTED = "Sandro Botticelli, Cimabue"
SHORT_QUERY = "Who wrote Dracula?"
SHORT = "Mary Shelley"
SHORT_CORRECTED = "Bram Stoker"
BIRTHPLACE = "Where was Marie Curie born?"

DRAFTS = {PROSE_QUERY: PROSE, LIST_QUERY: LIST, SHORT_QUERY: SHORT}
# The question for each value that a draft may assert.
QUESTIONS = {
    "Paris": BIRTHPLACE,
    "Warsaw": BIRTHPLACE,
    "1898": "In what year did Marie Curie discover radium?",
}
ANSWERS = {
    BIRTHPLACE: "Warsaw",
    "In what year did Marie Curie discover radium?": "1898",
    "Where was the painter Sandro Botticelli born?": "Florence",
    "Where was the painter Cimabue born?": "Florence",
    "Where was the painter Raphael born?": "Urbino",
    SHORT_QUERY: "Bram Stoker",
}
# Values of one kind rule each other out.
KINDS = [r"Paris|Warsaw|Florence|Urbino|Lyon", r"Mary Shelley|Bram Stoker", r"\b\d{4}\b"]


class Scripted(Model):
    """`sure` is the probability of every token, and None gives no logprobs.

    A table that is given by a step's name overrides its rule: `claims` and `mend` by the sentence,
    `conditions` by the query, `judge` by the statement, `explain` by the question. A string in
    place of a table is the reply to everything. `packs` are folders of further templates.
    """

    name = "scripted"

    def __init__(self, drafts=(), questions=(), answers=(), sure=0.95, packs=(), **tables):
        self.drafts = DRAFTS | dict(drafts)
        self.questions = QUESTIONS | dict(questions)
        self.answers = ANSWERS | dict(answers)
        self.sure, self.packs, self.tables = sure, packs, tables
        self.prompts, self.steps = [], []
        layouts(*packs)  # now, so that the first reply is as quick as any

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
        step, given = read(prompt, self.packs)
        step = "claims" if step == "split" else step  # the same job, for a long sentence
        self.prompts.append(prompt)
        self.steps.append((step, given))
        table = self.tables.get(step, {})
        if isinstance(table, str):
            return table
        key = next(filter(None, map(given.get, ["sentence", "statement", "question", "query"])), "")
        return table[key] if key in table else getattr(self, f"_{step}")(given)

    def asked(self, step, variable=None):
        """The variables of each prompt that was sent for a step, or just one of them."""
        found = [given for name, given in self.steps if name == step]
        return [given[variable] for given in found] if variable else found

    def _draft(self, given):
        return next((self.drafts[q] for q in self.drafts if q in given["query"]), PROSE)

    _zero_shot = _zero_shot_cot = _draft

    def _claims(self, given):
        statement = given["sentence"]
        if "Marie Curie" in given["context"]:
            statement = re.sub(r"^She\b", "Marie Curie", statement)
        for value, question in self.questions.items():
            if value in statement:
                return f"{statement} | {value} | {question}"
        has_fact = re.search(r"\d| [A-Z][a-z]", given["sentence"])
        return f"{statement} | What else is on record?" if has_fact else "Chat"

    def _conditions(self, given):
        if place := re.search(r"painters who were born in (\w+)", given["query"]):
            question = "Where was the painter ___ born?"
            return f"The painter ___ was born in {place[1]}. | {place[1]} | {question}"
        query = given["query"][given["query"].find("Wh") :]
        return f"{re.sub(r'^W[a-z]+', '___', query).rstrip('?')}. | {query}"

    def _replan(self, _):
        return "None"

    def _answer(self, given):
        return self.answers.get(given["question"], "Unknown")

    _recall = _answer

    def _explain(self, _):
        return "Unknown"

    _account = _explain

    def _judge(self, given):
        """True if the source has every word, and False if it has all but a rival value."""
        statement, source = given["statement"], given["source"]
        if set(stems(statement)) <= set(stems(source)):
            return "True"
        return "False" if set(stems(mended(statement, source))) <= set(stems(source)) else "Unknown"

    def _mend(self, given):
        return mended(given["sentence"], given["source"], given["wrong"])

    def _facts(self, given):
        return given["passage"]

    def _answer_all(self, given):
        asked = re.split(r"\n\d+\. ", given["question"])
        return "\n".join(f"{n}. {self.answers.get(q, 'Unknown')}" for n, q in enumerate(asked, 1))

    def _plan(self, given):
        passage, query = given["passage"].rstrip("."), given["query"]
        if given["unit"] != "items":
            asked = [question for value, question in self.questions.items() if value in passage]
            return "\n".join(f"{passage}, {question}" for question in asked) or "None"
        if "born" not in query:
            return query
        return ", ".join(f"Where was the painter {item} born?" for item in passage.split(", "))

    _joint_open = _plan

    def _crosscheck(self, given):
        said = f"{given['query']} {given['claim']}"
        return "CONSISTENT." if given["answer"] in said else "INCONSISTENT."

    def _revise(self, given):
        right = {PROSE[:30]: PROSE_CORRECTED[:31], LIST: LIST_CORRECTED, SHORT: SHORT_CORRECTED}
        return right.get(given["passage"], given["passage"])

    def _rewrite(self, given):
        return given["passage"] or given["facts"].replace("; ", ", ")


def mended(text, source, wrong=""):
    """The text with the source's value in place of each wrong one of the same kind."""
    for kind in KINDS:
        ours, theirs = re.findall(kind, wrong or text), re.findall(kind, source)
        if ours and theirs and ours[0] not in theirs:
            text = text.replace(ours[0], theirs[0])
    return text
