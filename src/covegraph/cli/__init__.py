"""The `cove` command. Each subcommand is a module here, and imports the library when it runs."""

import sys
from importlib import import_module

import click

from covegraph.cli.plugins import load_plugin
from covegraph.errors import CoveError

COMMANDS = [
    "ask", "check", "run", "eval", "calibrate", "new", "lint", "prompts", "schema", "draw", "view",
    "list",
]  # fmt: skip

# Exit statuses. 1 is kept for "the text has a refuted claim", so that CI can tell them apart.
REFUTED, FAILED, INCOMPLETE, INTERRUPTED = 1, 2, 3, 130


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}_command").command
        return command

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except CoveError as error:
            _fail(str(error))
        except OSError as error:  # even asking whether a path exists can fail
            if error.filename is None:
                raise
            _fail(f"Cannot use {error.filename}: {error.strerror}. Check the path.")
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            sys.exit(INTERRUPTED)


def _fail(message: str) -> None:
    from covegraph.cli.display import plain  # the message may quote a server or a file

    click.echo(plain(f"Error: {message}").plain, err=True)
    sys.exit(FAILED)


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
    """Make a language model check its own answers."""
    for plugin in plugins:
        load_plugin(plugin)
