"""Chooses the graph that checks a text, and its inputs. All three ways in share this."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, get_args

from langchain_core.messages import BaseMessage
from typing_extensions import TypedDict

from covegraph.agents import sources
from covegraph.agents.arguments import is_phrase
from covegraph.agents.outage import Required
from covegraph.errors import InputError, suggest
from covegraph.models import Model
from covegraph.results import Inputs, Source
from covegraph.runtime.compiler import Evidence, load
from covegraph.runtime.loaded import origin
from covegraph.runtime.state import Compiled
from covegraph.spec.graph_file import read_graph
from covegraph.spec.locate import find_graph
from covegraph.text.tasks import choose_task


class GraphOptions(TypedDict, total=False):
    """As for `covegraph.load`. By default the graph is `grounded` with evidence, else `gated`."""

    graph: str | Path
    task: str | Path
    judge: Any
    evidence: Evidence
    settings: Mapping[str, Any]
    system_prompt: sources.SystemPrompt


class Check(NamedTuple):
    graph: Compiled
    inputs: Inputs
    needs_question: bool  # whether the graph depends on a question that stands alone


class Graphs:
    def __init__(self, model: Any, options: GraphOptions, *, correct: bool = True) -> None:
        self._options = options
        self._defaults = {"unverified": "keep", **({} if correct else {"correct": False})}
        self._system_prompt = options.get("system_prompt", "auto")
        refuse_unknown("system_prompt", [self._system_prompt], get_args(sources.SystemPrompt))
        named = options.get("graph")
        grounded, gated = (named, named) if named else ("grounded", "gated")
        self._is_grounded = grounded == "grounded"
        self._with_evidence = self._load(model, grounded, gated, fallback=False)
        self._from_memory = None
        if not options.get("evidence"):
            self._from_memory = self._load(model, gated, grounded, fallback=True)

    @property
    def models(self) -> list[Model]:
        return list(origin(self._with_evidence).models.values())

    def refuse_unread(self, given: Sequence[Source]) -> None:
        checked = origin(self._with_evidence).checked
        if given and not checked.retrieves:
            raise InputError(f"Graph '{checked.graph.name}' would ignore the evidence. Send none.")

    def check(
        self,
        history: Sequence[BaseMessage],
        question: str,
        draft: str,
        given: Sequence[Source] = (),
    ) -> Check:
        """`given` is evidence for this turn only."""
        self.refuse_unread(given)
        has_documents = bool(given) or not self._from_memory
        evidence = [*given, *sources.evidence(history, draft, self._system_prompt, has_documents)]
        inputs = Inputs(query=question, draft=draft, evidence=evidence + sources.hearsay(history))
        if self._from_memory and not evidence:
            return Check(self._from_memory, inputs, needs_question=True)
        # `grounded` judges sentences as they stand. A short answer says nothing without a question.
        is_sentence = draft.rstrip().endswith(".") and is_phrase(draft)
        is_prose = is_sentence or choose_task(question, draft) == "longform"
        return Check(self._with_evidence, inputs, not (self._is_grounded and is_prose))

    def check_opening(
        self, history: Sequence[BaseMessage], question: str, text: str, given: Sequence[Source]
    ) -> tuple[Check, bool]:
        """For the start of some prose, with whether all of it is sure to get the same graph."""
        check = self.check(history, question, text, given)
        if check.graph is self._from_memory:
            return check, not sources.may_gain_prompt(history, self._system_prompt)
        return check._replace(needs_question=not self._is_grounded), True

    def _load(self, model: Any, name: str | Path, other: str | Path, fallback: bool) -> Compiled:
        """Text under review loses only what is refuted, and memory is for when there is no more."""
        settings = self._options.get("settings") or {}
        # A setting that only the other graph has is no mistake.
        theirs = _settings(other) - _settings(name) if settings else set()
        return load(
            name,
            task=self._options.get("task"),
            model=Required(model),
            judge=self._options.get("judge"),
            evidence=self._options.get("evidence"),
            settings={key: value for key, value in settings.items() if key not in theirs},
            defaults={**self._defaults, "fallback": fallback},
        )


def _settings(graph: str | Path) -> set[str]:
    return set(read_graph(find_graph(graph), {}, {}, []).settings)


def refuse_unknown(what: str, given: Sequence[str], known: Sequence[str]) -> None:
    for name in given:
        if name not in known:
            raise InputError(f"Unknown {what} '{name}'. {suggest(str(name), known)}")
