"""What decides a batch's results, in a few words that every result carries."""

import asyncio
import hashlib
import json
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from covegraph.errors import ModelError, ModelSetupError
from covegraph.evidence import read_evidence
from covegraph.files import read_text, user_path
from covegraph.models import Model
from covegraph.models.served import ServedModel
from covegraph.runtime.loaded import origin
from covegraph.runtime.state import Compiled

USUAL_COLUMNS = "usual#00000000"  # a question, and perhaps a draft


def digest(value: Any) -> str:
    return hashlib.blake2b(json.dumps(value, default=str).encode(), digest_size=8).hexdigest()


async def describe(graph: Compiled, options: Mapping[str, Any]) -> dict[str, str]:
    """Each part's name, and a digest of its content, since a name can outlive an edit."""
    loaded = origin(graph)
    spec, packs = loaded.checked.graph, loaded.checked.packs
    wording = [
        [{name: read_text(path) for name, path in sorted(pack.files.items())}, pack.examples]
        for pack in packs.values()
    ]
    parts = {
        "graph": (spec.name, [spec.table["nodes"], spec.table["output"]]),
        "task": (",".join(packs), [wording, [pack.unit for pack in packs.values()]]),
        "settings": ("", spec.settings),
        "model": await _models(graph, _identity),
        "evidence": ("", _texts(options.get("evidence"), options["without"])),
    }
    return {part: _stamp(name, content) for part, (name, content) in parts.items()}


async def refuse_another_model(graph: Compiled, setup: Mapping[str, str]) -> None:
    """A server may have restarted with one, whose results must not pass for the first one's."""
    with suppress(ModelError):  # it is down, so it answers nothing
        if _stamp(*await _models(graph, _identity)) != setup["model"]:
            raise ModelSetupError(
                "The server now runs another model. The finished rows are kept. To go on, "
                "bring the first model back, or give a new --out."
            )


async def models_by_weights(graph: Compiled) -> str:
    """The `model` part as results without a `columns` part have it. This may download."""
    return _stamp(*await _models(graph, lambda model: model.identity()))


def _stamp(name: str, content: Any) -> str:
    return f"{name}#{digest(content)[:8]}"


async def _models(
    graph: Compiled, identity: Callable[[Model], Awaitable[str]]
) -> tuple[str, list[str]]:
    models = origin(graph).models.values()
    names = ",".join(dict.fromkeys(model.name for model in models))
    return names, [await identity(model) for model in models]


async def _identity(model: Model) -> str:
    """An embedded model from the Hub goes by its name, since the run may never need its file."""
    if isinstance(model, ServedModel) and model.settings.kind == "local":
        source = user_path(model.settings.model)
        if not await asyncio.to_thread(source.is_file):
            return f"{model.name} {model.settings.mode}"
    return await model.identity()


def differences(one: Mapping[str, str], other: Mapping[str, str]) -> list[str]:
    """The parts of `one` whose content is not that of `other`. Renaming changes nothing."""
    return [part for part in one if one[part][-8:] != other[part][-8:]]


def _texts(evidence: Any, without: Path) -> list[str]:
    if hasattr(evidence, "invoke"):  # a retriever does not show what it holds
        return [type(evidence).__name__]
    passages = read_evidence(evidence, without=without) if evidence else []
    return [passage.page_content for passage in passages]


def rows_at_once(graph: Compiled) -> int:
    """A row has a call out except between its steps, so twice the server's places fill them."""
    return 2 * max(model.calls_at_once for model in origin(graph).models.values())
