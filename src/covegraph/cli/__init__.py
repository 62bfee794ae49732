"""The `cove` command. Each subcommand is a module here, and imports the library when it runs."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from covegraph.cli.exits import FAILED, INCOMPLETE, INTERRUPTED, REFUTED, reporting_failures
from covegraph.cli.plugins import load_plugin
from covegraph.errors import InputError

__all__ = ["FAILED", "INCOMPLETE", "INTERRUPTED", "REFUTED", "main"]

COMMANDS = [
    "ask", "check", "run", "serve", "mcp", "eval", "calibrate", "new", "lint", "prompts", "schema",
    "draw", "view", "runs", "list",
]  # fmt: skip


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}_command").command
        return command

    def main(self, *args: Any, **options: Any) -> Any:
        with reporting_failures():
            if sys.stdout is None:
                raise InputError(f"Standard output is closed. Send it to a file or {os.devnull}.")
            return super().main(*args, **options)

    # Around these two, click's `main` would itself exit with 1 on Ctrl-C or a broken pipe.
    def make_context(self, *args: Any, **options: Any) -> click.Context:
        with reporting_failures():
            return super().make_context(*args, **options)

    def invoke(self, ctx: click.Context) -> None:
        with reporting_failures():
            super().invoke(ctx)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="covegraph")
@click.option(
    "--plugin",
    "plugins",
    metavar="FILE_OR_MODULE",
    multiple=True,
    help="Run this Python code first, for the node kinds and parsers that it registers.",
)
def main(plugins: tuple[str, ...]) -> None:
    """Check a language model's answers, against your documents or its own memory."""
    for plugin in plugins:
        load_plugin(plugin)
