"""All that is particular to a provider: how it is recognised, and what its errors mean."""

import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Provider:
    host: str = ""  # the pattern of a hosted API, where a name stands for one model
    package: str = ""  # the LangChain package that goes there by default
    path: str = "/v1"  # for an address that has none
    owner: str = ""  # a server's `owned_by` in its list of models
    raw: bool = False  # it completes raw text as it is given
    concurrency: int = 16


UNKNOWN = Provider()
LLAMA_CPP = Provider(owner="llamacpp", raw=True, concurrency=4)
OLLAMA = Provider(owner="library", concurrency=1)  # it would queue the rest against their timeout
PROVIDERS = [
    LLAMA_CPP,
    OLLAMA,
    Provider(owner="vllm", raw=True, concurrency=128),
    Provider(owner="sglang", raw=True, concurrency=128),
    Provider(r"api\.openai\.com", "langchain_openai"),
    Provider(r"api\.anthropic\.com", "langchain_anthropic"),
    Provider(r"generativelanguage\.googleapis\.com", "langchain_google_genai", "/v1beta/openai"),
    Provider(r"api\.mistral\.ai", "langchain_mistralai"),
    Provider(r"api\.deepseek\.com", "langchain_deepseek"),
    Provider(r"api\.x\.ai", "langchain_xai"),
    Provider(r"api\.together\.xyz", "langchain_together"),
    Provider(r"api\.groq\.com", path="/openai/v1"),
    Provider(r"openrouter\.ai", path="/api/v1"),
    Provider(r".+\.(openai|cognitiveservices|services\.ai)\.azure\.com", path="/openai/v1"),
    Provider(r"bedrock-runtime.*\.amazonaws\.com", path="/openai/v1"),
    Provider(r".*aiplatform\.googleapis\.com|router\.huggingface\.co|api\.fireworks\.ai"),
]

Meaning = Literal[
    "flagged",
    "no credit",
    "bad key",
    "no model",
    "no template",
    "no logprobs",
    "limit renamed",
    "limit too low",
    "needs room",
    "too long",
]

# What an error's words mean where its status does not say. The first match counts. Gateways pass
# on each other's errors, so every row is tried for every server.
SIGNS: list[tuple[Meaning, str]] = [
    ("flagged", r"requires moderation|input was flagged"),  # OpenRouter, as 403
    ("flagged", r"content management policy"),  # Azure
    ("no credit", r"insufficient_quota"),  # OpenAI, as 429
    (
        "no credit",
        r"credit balance is too low|specified (workspace )?API usage limits",
    ),  # Anthropic
    ("bad key", r"API key (not valid|expired)|pass a valid API key"),  # Gemini, as 400
    ("bad key", r"Incorrect API key provided"),  # xAI, as 400
    ("bad key", r"Unable to locate credentials"),  # Bedrock's client
    ("no model", r"model identifier is invalid|on-demand throughput isn.t supported"),  # Bedrock
    ("no model", r"is not a valid model ID"),  # OpenRouter
    ("no model", r"Server is pinned to"),  # transformers serve
    ("no template", r"template not found"),  # TGI
    ("no template", r"provide a chat template"),  # vLLM
    ("no template", r"chat_template is not set"),  # SGLang, transformers
    ("no template", r"' is not a chat model|not supported for task conversational"),  # Hugging Face
    ("no logprobs", r"not allowed to request logprobs"),  # OpenAI, as 403
    ("limit renamed", r"Unsupported parameter: .{1,2}max_tokens"),  # OpenAI, Azure
    ("limit too low", r"max_\w*tokens.{1,5} integer below minimum"),  # OpenAI, Azure, OpenRouter
    ("needs room", r"Could not finish the message"),  # OpenAI, Azure
    ("needs room", r"greater than `thinking.budget_tokens`"),  # Anthropic, Bedrock
    ("too long", r"context.(length|size|window)|too (long|large)"),  # most
    ("too long", r"must have less than|`inputs` tokens \+"),  # TGI
    ("too long", r"greater than max_model_len|maximum model length"),  # vLLM
    ("too long", r"exceeds the maximum number of tokens"),  # Gemini
    ("too long", r"maximum allowed number of output tokens"),  # Anthropic
    ("too long", r"tokens you requested exceeds the model limit"),  # Bedrock
]

# What llama.cpp uses, without a word, for a model that has no chat template.
LLAMA_CPP_TEMPLATE = """\
{%- for message in messages -%}
  {{- '<|im_start|>' + message.role + '\n' + message.content + '<|im_end|>\n' -}}
{%- endfor -%}
{%- if add_generation_prompt -%}
  {{- '<|im_start|>assistant\n' -}}
{%- endif -%}"""


def hosted_at(url: str) -> Provider | None:
    host = urlsplit(url).hostname or ""
    return next((p for p in PROVIDERS if host and re.fullmatch(p.host, host)), None)


def owned_by(owner: object) -> Provider:
    return next((p for p in PROVIDERS if owner and p.owner == owner), UNKNOWN)


def meaning(error: str) -> Meaning | None:
    return next((means for means, sign in SIGNS if re.search(sign, error, re.IGNORECASE)), None)
