"""From a model's name, such as `tgi:http://gpu:8080?mode=chat`, to its settings."""

import re
from dataclasses import replace
from urllib.parse import parse_qsl, unquote, urlsplit

from covegraph.errors import InputError, suggest
from covegraph.models.registry import BACK_ENDS
from covegraph.models.settings import Settings

_FORMS = "local:, local:REPO_OR_FILE, tgi:URL, openai:URL, openai:NAME@URL or hf:REPO"


def parse_name(text: str) -> tuple[Settings, dict[str, str]]:
    """Errors do not repeat the text, which may hold a password."""
    kind, colon, rest = text.strip().partition(":")
    if kind not in BACK_ENDS:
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


def with_options(settings: Settings, options: dict[str, str]) -> Settings:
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
