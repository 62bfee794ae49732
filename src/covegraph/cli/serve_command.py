import os
from collections.abc import Callable
from typing import Any

import click

from covegraph.cli.options import F, graph_options
from covegraph.errors import InputError


def _policy(name: str, *choices: str) -> Callable[[F], F]:
    return click.option(name, type=click.Choice(choices), help="As for the middleware.")


@click.command()
@graph_options
@click.option("--host", default="127.0.0.1", help="Any but loopback needs $COVE_SERVE_KEY.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 picks a free one.")
@click.option(
    "--max-requests", type=click.IntRange(1), default=256, help="At once. Any more get a 429."
)
@_policy("--on-refuted", "correct", "annotate", "refuse")
@_policy("--on-unsupported", "annotate", "keep", "drop", "refuse")
@_policy("--on-outage", "error", "annotate", "refuse")
@_policy("--system-prompt", "auto", "evidence", "ignore")
def command(host: str, port: int, max_requests: int, **options: Any) -> None:
    """Serve the model through OpenAI's API, with each reply checked.

    It listens on 127.0.0.1:8000 unless told otherwise.
    """
    from covegraph.agents.verifier import Verifier
    from covegraph.cli.served_models import checking_options, prepare
    from covegraph.models import connect
    from covegraph.models.served import ServedModel
    from covegraph.serve.access import KEY_VARIABLE
    from covegraph.serve.app import create_app
    from covegraph.serve.listening import listen, serve
    from covegraph.serve.metrics import Metrics
    from covegraph.serve.proxy import Proxy

    key = os.environ.get(KEY_VARIABLE, "").strip() or None
    with listen(host, port, key) as listener:
        model = connect(options["model"])
        if not isinstance(model, ServedModel) or model.classifies:
            raise InputError(f"{model.name} cannot chat. Give it as --judge, and another --model.")
        verifier = Verifier(*checking_options(options))
        prepare([model, *verifier.graphs.models])
        app = create_app(Proxy(model, verifier, Metrics()), key, max_requests)
        serve(app, listener, lambda url: click.echo(f"Serving {model.name} at {url}/v1"))
