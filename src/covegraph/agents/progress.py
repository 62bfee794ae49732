"""Progress events for a host's `custom` stream. They name steps, and hold no text of the reply."""

from contextvars import copy_context
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langgraph.config import get_stream_writer


class Progress(BaseCallbackHandler):
    """Make one inside the host's node."""

    run_inline = True
    ignore_chain = ignore_llm = ignore_retriever = True

    def __init__(self) -> None:
        # The writer looks for its node in the context, which blind branches do not inherit.
        self._context = copy_context()
        self._has_started = False
        try:
            self._write = get_stream_writer()
        except (KeyError, RuntimeError):  # not inside a graph
            self._write = lambda event: None

    def start(self) -> None:
        if not self._has_started:
            self._has_started = True
            self.send("start")

    def send(self, event: str, **details: Any) -> None:
        self._context.copy().run(self._write, {"cove": event, **details})

    def on_custom_event(self, name: str, data: Any, **kwargs: Any) -> None:
        if name == "cove_visit":
            self.start()
            self.send("step", node=data)
