"""Language models behind one small interface. Back ends are imported when first used."""

from covegraph.models.base import Model, Prompt, Reply, Request, Token
from covegraph.models.cache import CachedModel, default_cache_path
from covegraph.models.connecting import connect, connect_judge

__all__ = [
    "CachedModel",
    "Model",
    "Prompt",
    "Reply",
    "Request",
    "Token",
    "connect",
    "connect_judge",
    "default_cache_path",
]
