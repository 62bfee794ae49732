"""Puts a question to a registered tool, and reads whatever it returns as sources."""

import asyncio
import json
import re
from contextvars import Context
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from covegraph.errors import ModelError
from covegraph.results import Source
from covegraph.spec.registry import tools

# LangChain is imported on first use, because `cove lint` loads every node kind and runs none.
if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig

    from covegraph.runtime.step import Step

_MAY_HOLD_A_KEY = re.compile(r"(?<=\?)\S+|(?<=//)\S+(?=@)")  # a URL's query, or its login


async def ask_tool(step: "Step", name: str, question: str, timeout: float) -> list[Source]:
    """The tool has no route to the graph's state. Any failure of it is a `ModelError`."""
    from covegraph.runtime.callbacks import blind_config

    calling = _call(tools()[name], question, blind_config(step.config))
    try:
        async with asyncio.timeout(timeout) as deadline:
            result = await asyncio.create_task(calling, context=Context())
        return _sources(result, f"tool:{name}")
    except Exception as error:  # a user's code may raise anything
        if deadline.expired():
            raise ModelError(
                f"Tool '{name}' gave no result in {timeout:g} s. Raise the node's 'timeout'."
            ) from None
        cause = f"{type(error).__name__}: {_MAY_HOLD_A_KEY.sub('...', str(error))}"
        raise ModelError(f"Tool '{name}' failed. {cause}") from error


async def _call(tool: Any, question: str, config: "RunnableConfig") -> Any:
    from langchain_core.runnables.base import coerce_to_runnable
    from langchain_core.tools import BaseTool

    if not isinstance(tool, BaseTool):
        return await coerce_to_runnable(tool).ainvoke(question, config)
    # An error that the tool words as a result would be read as evidence.
    raising = tool.model_copy(update={"handle_tool_error": False, "handle_validation_error": False})
    return await raising.ainvoke(dict.fromkeys(list(tool.args)[:1], question), config)


def _sources(result: Any, source: str) -> list[Source]:
    from langchain_core.documents import Document

    match result:
        case None:
            return []
        case str():
            return [Source(source=source, text=result)]
        case Document():
            return _sources(result.page_content, str(result.metadata.get("source") or source))
        case {"type": "text", "text": str(text)}:  # a content block
            return _sources(text, source)
        case {"source": str(named), "text": str(text)}:
            return _sources(text, named)
        case [*items] if not all(isinstance(item, int | float) for item in items):
            return [found for item in items for found in _sources(item, source)]
    return _sources(json.dumps(result, ensure_ascii=False, default=_plain), source)


def _plain(value: Any) -> Any:
    return value.model_dump() if isinstance(value, BaseModel) else str(value)
