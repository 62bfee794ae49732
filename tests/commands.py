"""Running `cove`, most often in this process."""

import sys
from pathlib import Path

from click.testing import CliRunner

from covegraph.cli import main

COVE = Path(sys.executable).with_name("cove")


def cove(*arguments, stdin=None, **options):
    return CliRunner().invoke(
        main, list(map(str, arguments)), input=stdin, catch_exceptions=False, **options
    )


def assert_refused(done, *words):
    [error] = [line for line in done.stderr.splitlines() if not line.startswith("Saved to")]
    assert (done.exit_code, done.stdout) == (2, "")
    assert error.startswith("Error: ") and len(error) < 400
    assert all(word in error for word in words), error
