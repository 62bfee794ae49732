from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from covegraph.cli.options import evidence_option, graph_option, settings_option, task_option
from covegraph.errors import InputError

if TYPE_CHECKING:
    from covegraph.runs.trace import Call, Outline


@click.command()
@click.argument("query", default="")
@click.option("--draft", metavar="TEXT", help="Check this text instead of a stand-in draft.")
@graph_option
@task_option
@evidence_option
@settings_option
@click.option("--chat", is_flag=True, help="Show chat turns, as a chat model gets them.")
@click.option("--all", "every", is_flag=True, help="Show every call, not each node's first.")
def command(query: str, draft: str | None, chat: bool, every: bool, **options: Any) -> None:
    """Print the exact prompts for a query. Calls no model.

    Later prompts are built on earlier replies, so one of the few-shot examples stands in for each.
    """
    import asyncio

    from covegraph.runs.rehearsal import rehearse

    trace = asyncio.run(rehearse({"query": query, "draft": draft}, chat=chat, **options))
    seen: Counter[str] = Counter()
    for call in trace.calls:
        seen[call.node] += 1
        if every or seen[call.node] == 1:
            _show(call)
    if trace.error:
        raise InputError(trace.error)
    reached = {"draft", *trace.visits}
    if skipped := [path for path in _paths(trace.outline, "") if path not in reached]:
        _heading(f"not reached with these stand-ins: {', '.join(skipped)}")


def _show(call: "Call") -> None:
    _heading(f"{call.node}{' (blind)' if call.blind else ''}")
    if isinstance(call.prompt, str):
        click.echo(call.prompt)
    else:
        for turn in call.prompt:
            click.echo(f"[{turn['role']}] {turn['content']}")
    click.secho(f"--- stand-in reply, not a model's:\n{call.reply}\n", dim=True)


def _heading(text: str) -> None:
    click.secho(f"=== {text}", bold=True)


def _paths(nodes: "list[Outline]", prefix: str) -> Iterator[str]:
    for node in nodes:
        yield prefix + node.name
        yield from _paths(node.nodes, f"{prefix}{node.name}.")
