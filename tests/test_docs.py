"""The docs' examples run, and their links lead somewhere. CONTRIBUTING.md has the conventions."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import click
import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from covegraph import limits
from covegraph.cli import REFUTED, main
from covegraph.spec import registry
from tests import scripted
from tests.hosts import Checker
from tests.paths import ROOT
from tests.standin import StandIn

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FILE_NAME = re.compile(r"\{?# ([\w/]+\.\w+)( #\})?\n")
MODEL_NAME = re.compile(r"\b(tgi|openai|hf|local):[^\s\"']*")
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n?(Error:)?", re.MULTILINE)
PROVIDED = {
    "mine.yaml": "extends: factored\n",
    "notes.md": scripted.PROSE_CORRECTED,
    "answer.md": scripted.PROSE,
    "questions.csv": "id,question,draft,answers\n"
    + "".join(f'{n},{scripted.LIST_QUERY},"Raphael, Cimabue",Cimabue\n' for n in range(25)),
}


def name_of(page):
    return str(page.relative_to(ROOT))


def tokens(page):
    text = page.read_text("utf-8")
    if page.suffix == ".ipynb":
        cells = json.loads(text)["cells"]
        text = "\n\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")
    return MarkdownIt().enable("table").parse(text)


@pytest.fixture
def model(monkeypatch, tmp_path):
    """The name of a stand-in, in a folder and with a registry that the page may add to."""
    monkeypatch.chdir(tmp_path)
    for name, text in PROVIDED.items():
        Path(name).write_text(text)
    for name, known in {"_kinds": registry.kinds(), "_parsers": registry.parsers()}.items():
        monkeypatch.setattr(registry, name, dict(known))
    monkeypatch.setattr("webbrowser.open", print)
    monkeypatch.setenv("COVE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    with StandIn(Checker().respond) as server:
        monkeypatch.setenv("COVE_MODEL", f"tgi:{server.url}")
        yield f"tgi:{server.url}"


def run_command(line, shown_failing):
    words = shlex.split(line, comments=True)
    if "cove" not in words:
        return
    arguments = words[words.index("cove") + 1 :]
    if shown_failing or "# needs " in line:
        command = main.get_command(click.Context(main), arguments[0])
        command.make_context(arguments[0], arguments[1:])
        return
    if {"|", "<", ">"} & set(words):
        done = subprocess.run(line, shell=True, capture_output=True, text=True)
        status, errors = done.returncode, done.stderr
    else:
        done = CliRunner().invoke(main, arguments, catch_exceptions=False)
        status, errors = done.exit_code, done.output
    assert status in ((0, REFUTED) if arguments[0] == "check" else (0,)), f"{line}\n{errors}"


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_examples_run(page, model):
    variables, graphs = {"__name__": "example"}, []
    for block in [token for token in tokens(page) if token.type == "fence"]:
        code = MODEL_NAME.sub(model, block.content)
        if named := FILE_NAME.match(code):
            file = Path(named[1])
            file.parent.mkdir(exist_ok=True)
            file.write_text(code, "utf-8")
            if file.suffix == ".yaml" and re.search(r"^nodes:", code, re.MULTILINE):
                graphs.append(file)
        elif block.info == "python":
            exec(compile("\n" * (block.map[0] + 1) + code, page, "exec"), variables)
        elif block.info == "console":
            for line, error in COMMAND.findall(code):
                run_command(line.replace("\\\n", " "), bool(error))
    for graph in graphs:
        run_command(f"cove ask '{scripted.PROSE_QUERY}' --graph {graph}", False)


def anchors(page):
    found = tokens(page)
    titles = [found[n + 1].content for n, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", [*PAGES, *sorted(ROOT.glob("notebooks/*.ipynb"))], ids=name_of)
def test_links_lead_somewhere(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    links = [child.attrs.get("href") or child.attrs.get("src") for child in inline]
    for link in [link for link in links if link and ":" not in link]:
        file, _, anchor = unquote(link).partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_documented_limits_are_the_real_ones():
    page = (ROOT / "docs/limits.md").read_text("utf-8")

    documented = dict(re.findall(r"^\| `(\w+)` \| ([\d,]+) \|", page, re.MULTILINE))

    assert documented == {name: f"{n:,}" for name, n in vars(limits).items() if name.isupper()}
