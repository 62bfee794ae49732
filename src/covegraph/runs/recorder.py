"""Collects a run's trace through LangChain callbacks, so a run that fails has one too."""

import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.outputs import LLMResult

from covegraph.errors import CoveError, ModelSetupError
from covegraph.results import Result
from covegraph.runs.sources import node_sources, template_sources
from covegraph.runs.trace import CANCELLED, Call, Trace
from covegraph.runtime.loaded import origin
from covegraph.runtime.outline import outline


class Recorder(BaseCallbackHandler):
    """Fills `trace` while a graph runs. `watch` is called with it after every change."""

    run_inline = True
    ignore_chain = True

    def __init__(
        self, graph: Any, inputs: Mapping[str, Any], watch: Callable[[Trace], None] | None = None
    ) -> None:
        loaded = origin(graph)
        self.trace = Trace(
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            graph=loaded.checked.graph.name,
            model=", ".join(dict.fromkeys(model.name for model in loaded.models.values())),
            settings=loaded.checked.graph.settings,
            outline=outline(graph),
            sources=node_sources(loaded.checked.graph.entries),
            query=str(inputs.get("query") or ""),
        )
        self._graph, self._inputs = graph, inputs
        self._packs = loaded.checked.packs
        self._watch = watch or (lambda trace: None)
        self._open: dict[UUID, Call] = {}
        self._began = time.perf_counter()

    async def run(self, on_chunk: Callable[[Any], None] | None = None) -> Trace:
        """Runs the graph, streamed if there is `on_chunk`. A failure is noted, and raised."""
        try:
            self.trace.result = await self._result(on_chunk)
        except CoveError as error:
            self.trace.error = str(error)
            raise
        finally:
            self.trace.seconds = self._now()
        return self.trace

    async def _result(self, on_chunk: Callable[[Any], None] | None) -> Any:
        given = self._inputs, {"callbacks": [self]}
        if on_chunk is None:
            return await self._graph.ainvoke(*given)
        async for mode, event in self._graph.astream(*given, stream_mode=["messages", "values"]):
            if mode == "messages":
                on_chunk(event[0])
            else:
                state = event
        return {key: state[key] for key in Result.__annotations__}  # without the engine's own

    def on_llm_start(
        self, serialized: dict[str, Any], prompts: list[str], *, run_id: UUID, **kwargs: Any
    ) -> None:
        where = kwargs.get("metadata") or {}
        if "cove_node" not in where:
            return
        self.trace.templates |= template_sources(self._packs[where["cove_task"]])
        call = self._open[run_id] = Call(
            id=where["cove_call"],
            node=where["cove_node"],
            branch=where["cove_branch"],
            blind=where["cove_blind"],
            model=serialized["name"],
            template=where["cove_template"],
            prompt=prompts[0],
            prefix_chars=where["cove_prefix_chars"],
            start=self._now(),
            end=self._now(),
        )
        self.trace.calls.append(call)
        self._watch(self.trace)

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **kwargs: Any) -> None:
        if call := self._open.pop(run_id, None):
            generation = response.generations[0][0]
            details = generation.generation_info or {}
            usage = (response.llm_output or {})["token_usage"]
            call.prompt = details["messages"] or call.prompt
            call.reply, call.finish = generation.text, details["finish_reason"]
            call.seconds, call.cached = details["seconds"], details["cached"]
            call.prompt_tokens = usage["prompt_tokens"]
            call.completion_tokens = usage["completion_tokens"]
            call.end = self._now()
            self._watch(self.trace)

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **kwargs: Any) -> None:
        if call := self._open.pop(run_id, None):
            call.error, call.end = str(error) or CANCELLED, self._now()

    def on_custom_event(self, name: str, data: Any, **kwargs: Any) -> None:
        if name == "cove_visit":
            self.trace.visits[data] = self.trace.visits.get(data, 0) + 1
        elif name == "cove_problem" and data not in self.trace.problems:
            self.trace.problems.append(data)
        elif name == "cove_draft":
            self.trace.draft = data
            self._watch(self.trace)

    def _now(self) -> float:
        return round(time.perf_counter() - self._began, 4)


async def record(graph: Any, inputs: Mapping[str, Any]) -> Trace:
    """Runs a graph and returns its trace. Raises only if no other input could succeed either."""
    recorder = Recorder(graph, inputs)
    try:
        await recorder.run()
    except ModelSetupError:
        raise
    except CoveError:
        pass  # it is in the trace
    return recorder.trace
