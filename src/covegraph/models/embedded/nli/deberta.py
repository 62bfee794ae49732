"""A DeBERTa-v3 classifier's safetensors to an ONNX file, with no torch."""

import math
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)
import numpy as np
import onnx
from numpy.typing import NDArray
from safetensors.numpy import load_file

Array = NDArray[Any]

_SHAPE = {
    "model_type": "deberta-v2",
    "hidden_act": "gelu",
    "pooler_hidden_act": "gelu",
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "relative_attention": True,
    "share_att_key": True,
    "type_vocab_size": 0,
}
_ROUNDED_FROM = 1024  # in width. A smaller model is quick as it is, and suffers more from 8 bits
_BLOCK = 128
_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators


def is_deberta_v3(config: dict[str, Any]) -> bool:
    same = all(config.get(key) == value for key, value in _SHAPE.items())
    return same and not config.get("conv_kernel_size") and config.get("position_buckets", 0) > 0


def convert(config: dict[str, Any], safetensors: Path, target: Path, may_round: bool) -> None:
    net = _Network(config, load_file(safetensors), may_round)
    words = net.weights["deberta.embeddings.word_embeddings.weight"].astype(np.float16)
    state = net.op("Cast", net.op("Gather", words, "input_ids"), to=onnx.TensorProto.FLOAT)
    state = net.norm(state, "deberta.embeddings.LayerNorm")
    length = net.op("Shape", "input_ids", start=1)
    texts = net.op("Shape", "input_ids", end=1)
    square = net.op("Concat", texts, _ints(config["num_attention_heads"]), length, length, axis=0)
    corner = net.op("Slice", _distances(config)[None, None], _ints(0, 0, 0, 0), square)
    is_text = net.op("Cast", "attention_mask", to=onnx.TensorProto.BOOL)
    padding = net.op("Where", is_text, np.array(0, "f"), np.array(-1e9, "f"))
    padding = net.op("Unsqueeze", padding, _ints(1, 2))
    # A short text uses only the middle rows of the table of distances.
    flat = net.op("Reshape", corner, _ints(-1))
    low, high = net.op("ReduceMin", flat), net.op("ReduceMax", flat)
    rows = low, net.op("Add", high, np.array([1], np.int32))
    corner = net.op("Sub", corner, low)
    distances = [net.op("Expand", each, square) for each in (corner, net.flip(corner))]
    for layer in range(config["num_hidden_layers"]):
        name = f"deberta.encoder.layer.{layer}"
        attended = net.attention(state, rows, distances, padding, f"{name}.attention.self")
        if layer == config["num_hidden_layers"] - 1:  # only the first place is classified
            state, attended = (net.op("Gather", x, _ints(0), axis=1) for x in (state, attended))
        change = net.coarse(attended, f"{name}.attention.output.dense")
        state = net.norm(net.op("Add", state, change), f"{name}.attention.output.LayerNorm")
        widened = net.op("Gelu", net.coarse(state, f"{name}.intermediate.dense"))
        change = net.fine(widened, f"{name}.output.dense")
        state = net.norm(net.op("Add", state, change), f"{name}.output.LayerNorm")
    first = net.op("Gather", state, np.array(0), axis=1)
    net.save(net.dense(net.op("Gelu", net.dense(first, "pooler.dense")), "classifier"), target)


class _Network:
    """Each method adds nodes, and returns the name of their output."""

    def __init__(self, config: dict[str, Any], weights: dict[str, Array], may_round: bool) -> None:
        self.weights, self.epsilon = weights, config["layer_norm_eps"]
        self.heads = config["num_attention_heads"]
        self.is_rounded = may_round and config["hidden_size"] >= _ROUNDED_FROM
        self.graph = onnx.GraphProto(name="deberta")
        table = weights["deberta.encoder.rel_embeddings.weight"].astype(np.float32)
        centred = table - table.mean(-1, keepdims=True)
        scale, shift = self.pair("deberta.encoder.LayerNorm")
        self.positions = centred / np.sqrt(table.var(-1, keepdims=True) + self.epsilon) * scale
        self.positions += shift

    def pair(self, name: str) -> list[Array]:
        return [self.weights[f"{name}.{part}"].astype(np.float32) for part in ("weight", "bias")]

    def op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        output = f"{kind}{len(self.graph.node)}"
        names = [x if isinstance(x, str) else f"{output}.{n}" for n, x in enumerate(inputs)]
        for name, given in zip(names, inputs, strict=True):
            if not isinstance(given, str):
                self.graph.initializer.append(onnx.numpy_helper.from_array(given, name))
        self.graph.node.append(onnx.helper.make_node(kind, names, [output], **attributes))
        return output

    def dense(self, given: str, name: str) -> str:
        matrix, bias = self.pair(name)
        return self.op("Add", self.op("MatMul", given, matrix.T), bias)

    def coarse(self, given: str, name: str) -> str:
        """`dense` in 8 bits, with one scale for all of the input."""
        if not self.is_rounded:
            return self.dense(given, name)
        matrix, bias = self.pair(name)
        rounded, scales = _in_8_bits(matrix)
        inputs = rounded.T, scales, np.zeros(len(scales), np.int8), bias
        return self.op("DynamicQuantizeMatMul", given, *inputs, domain=_RUNTIME)

    def fine(self, given: str, name: str) -> str:
        """The same with a scale for each block. It is slower, but bears a few huge inputs."""
        if not self.is_rounded:
            return self.dense(given, name)
        matrix, bias = self.pair(name)
        rounded, scales = _in_8_bits(matrix.reshape(len(matrix), -1, _BLOCK))
        unsigned = (rounded.astype(np.int16) + 128).astype(np.uint8)
        shape = {"N": len(matrix), "K": matrix.shape[1], "bits": 8, "block_size": _BLOCK}
        product = self.op(
            "MatMulNBits", given, unsigned, scales, accuracy_level=4, domain=_RUNTIME, **shape
        )
        return self.op("Add", product, bias)

    def norm(self, given: str, name: str) -> str:
        return self.op("LayerNormalization", given, *self.pair(name), epsilon=self.epsilon)

    def attention(
        self, state: str, rows: tuple[str, str], distances: list[str], padding: str, name: str
    ) -> str:
        """A score adds word against word, word against distance, and distance against word."""
        size = self.positions.shape[1] // self.heads

        def heads(part: str) -> str:
            flat = self.coarse(state, f"{name}.{part}_proj")
            return self.swap(self.op("Reshape", flat, _ints(0, 0, self.heads, size)), 0, 2, 1, 3)

        def by_distance(words: str, part: str, places: str) -> str:
            matrix, bias = self.pair(f"{name}.{part}_proj")
            table = (self.positions @ matrix.T + bias).reshape(-1, self.heads, size)
            used = self.op("Slice", table.transpose(1, 2, 0), *rows, np.array([2], np.int32))
            return self.op("GatherElements", self.op("MatMul", words, used), places, axis=3)

        query, key, value = heads("query"), heads("key"), heads("value")
        scores = self.op(
            "Sum",
            self.op("MatMul", query, self.flip(key)),
            by_distance(query, "key", distances[0]),
            self.flip(by_distance(key, "query", distances[1])),
        )
        scores = self.op("Div", scores, np.array(math.sqrt(3 * size), "f"))
        shares = self.op("Softmax", scores if self.is_rounded else self.op("Add", scores, padding))
        mixed = self.swap(self.op("MatMul", shares, value), 0, 2, 1, 3)
        return self.op("Reshape", mixed, _ints(0, 0, self.heads * size))

    def swap(self, given: str, *order: int) -> str:
        return self.op("Transpose", given, perm=order)

    def flip(self, given: str) -> str:
        return self.swap(given, 0, 1, 3, 2)

    def save(self, logits: str, target: Path) -> None:
        describe, types = onnx.helper.make_tensor_value_info, onnx.TensorProto
        # In 8 bits, texts would share a scale, and a verdict would depend on the rest of its batch.
        texts = 1 if self.is_rounded else "texts"
        for name in "input_ids", "attention_mask":
            self.graph.input.append(describe(name, types.INT64, [texts, "tokens"]))
        self.graph.output.append(describe(logits, types.FLOAT, [texts, "labels"]))
        sets = [onnx.helper.make_opsetid("", 20), onnx.helper.make_opsetid(_RUNTIME, 1)]
        model = onnx.helper.make_model(self.graph, opset_imports=sets, ir_version=9)
        # Weights in a file of their own are mapped into memory, and so load several times faster.
        weights = target.with_suffix(".weights")
        weights.unlink(missing_ok=True)  # or it would be added to
        onnx.save(model, target, save_as_external_data=True, location=weights.name)


def _distances(config: dict[str, Any]) -> Array:
    """For each pair of places, its row in the table. Far distances share rows, by a logarithm."""
    buckets, longest = config["position_buckets"], config["max_position_embeddings"]
    reach = max(config.get("max_relative_positions", -1), 0) or longest
    near, apart = buckets // 2, np.subtract.outer(np.arange(longest), np.arange(longest))
    stretch = np.log(np.maximum(np.abs(apart), near) / near) / math.log((reach - 1) / near)
    far = (np.ceil(stretch * (near - 1)) + near) * np.sign(apart)
    rows = np.where(np.abs(apart) <= near, apart, far) + buckets
    return np.asarray(rows.clip(0, 2 * buckets - 1), np.int32)


def _in_8_bits(values: Array) -> tuple[Array, Array]:
    """Whole numbers, and the scale of each run of them along the last axis."""
    scales = np.maximum(np.abs(values).max(-1), 1e-12) / 127
    return np.round(values / scales[..., None]).astype(np.int8), scales.astype(np.float32)


def _ints(*values: int) -> Array:
    return np.array(values, np.int64)
