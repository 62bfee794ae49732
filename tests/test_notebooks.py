"""Each notebook runs from top to bottom on a real small model, at the smallest size."""

import asyncio
import json
import re
import shutil
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from covegraph.models import connect
from covegraph.models.cache import cache_folder
from covegraph.models.embedded.weights import locate
from tests.paths import ROOT
from tests.small_model import REPO

NOTEBOOKS = ROOT / "notebooks"
# Each runs after the notebook's cell tagged "parameters".
SMALL = {
    "tour": "DRAFT = 'Raphael, Cimabue'",
    "paper": (
        "LISTS, QUESTIONS, BIOGRAPHIES = 'lists.json', 'questions.json', 'biographies.json'\n"
        "GRAPHS, STRATEGIES = ['factored'], ['rule']"
    ),
}
ROWS = {
    "lists": {"query": "Name some moons of Mars.", "draft": "Phobos, Io", "answers": ["Phobos"]},
    "questions": {"query": "Who wrote Dracula?", "draft": "Bram Stoker", "answers": ["Stoker"]},
    "biographies": {
        "entity": "Mary Anning",
        "rarity": "rare",
        "draft": "Mary Anning was born in 1799.",
        "reference": "Mary Anning was born in 1799 in Lyme Regis.",
    },
}
SHOWS = {
    "agent": ["founded in 1987", r"(kept|corrected|annotated): \w"],
    "paper": [r"\| factored \| \d", r"\| factored:strategy=rule \| \d", "image/png"],
    "tour": [r"joint, \d+ calls", r"factor_revise, \d+ calls", "Q: ", "<iframe"],
    "variant": ["the draft would leak", "Did you mean 'revise.j2'", "<iframe"],
}


def test_every_notebook_is_run_here_and_holds_no_path_of_a_machine():
    notebooks = {path.stem: path.read_text() for path in NOTEBOOKS.glob("*.ipynb")}

    assert notebooks.keys() == SHOWS.keys()
    assert not re.findall(r"site-packages|[\s\"']/(?:home|root|tmp|Users)/", str(notebooks))


@pytest.mark.model
@pytest.mark.parametrize("name", SHOWS)
def test_the_notebook_runs(name, tmp_path, monkeypatch):
    monkeypatch.setenv("COVE_MODEL", f"local:{asyncio.run(locate(REPO))}")
    asyncio.run(connect("nli").identity())  # converted once, for all notebooks
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/classifiers").symlink_to(cache_folder() / "classifiers")
    monkeypatch.setenv("COVE_CACHE", str(tmp_path / "cache"))  # so that no reply is an old one
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    folder = shutil.copytree(NOTEBOOKS, tmp_path / "notebooks")
    for file, row in ROWS.items():
        (folder / f"{file}.json").write_text(json.dumps([row]))
    notebook = nbformat.read(folder / f"{name}.ipynb", as_version=4)
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", ()):
            cell.source += f"\n{SMALL[name]}"

    NotebookClient(notebook, timeout=600).execute(cwd=folder)

    outputs = json.dumps([cell.get("outputs") for cell in notebook.cells])
    assert [shown for shown in SHOWS[name] if not re.search(shown, outputs)] == []
    assert sys.prefix not in outputs  # as it is in any warning
