"""What `serve` and `mcp` do with their models before they take a request."""

from collections.abc import Iterable
from typing import Any

import click

from covegraph.errors import CoveError
from covegraph.models import Model, connect
from covegraph.models.loop import run_sync
from covegraph.text.terminal import printable


def checking_options(options: dict[str, Any]) -> tuple[Model, Any]:
    """The model that checks, and the middleware's options."""
    given = {name: value for name, value in options.items() if value}
    model, verifier = given.pop("model", None), given.pop("verifier", None)
    return connect(verifier, role="verifier") if verifier else connect(model), given


def prepare(models: Iterable[Model]) -> None:
    """Downloads what is missing. Another server may be down for now, but ours has to work."""
    for name, model in {model.name: model for model in models}.items():
        try:
            run_sync(model.identity())
        except CoveError as error:
            if name.startswith(("local:", "nli:")):
                raise
            click.echo(printable(f"Warning: {error}"), err=True)
