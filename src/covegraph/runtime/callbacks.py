"""Shows every model call to LangChain callbacks, so that existing tracers work."""

from typing import Any

from langchain_core.callbacks import AsyncCallbackManager, BaseCallbackManager
from langchain_core.outputs import Generation, LLMResult
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import get_async_callback_manager_for_config
from langgraph.constants import TAG_NOSTREAM

from covegraph.models import Model, Reply, Request


def is_heard(config: RunnableConfig) -> bool:
    """Whether anything listens to a node. Events are costly to make, even for nobody."""
    callbacks = config.get("callbacks")
    return bool(callbacks.handlers if isinstance(callbacks, BaseCallbackManager) else callbacks)


async def complete_with_callbacks(
    model: Model, request: Request, config: RunnableConfig, where: dict[str, Any]
) -> Reply:
    if not is_heard(config):
        return await model.complete(request)
    # Reported as a plain LLM call, which LangGraph keeps out of a host's message stream.
    manager = get_async_callback_manager_for_config(config)
    about = {"ls_model_name": model.name, "cove_prefix_chars": len(request.prompt.prefix())}
    manager.add_metadata(where | about, inherit=False)
    [run] = await manager.on_llm_start(
        {"name": model.name},
        [request.prompt.text()],
        name=where["cove_node"],
        invocation_params={"max_tokens": request.max_tokens, "temperature": request.temperature},
    )
    try:
        reply = await model.complete(request)
    except BaseException as error:
        await run.on_llm_error(error)
        raise
    details = {
        "finish_reason": reply.finish,
        "seconds": reply.seconds,
        "cached": reply.cached,
        "messages": request.prompt.messages() if reply.chat else None,
    }
    usage = {
        "prompt_tokens": reply.prompt_tokens,
        "completion_tokens": reply.completion_tokens,
        "total_tokens": reply.prompt_tokens + reply.completion_tokens,
    }
    generation = Generation(text=reply.text, generation_info=details)
    output = {"token_usage": usage, "model_name": model.name}
    await run.on_llm_end(LLMResult(generations=[[generation]], llm_output=output))
    return reply


def blind_config(config: RunnableConfig) -> RunnableConfig:
    """Only the listeners of `config`: no state, checkpointer, metadata or runtime context."""
    parent = config.get("callbacks")
    if not isinstance(parent, BaseCallbackManager):
        return {"callbacks": parent, "tags": [TAG_NOSTREAM]}
    listeners = parent.inheritable_handlers
    manager = AsyncCallbackManager(list(listeners), list(listeners), parent.parent_run_id)
    return {"callbacks": manager, "tags": [TAG_NOSTREAM]}


def early_config(config: RunnableConfig) -> RunnableConfig:
    """For a branch that starts before its map: the caller's values, but no place in the run."""
    given = config.get("configurable", {})
    own = {key: given[key] for key in given if not key.startswith(("__", "checkpoint"))}
    return {**blind_config(config), "configurable": own}
