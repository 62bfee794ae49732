"""The options that every command which runs a graph shares."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from covegraph.errors import InputError

if TYPE_CHECKING:
    from covegraph.runtime.state import Compiled

F = TypeVar("F", bound=Callable[..., Any])


def parse_settings(pairs: tuple[str, ...] | list[str]) -> dict[str, Any]:
    from covegraph.spec.yaml_file import scalar

    split = [pair.partition("=") for pair in pairs]
    if bad := [name for name, equals, _ in split if not equals]:
        raise click.BadParameter(f"'{bad[0]}' has no value. Write {bad[0]}=VALUE.")
    return {name.strip(): scalar(value.strip()) for name, _, value in split}


def _parse_columns(pairs: tuple[str, ...]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for pair in pairs:
        role, equals, name = (part.strip() for part in pair.partition("="))
        if not equals:
            raise click.BadParameter(f"'{pair}' is not ROLE=NAME. Write it as answer={pair}.")
        if columns.setdefault(role, name) != name:
            raise click.BadParameter(f"'{role}' is given two columns. Keep one.")
    return columns


graph_option = click.option(
    "--graph", metavar="G", help="A built-in graph or a YAML file. [default: gated]"
)
task_option = click.option(
    "--task", metavar="T", help="A built-in pack or a folder. [default: chosen for each query]"
)
model_option = click.option(
    "--model",
    metavar="M",
    help="tgi:URL, openai:URL, hf:REPO or local:. [default: $COVE_MODEL, or local:]",
)
verifier_option = click.option(
    "--verifier", metavar="M", help="Another model for every step but the draft."
)
judge_option = click.option(
    "--judge",
    metavar="M",
    help="nli, nli:REPO or a model. [default: nli beside local:, or else the verifier]",
)
evidence_option = click.option(
    "--evidence",
    metavar="PATH",
    multiple=True,
    help="Check against these documents or folders. Selects the graph 'grounded'.",
)
settings_option = click.option(
    "--set",
    "settings",
    metavar="NAME=VALUE",
    multiple=True,
    callback=lambda _context, _option, pairs: parse_settings(pairs),
    help="Override one of the graph's settings.",
)
column_option = click.option(
    "--column",
    "columns",
    metavar="ROLE=NAME",
    multiple=True,
    callback=lambda _context, _option, pairs: _parse_columns(pairs),
    help="The column for question, answer (the logged one), contexts, gold or spans. "
    "NAME may be nested, as in outputs.reply, or empty for none.",
)


def graph_options(command: F) -> F:
    options = graph_option, task_option, model_option, verifier_option, judge_option
    for option in reversed([*options, evidence_option, settings_option]):
        command = option(command)
    return command


def load_graph(
    embeddings: bool = False, without: str | int | None = None, **options: Any
) -> "Compiled":
    """`without` is the path or descriptor of the file under check, which is no evidence."""
    if embeddings and not options["evidence"]:
        raise InputError("--embeddings has nothing to search. Add --evidence PATH.")

    from covegraph.evidence import embedding_retriever
    from covegraph.runtime.compiler import load

    if embeddings:
        options["evidence"] = embedding_retriever(options["evidence"], without=without)
    return load(**options, without=without)


embeddings_option = click.option(
    "--embeddings", is_flag=True, help="Search the evidence by meaning instead of by keyword."
)
json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print only the result, as JSON."
)
save_option = click.option("--save/--no-save", default=True, help="Keep the run for `cove view`.")
