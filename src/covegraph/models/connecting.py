"""From whatever a user gives as a model, a name or an object, to a `Model`."""

import os
import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

from covegraph.errors import InputError
from covegraph.models.base import Model
from covegraph.models.names import parse_name, with_options
from covegraph.models.registry import open_model
from covegraph.models.settings import Settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseLanguageModel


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
        from covegraph.models.backends.langchain.adapters import adapt

        return adapt(model, with_options(Settings("langchain", key=key), options))
    settings, written = parse_name(model or os.environ.get("COVE_MODEL") or "local:")
    if key is None and role is not None:
        key = os.environ.get(f"COVE_{role.upper()}_API_KEY" if role else "COVE_API_KEY")
    if key and settings.kind not in ("local", "nli"):
        if not re.fullmatch(r"[ -~]*", key.strip()):
            raise InputError("The API key holds a line break or a non-ASCII letter. Copy it again.")
        settings = replace(settings, key=key.strip())
    return open_model(with_options(settings, written | options))


def connect_judge(judge: Any, verifier: Model) -> Model:
    """By default a classifier beside the embedded model, and otherwise the verifier itself."""
    if judge is None and not verifier.name.startswith("local:"):
        return verifier
    return verifier.beside(connect("nli" if judge is None else judge, role="judge"))
