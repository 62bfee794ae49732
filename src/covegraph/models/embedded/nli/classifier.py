"""One classifier on ONNX Runtime. Its methods block."""

import json
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from covegraph.errors import ModelError, ModelSetupError
from covegraph.models.embedded.nli.gpu import gpu_providers
from covegraph.models.embedded.threads import threads

MAX_TOKENS = 512
_WORDS = {"entail": "True", "contra": "False"}  # by how a label begins; any other is Unknown

Pair = dict[str, list[int]]  # a source and a statement, as each of the network's inputs


class Classifier:
    def __init__(self, file: Path) -> None:
        labels = json.loads(file.with_name("config.json").read_bytes())["id2label"]
        self._words = [
            _WORDS.get(labels[str(n)].lower()[:6], "Unknown") for n in range(len(labels))
        ]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = max(threads(), 0)
        # Threads that spin between passes would take the cores from the language model.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # Without this, sums of 8-bit products overflow on processors that lack VNNI.
        options.add_session_config_entry("session.x64quantprecision", "1")
        providers = [*gpu_providers(), "CPUExecutionProvider"]
        try:
            self._tokenizer = Tokenizer.from_file(str(file.with_name("tokenizer.json")))
            self._session = onnxruntime.InferenceSession(file, options, providers)
        except Exception as error:  # neither library has a base class for its errors
            raise ModelSetupError(f"Cannot load {file} ({error}). Delete its folder.") from None
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._shapes = {each.name: each.shape for each in self._session.get_inputs()}
        self.takes_batches = self._shapes.get("attention_mask", [1])[0] != 1

    def pair(self, source: str, statement: str) -> Pair:
        # Lone surrogates cannot cross into the tokenizer's native code.
        source, statement = (text.encode(errors="replace").decode() for text in (source, statement))
        pair = self._tokenizer.encode(source, statement)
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
        return {name: np.delete(values, cut).tolist() for name, values in given.items()}

    def logprobs(self, pairs: list[Pair]) -> list[dict[str, float]]:
        """Those of True, False and Unknown, for each."""
        longest = max(len(pair["input_ids"]) for pair in pairs)
        feed = {
            name: np.array([np.pad(p[name], (0, longest - len(p[name]))) for p in pairs], np.int64)
            for name in self._shapes
        }
        return [self._by_word(logits) for logits in self._session.run(None, feed)[0]]

    def _by_word(self, logits: np.ndarray) -> dict[str, float]:
        top: dict[str, float] = {}
        for word, logprob in zip(self._words, logits - np.logaddexp.reduce(logits), strict=True):
            top[word] = float(np.logaddexp(top.get(word, -np.inf), logprob))
        return top
