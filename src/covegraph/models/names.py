"""From a model's name, such as `tgi:http://gpu:8080?mode=chat`, to the model."""

import base64
import os
import re
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import parse_qsl, unquote, urlsplit

from covegraph.errors import InputError, suggest
from covegraph.models.base import Model

if TYPE_CHECKING:
    from langchain_core.language_models import BaseLanguageModel

_BACK_ENDS = {
    "local": ("local", "LocalModel"),
    "tgi": ("tgi", "TgiModel"),
    "openai": ("openai", "OpenAIModel"),
    "hf": ("adapters", "hosted"),
    "nli": ("nli.model", "Entailment"),
}
_FORMS = "local:, local:REPO_OR_FILE, tgi:URL, openai:URL, openai:NAME@URL or hf:REPO"


@dataclass(frozen=True)
class Settings:
    """All that it takes to make a model again."""

    kind: str
    model: str = ""  # a repository, a file, or the name that a server knows
    url: str = ""  # without the login
    key: str | None = field(default=None, repr=False)
    login: str = field(default="", repr=False)  # user:password, from the URL
    extra_headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    mode: str | None = None
    concurrency: int | None = None
    timeout: float | None = None
    prefers_chat: bool = False  # unlike `mode`, this gives way if there is no chat template
    api_version: str = ""  # Azure's

    def headers(self) -> dict[str, str]:
        headers = {"authorization": f"Bearer {self.key}"} if self.key else {}
        if self.key and self.api_version and not self.key.startswith("eyJ"):  # not an Entra token
            headers["api-key"] = self.key
        if self.login:
            headers["authorization"] = f"Basic {base64.b64encode(self.login.encode()).decode()}"
        return headers | {name.lower(): value for name, value in self.extra_headers}

    def secrets(self) -> list[str]:
        sent = [value.rpartition(" ")[2] for value in self.headers().values()]
        return [*sent, self.key or "", self.login.rpartition(":")[2]]


def connect(
    model: "str | Model | BaseLanguageModel[Any] | None" = None,
    *,
    key: str | None = None,
    mode: Literal["chat", "raw"] | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    role: str | None = "",
) -> Model:
    """The model of that name, or a LangChain model adapted. Nothing is loaded or contacted yet.

    With no `key`, `role` picks the variable that holds it: COVE_API_KEY by default,
    COVE_JUDGE_API_KEY for "judge", and none for None.
    """
    if isinstance(model, Model):
        return model
    given = {"mode": mode, "concurrency": concurrency, "timeout": timeout}
    options = {name: str(value) for name, value in given.items() if value is not None}
    if model is not None and not isinstance(model, str):
        from covegraph.models.adapters import adapt

        return adapt(model, _with_options(Settings("langchain", key=key), options))
    settings, written = parse_name(model or os.environ.get("COVE_MODEL") or "local:")
    if key is None and role is not None:
        key = os.environ.get(f"COVE_{role.upper()}_API_KEY" if role else "COVE_API_KEY")
    if key and settings.kind not in ("local", "nli"):
        if not re.fullmatch(r"[ -~]*", key.strip()):
            raise InputError("The API key holds a line break or a non-ASCII letter. Copy it again.")
        settings = replace(settings, key=key.strip())
    return open_model(_with_options(settings, written | options))


def connect_judge(judge: Any, verifier: Model) -> Model:
    """By default a classifier beside the embedded model, and otherwise the verifier itself."""
    if judge is None and not verifier.name.startswith("local:"):
        return verifier
    return verifier.beside(connect("nli" if judge is None else judge, role="judge"))


_opened: dict[Settings, Model] = {}


def open_model(settings: Settings) -> Model:
    if settings not in _opened:
        module, name = _BACK_ENDS[settings.kind]
        model = getattr(import_module(f"covegraph.models.{module}"), name)(settings)
        _opened.setdefault(settings, model)  # another thread may have been quicker
    return _opened[settings]


def parse_name(text: str) -> tuple[Settings, dict[str, str]]:
    """Errors do not repeat the text, which may hold a password."""
    kind, colon, rest = text.strip().partition(":")
    if kind not in _BACK_ENDS:
        shown = f" '{kind}{colon}'" if "@" not in kind else ""
        raise InputError(f"Unknown kind of model{shown}. Write {_FORMS}.")
    if kind in ("local", "hf", "nli"):
        name, _, query = rest.partition("?")
        return Settings(kind, name), dict(parse_qsl(query, keep_blank_values=True))
    parts = re.fullmatch(r"(?:(.+?)@)??(https?://)(?:(.*)@)?([^?\s]+)(?:\?(.*))?", rest)
    name, scheme, login, place, query = parts.groups("") if parts else [""] * 5
    if not _is_address(scheme + place):
        raise InputError(f"'{kind}:' needs a server's address, as in {kind}:http://localhost:8080")
    settings = Settings(kind, name, scheme + place.rstrip("/"), login=unquote(login))
    return settings, dict(parse_qsl(query, keep_blank_values=True))


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _with_options(settings: Settings, options: dict[str, str]) -> Settings:
    rules: dict[str, tuple[str, type, str]] = {
        "mode": (r"chat|raw", str, "chat or raw"),
        "concurrency": (r"[1-9]\d{0,5}", int, "a whole number above 0"),
        "timeout": (r"(?=.*[1-9])\d*\.?\d+", float, "a number of seconds above 0"),
    }
    if settings.kind == "openai":
        rules["api-version"] = (r"[\w.-]+", str, "a version such as 2024-10-21")
    for name, value in options.items():
        if name not in rules:
            raise InputError(f"Unknown model option '{name}'. {suggest(name, rules)}")
        pattern, convert, expected = rules[name]
        if not re.fullmatch(pattern, value):
            raise InputError(f"The model option '{name}' must be {expected}, not '{value}'.")
        settings = replace(settings, **{name.replace("-", "_"): convert(value)})
    return settings
