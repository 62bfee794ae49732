"""`nli:`, a classifier dressed as a model, so that it is cached and traced like any other."""

import asyncio
import json
import threading
import time
from pathlib import Path
from typing import Any

from covegraph.errors import ModelError, ModelSetupError
from covegraph.models.base import Model, Reply, Request, Token
from covegraph.models.embedded.threads import threads
from covegraph.models.embedded.weights import fetched
from covegraph.models.loop import per_process, run_async
from covegraph.models.registry import open_model
from covegraph.models.settings import Settings

DEFAULT = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
MAX_TOKENS = 512
_WORDS = {"entail": "True", "contra": "False"}  # by how a label begins; any other is Unknown


class Entailment(Model):
    """Takes the source as a prompt's instruction, and the statement as its input."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.source = settings, settings.model or DEFAULT
        self.name = f"nli:{self.source}"
        self._path: Path | None = None
        self._classifier: _Classifier | None = None
        self._lock = threading.Lock()  # one pass already uses every core

    def __reduce__(self) -> tuple[Any, ...]:
        return open_model, (self.settings,)

    async def identity(self) -> str:
        return f"nli {(await run_async(self._file())).parent.name}"

    async def complete(self, request: Request) -> Reply:
        if request.max_tokens:
            raise ModelSetupError(f"{self.name} classifies, and cannot write. Give it as --judge.")
        return await asyncio.to_thread(self._judge, await run_async(self._file()), request)

    async def _file(self) -> Path:
        async with per_process((Entailment, self.name), asyncio.Lock):  # one download for all calls
            try:
                self._path = self._path or await fetched("classifier", self.source)
            except ModelSetupError as error:
                raise ModelSetupError(f"{self.name}: {error}") from None
            return self._path

    def _judge(self, file: Path, request: Request) -> Reply:
        with self._lock:
            self._classifier = self._classifier or _Classifier(file)
            began = time.perf_counter()
            top, size = self._classifier.logprobs(request.prompt.instruction, request.prompt.input)
            seconds = time.perf_counter() - began
        word = max(top, key=top.__getitem__)
        return Reply(word, "stop", size, tokens=(Token(word, top[word], top),), seconds=seconds)


class _Classifier:
    def __init__(self, file: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        labels = json.loads(file.with_name("config.json").read_bytes())["id2label"]
        self.words = [_WORDS.get(labels[str(n)].lower()[:6], "Unknown") for n in range(len(labels))]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = max(threads(), 0)
        # Threads that spin between passes would take the cores from the language model.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # Without this, sums of 8-bit products overflow on processors that lack VNNI.
        options.add_session_config_entry("session.x64quantprecision", "1")
        try:
            self.tokenizer = Tokenizer.from_file(str(file.with_name("tokenizer.json")))
            self.session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
        except Exception as error:  # neither library has a base class for its errors
            raise ModelSetupError(f"Cannot load {file} ({error}). Delete its folder.") from None
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()

    def logprobs(self, source: str, statement: str) -> tuple[dict[str, float], int]:
        """Those of True, False and Unknown, and how many tokens were read."""
        import numpy as np

        # Lone surrogates cannot cross into the tokenizer's native code.
        source, statement = (text.encode(errors="replace").decode() for text in (source, statement))
        pair = self.tokenizer.encode(source, statement)
        # The best evidence comes first, so the source gives way from its end.
        in_source = [at for at, text in enumerate(pair.sequence_ids) if text == 0]
        if (excess := len(pair) - MAX_TOKENS) >= len(in_source):
            raise ModelError("The statement is too long for the NLI judge. Split its sentence.")
        cut = in_source[len(in_source) - max(excess, 0) :]
        given = {
            "input_ids": pair.ids,
            "attention_mask": pair.attention_mask,
            "token_type_ids": pair.type_ids,
        }
        feed = {
            each.name: np.delete(np.array(given[each.name], np.int64), cut)[None]
            for each in self.session.get_inputs()
        }
        logits = self.session.run(None, feed)[0][0]
        top: dict[str, float] = {}
        for word, logprob in zip(self.words, logits - np.logaddexp.reduce(logits), strict=True):
            top[word] = float(np.logaddexp(top.get(word, -np.inf), logprob))
        return top, len(pair) - len(cut)
