"""Llama-architecture safetensors to a quantised GGUF file, one tensor in memory at a time."""

import json
import math
import re
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tqdm import tqdm

from covegraph.errors import ModelSetupError

Array = NDArray[np.float32]
Q4_0, Q8_0, F32 = (gguf.GGMLQuantizationType[name] for name in ("Q4_0", "Q8_0", "F32"))
# The architectures with Llama's tensors. In 4 bits, SmolLM3 is as quick as a model half its size.
PRECISIONS = {"llama": Q8_0, "smollm3": Q4_0}


def check_convertible(config: dict[str, Any]) -> None:
    scaling = _rope(config).get("rope_type", _rope(config).get("type", "default"))
    if config.get("model_type") not in PRECISIONS:
        raise _unsupported(f"its architecture is {config.get('model_type')}, not Llama or SmolLM3")
    layers = config.get("no_rope_layers") or []
    if any(bool(turns) != bool(n % 4) for n, turns in enumerate(layers, 1)):
        raise _unsupported("llama.cpp leaves positions out of every fourth layer, and no other")
    if scaling not in ("default", "llama3") or "quantization_config" in config:
        raise _unsupported("it is quantized or scales positions in an unusual way")


def convert(folder: Path, target: Path, precision: gguf.GGMLQuantizationType | None = None) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    precision = PRECISIONS[config["model_type"]] if precision is None else precision
    writer = gguf.GGUFWriter(target, config["model_type"])
    _add_shape(writer, config)
    _add_tokenizer(writer, folder, config["vocab_size"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    files: list[Any] = [safe_open(path, "np") for path in sorted(folder.glob("model*.safetensors"))]
    tensors = []
    for file in files:
        for key in file.keys():  # noqa: SIM118  (not a dict)
            if key.endswith("inv_freq"):
                continue
            shape = file.get_slice(key).get_shape()
            kind = precision if len(shape) == 2 and shape[1] % 32 == 0 else F32
            if kind == Q4_0 and ".layers." not in key:  # these give the token probabilities
                kind = Q8_0
            size = math.prod(gguf.quant_shape_to_byte_shape(shape, kind))
            name = names.get_name(key, try_suffixes=(".weight", ".bias"))
            if name is None:
                raise _unsupported(f"it has an unknown tensor, {key}")
            writer.add_tensor_info(name, shape, np.dtype(np.float32), size, raw_dtype=kind)
            tensors.append((file, key, kind))
    if (factors := _rope_factors(config)) is not None:
        writer.add_tensor_info("rope_freqs.weight", factors.shape, factors.dtype, factors.nbytes)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for file, key, kind in tqdm(tensors, "Converting the model (once)", unit="tensor", leave=False):
        weights = file.get_tensor(key).astype(np.float32)
        if "q_proj" in key or "k_proj" in key:
            weights = _interleave_rotary_pairs(weights, _head_size(config))
        writer.write_tensor_data(gguf.quantize(weights, kind))
    if factors is not None:
        writer.write_tensor_data(factors)
    writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    heads = config["num_attention_heads"]
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config.get("num_key_value_heads", heads))
    writer.add_key_length(_head_size(config))
    writer.add_value_length(_head_size(config))
    writer.add_rope_freq_base(_rope(config)["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens, kinds = [f"[PAD{at}]" for at in range(size)], [gguf.TokenType.UNUSED] * size
    for text, at in tokenizer["model"]["vocab"].items():
        is_byte = re.fullmatch(r"<0x[0-9A-F]{2}>", text)
        tokens[at], kinds[at] = text, gguf.TokenType.BYTE if is_byte else gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]], kinds[added["id"]] = added["content"], kind
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)

    sentencepiece = tokenizer["model"].get("byte_fallback", False)
    writer.add_tokenizer_model("llama" if sentencepiece else "gpt2")
    if sentencepiece:
        writer.add_token_scores([-float(at) for at in range(size)])  # ids are in merge order
    else:
        writer.add_tokenizer_pre(_word_splitter(tokenizer["pre_tokenizer"]))
    special = gguf.SpecialVocab(folder, load_merges=not sentencepiece)
    special.add_special_token.setdefault("bos", sentencepiece)
    special.add_to_gguf(writer, quiet=True)  # with the chat template


def _word_splitter(pre_tokenizer: dict[str, Any]) -> str:
    """llama.cpp's name for the way in which this tokenizer splits words."""
    steps = pre_tokenizer.get("pretokenizers", [pre_tokenizer])
    match [step["type"] for step in steps]:
        case ["ByteLevel"]:
            return "gpt-2"
        case ["Digits", "ByteLevel"]:
            return "smollm"
        case ["Split", "ByteLevel"] if r"\p{N}{1,3}" in steps[0]["pattern"].get("Regex", ""):
            return "llama-bpe"
    raise _unsupported("its tokenizer is of an unknown kind")


def _interleave_rotary_pairs(weights: Array, head_size: int) -> Array:
    """Transformers keeps each head's pairs in two halves, and llama.cpp side by side."""
    halves = weights.reshape(-1, 2, head_size // 2, *weights.shape[1:])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def _rope_factors(config: dict[str, Any]) -> Array | None:
    """How much Llama 3 slows each rotary frequency."""
    rope, size = _rope(config), _head_size(config)
    if rope.get("rope_type") != "llama3":
        return None
    wavelengths = 2 * np.pi * rope["rope_theta"] ** (np.arange(0, size, 2) / size)
    turns = rope["original_max_position_embeddings"] / wavelengths
    low, high = rope["low_freq_factor"], rope["high_freq_factor"]
    kept = np.clip((turns - low) / (high - low), 0, 1)
    return np.asarray(1 / ((1 - kept) / rope["factor"] + kept), np.float32)


def _rope(config: dict[str, Any]) -> dict[str, Any]:
    given = config.get("rope_parameters") or config.get("rope_scaling") or {}
    return {"rope_theta": config.get("rope_theta", 10_000.0), **given}


def _head_size(config: dict[str, Any]) -> int:
    return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])


def _unsupported(reason: str) -> ModelSetupError:
    return ModelSetupError(f"cannot convert this model: {reason}. Name a GGUF version of it.")
