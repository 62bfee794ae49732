import asyncio
import threading
from functools import cache
from typing import Any

from covegraph.errors import ModelSetupError
from covegraph.extend import Expression, Node, Step, node_kind

_lock = threading.Lock()  # a tokenizer serves one thread at a time
_OVERLAP = 64  # tokens shared by the windows of a long text, so that no name is cut


@node_kind("entities")
class Entities(Node):
    """The named entities in a text, once each, as one comma-separated string.

    It needs the `ner` extra.
    """

    of: Expression
    """The text."""
    model: str = "dslim/bert-base-NER"
    """A token-classification model on the Hugging Face Hub, or a folder."""

    async def run(self, step: Step) -> str:
        return await asyncio.to_thread(self._find, str(step.evaluate(self.of) or ""))

    def _find(self, text: str) -> str:
        with _lock:
            found = _tagger(self.model)(text, stride=_OVERLAP) if text.strip() else []
        return ", ".join(dict.fromkeys(text[each["start"] : each["end"]] for each in found))


@cache
def _tagger(model: str) -> Any:
    try:
        import torch  # noqa: F401 (transformers imports without it, and fails later)
        from transformers import pipeline
    except ImportError:
        raise ModelSetupError("Finding entities needs an extra: pip install '.[ner]'") from None
    try:
        return pipeline("token-classification", model, aggregation_strategy="first")
    except (OSError, ValueError) as error:
        raise ModelSetupError(f"Cannot load {model}: {error} Check its name.") from None
