"""The back ends by kind. Each is imported when first used, and each model is made once."""

from importlib import import_module

from covegraph.models.base import Model
from covegraph.models.settings import Settings

BACK_ENDS = {
    "local": ("embedded.local", "LocalModel"),
    "tgi": ("backends.tgi", "TgiModel"),
    "openai": ("backends.openai", "OpenAIModel"),
    "hf": ("backends.langchain.hosted", "hosted"),
    "nli": ("embedded.nli.model", "Entailment"),
}
_opened: dict[Settings, Model] = {}


def open_model(settings: Settings) -> Model:
    if settings not in _opened:
        module, name = BACK_ENDS[settings.kind]
        model = getattr(import_module(f"covegraph.models.{module}"), name)(settings)
        _opened.setdefault(settings, model)  # another thread may have been quicker
    return _opened[settings]
