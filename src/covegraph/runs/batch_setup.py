"""What decides a batch's results, in a few words that every result carries."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from covegraph.evidence import read_evidence
from covegraph.files import read_text
from covegraph.models import Model
from covegraph.models.served import ServedModel
from covegraph.spec.outline import origin
from covegraph.spec.state import Compiled


def digest(value: Any) -> str:
    return hashlib.blake2b(json.dumps(value, default=str).encode(), digest_size=8).hexdigest()


async def describe(graph: Compiled, evidence: Any) -> dict[str, str]:
    """Each part's name, and a digest of its content, since a name can outlive an edit."""
    loaded = origin(graph)
    spec, packs = loaded.checked.graph, loaded.checked.packs
    wording = [
        [{name: read_text(path) for name, path in sorted(pack.files.items())}, pack.examples]
        for pack in packs.values()
    ]
    models = loaded.models.values()
    parts = {
        "graph": (spec.name, [spec.table["nodes"], spec.table["output"]]),
        "task": (",".join(packs), [wording, [pack.unit for pack in packs.values()]]),
        "settings": ("", spec.settings),
        "model": (
            ",".join(dict.fromkeys(model.name for model in models)),
            [await model.identity() for model in models],
        ),
        "evidence": ("", _texts(evidence)),
    }
    return {part: f"{name}#{digest(content)[:8]}" for part, (name, content) in parts.items()}


def differences(one: Mapping[str, str], other: Mapping[str, str]) -> list[str]:
    """The parts of `one` whose content is not that of `other`. Renaming changes nothing."""
    return [part for part in one if one[part][-8:] != other[part][-8:]]


def _texts(evidence: Any) -> list[str]:
    if hasattr(evidence, "invoke"):  # a retriever does not show what it holds
        return [type(evidence).__name__]
    return [passage.page_content for passage in read_evidence(evidence)] if evidence else []


def calls_at_once(model: Model) -> int:
    """What the model's server allows. Known once `describe` has met it."""
    if isinstance(model, ServedModel):
        return model.settings.concurrency or model.concurrency
    return ServedModel.concurrency


def rows_at_once(graph: Compiled) -> int:
    """A row has a call out except between its steps, so twice the server's places fill them."""
    return 2 * max(map(calls_at_once, origin(graph).models.values()))
