"""A natural-language inference classifier, dressed as a model that answers True or False."""

import asyncio
import math
import threading
import time
from functools import cached_property
from typing import Any

from covegraph.errors import ModelSetupError
from covegraph.models.base import Model, Reply, Request, Token

DEFAULT = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MAX_TOKENS = 512


class Entailment(Model):
    """Reads the factscore pack's judge.j2: a source, and the statement on the last line."""

    def __init__(self, repo: str = "") -> None:
        self.repo = repo or DEFAULT
        self.name = f"nli:{self.repo}"
        self._lock = threading.Lock()  # one pass already uses every core

    async def complete(self, request: Request) -> Reply:
        source, _, statement = request.prompt.input.rpartition("\n")
        return await asyncio.to_thread(
            self._judge, source.removeprefix("Source:"), statement.removeprefix("Statement:")
        )

    def _judge(self, source: str, statement: str) -> Reply:
        with self._lock:
            classify, began = self._classifier, time.perf_counter()
            pair = {"text": source.strip(), "text_pair": statement.strip()}
            scores = classify(pair, top_k=None, truncation=True, max_length=MAX_TOKENS)
        entailed = next(each["score"] for each in scores if _entails(each["label"]))
        top = {"True": entailed, "False": 1 - entailed}
        top = {word: math.log(max(chance, 1e-9)) for word, chance in top.items()}
        word = max(top, key=top.__getitem__)
        return Reply(
            word, tokens=(Token(word, top[word], top),), seconds=time.perf_counter() - began
        )

    @cached_property
    def _classifier(self) -> Any:
        try:
            import torch
            from transformers import pipeline
        except ImportError:
            raise ModelSetupError("The NLI judge needs an extra: pip install '.[nli]'") from None
        try:
            classify = pipeline("text-classification", self.repo, dtype=torch.float32)
        except (OSError, ValueError) as error:
            raise ModelSetupError(f"Cannot load {self.name}: {error} Check its name.") from None
        if not any(map(_entails, (classify.model.config.id2label or {}).values())):
            raise ModelSetupError(f"{self.name} has no 'entailment' label. Name an NLI model.")
        return classify


def _entails(label: str) -> bool:
    return label.lower().startswith("entail")
