"""What TGI accepts, and where it ends a reply."""

import math
import re
from dataclasses import dataclass

END = "</s>"


def tokenize(text):
    return re.findall(r" ?\w+| ?[^\w\s]|\s", text)


@dataclass
class Generation:
    tokens: list  # of (text, logprob, {text: logprob})
    finish: str
    prompt_tokens: int

    @property
    def text(self):
        return "".join(text for text, _, _ in self.tokens if text != END)


class Rejected(Exception):
    def __init__(self, message, status=422, kind="validation"):
        prefix = "Input validation error: " if kind == "validation" else ""
        self.status, self.body = status, {"error": prefix + message, "error_type": kind}


def is_llamacpp(info):
    return info["max_best_of"] == 0


def samples(info, parameters):
    """The llama.cpp back end ignores `do_sample`. It is greedy only if one token is left."""
    if is_llamacpp(info):
        return parameters.get("top_k") != 1 and parameters.get("top_p", 1) > 0.001
    filters = (parameters.get(name, 1) != 1 for name in ("temperature", "top_p", "typical_p"))
    return bool(parameters.get("do_sample")) or any(filters) or "top_k" in parameters


def validate(info, read, parameters):
    """The token limit of a request that TGI would accept."""
    stops, tops = info["max_stop_sequences"], 0 if is_llamacpp(info) else 5
    rules = {
        "temperature": (lambda v: v > 0, "must be strictly positive"),
        "repetition_penalty": (lambda v: v > 0, "must be strictly positive"),
        "top_k": (lambda v: v > 0, "must be strictly positive"),
        "max_new_tokens": (lambda v: v > 0, "must be strictly positive"),
        "top_p": (lambda v: 0 < v < 1, "must be > 0.0 and < 1.0"),
        "typical_p": (lambda v: 0 < v < 1, "must be > 0.0 and < 1.0"),
        "frequency_penalty": (lambda v: -2 <= v <= 2, "must be >= -2.0 and <= 2.0"),
        "top_n_tokens": (lambda v: 0 <= v <= tops, f"must be >= 0 and <= {tops}"),
        "best_of": (lambda v: 0 < v <= 2, "must be > 0 and <= 2"),
        "seed": (lambda v: 0 <= v < 2**64, "must be an unsigned integer"),
        "truncate": (lambda v: 0 < v <= info["max_input_tokens"], "is out of range"),
        "stop": (
            lambda v: isinstance(v, list) and len(v) <= stops,
            f"supports up to {stops} stop sequences",
        ),
    }
    for name, (allowed, rule) in rules.items():
        if name in parameters and not allowed(parameters[name]):
            raise Rejected(f"`{name}` {rule}. Given: {parameters[name]}")
    if not read:
        raise Rejected("`inputs` cannot be empty")
    total, most = info["max_total_tokens"], info["max_input_tokens"]
    limit = parameters.get("max_new_tokens", total - len(read))
    if len(read) + min(limit, 1024) > total:
        raise Rejected(
            f"`inputs` tokens + `max_new_tokens` must be <= {total}. "
            f"Given: {len(read)} `inputs` tokens and {limit} `max_new_tokens`"
        )
    if len(read) > most:
        raise Rejected(f"`inputs` must have less than {most} tokens. Given: {len(read)}")
    return min(limit, total - len(read))


def decode(reply, usual, limit, stops, prompt_tokens):
    """Stop text stays in the reply, and is noticed only at the end of a token."""
    pairs = [(t, usual) for t in tokenize(reply)] if isinstance(reply, str) else reply
    tokens, text = [], ""
    for piece, logprob, *top in [*pairs, (END, usual)]:
        rest = math.log(max(1 - math.exp(logprob), 1e-9) / 4)
        others = {f" other{n}": min(rest, logprob) for n in range(4)}
        tokens.append((piece, logprob, top[0] if top else {piece: logprob, **others}))
        text += piece
        if len(tokens) >= limit:
            return Generation(tokens, "length", prompt_tokens)
        if any(text.endswith((stop, stop + "\n")) for stop in stops):
            return Generation(tokens, "stop_sequence", prompt_tokens)
    return Generation(tokens, "eos_token", prompt_tokens)


def from_openai(body):
    parameters = {
        "do_sample": body.get("temperature") != 0,
        "temperature": body.get("temperature") or None,
        "max_new_tokens": body.get("max_tokens", body.get("max_completion_tokens")),
        "top_n_tokens": body.get("top_logprobs"),
        "adapter_id": None if body.get("model") == "tgi" else body.get("model"),
        **{name: body.get(name) for name in ("top_p", "stop", "seed", "frequency_penalty")},
    }
    return {name: value for name, value in parameters.items() if value is not None}
