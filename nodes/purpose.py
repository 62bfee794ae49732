import re
from typing import Literal

from covegraph.errors import ModelError
from covegraph.extend import Flow, Lineage, Node, Step, TemplateName, node_kind

from .one_word import chance_of

Asked = Literal["facts", "opinion", "fiction"]

_MADE_UP = re.compile(
    r"\b(?:write|compose|draft|tell|give|make|create|generate|sing|share|know|need|want)"
    r"(?: me| us)? (?:an?|some|another|any|\d+|two|three)(?: [\w-]+){0,3} (?:poem|haiku|limerick"
    r"|sonnet|rhyme|verse|song|rap|story|stories|tale|fable|joke|riddle|pun|slogan|tagline|message"
    r"|note|letter|e-?mail|toast|greeting|card|invitation|caption|dialogue|scene)s?\b"
    r"|^(?:please )?(?:pretend|imagine|role-?play|make up|invent)\b",
    re.IGNORECASE,
)
_OF_TASTE = re.compile(
    r"\b(?:(?:do|would) you (?:(?:think|feel) (?:of|about)|like|prefer|rather)|should (?:I|we)"
    r"|your (?:opinion|view|thoughts|favou?rite)|recommend|suggest|ideas|advice|tips|overrated"
    r"|worth (?:it|\w+ing)|(?:better|best|worse|worst)(?![- ](?:known|selling))|nicer|nicest"
    r"|(?:more|most) (?:beautiful|fun|enjoyable))\b",
    re.IGNORECASE,
)
_ABOUT_A_NAME = re.compile(r"\b(?:story|tale) (?:about|of)\b.* (?<!named )(?<!called )[A-Z]")
_OF_THE_PAST = re.compile(r"\b(?:was|were|did|won)\b", re.IGNORECASE)


@node_kind("purpose")
class Purpose(Node):
    """Tell what the query asks for: `facts`, `opinion` or `fiction`.

    It is `facts` unless both the query's wording and the model say otherwise.
    """

    template: TemplateName = "purpose.j2"
    """Labels the query with one of those words."""
    model: str | None = None
    """`drafter`, `verifier`, or a model's name such as `tgi:URL`."""

    def check(self, flow: Flow) -> Lineage:
        return flow.derived(flow.variable("query"), flow.template(self.template))

    async def run(self, step: Step) -> Asked:
        query = step.variables["query"]
        of_taste = _OF_TASTE.search(query) and not _OF_THE_PAST.search(query)
        if not (made_up := _MADE_UP.search(query)) and not of_taste:
            return "facts"
        try:
            no_facts = await chance_of(step, self.template, ["opinion", "fiction"], self.model)
        except ModelError:
            return "facts"
        if no_facts <= 0.5:
            return "facts"
        # A story about someone real may still get a name or a date wrong.
        return "fiction" if made_up and not _ABOUT_A_NAME.search(query) else "opinion"
