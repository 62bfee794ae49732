"""One HTML file that holds its data, style and script, and may load nothing else."""

import json
from base64 import b64encode
from dataclasses import dataclass, field
from hashlib import sha256
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from covegraph.evals.report import Report
from covegraph.runs import catalogue
from covegraph.runs.trace import Trace
from covegraph.viewer.batch import Batch, is_batch, read_batch
from covegraph.viewer.index import read_record
from covegraph.viewer.payload import Viewable, payload

STYLES = "base answer run eval lists"
SCRIPTS = (
    "dom place terms text claim answer calls timeline graph run plot scores questions eval lists"
    " main"
)


def open_saved(name: str | Path | None = None) -> Trace | Report | Batch:
    """The run, eval or batch with that path, id or words in its question, or else the latest."""
    path = catalogue.find(str(name) if name else None)
    return read_batch(path) if is_batch(path) else read_record(path)


def html(record: Viewable) -> str:
    """The page for a run, a result, an eval, a batch or an index."""
    script = _assets(SCRIPTS, "js")
    data = json.dumps(payload(record), separators=(",", ":"))
    return Template(_assets("page", "html")).substitute(
        style=_assets(STYLES, "css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        data=data.replace("<", r"\u003c"),  # so that no text can close the element
    )


@dataclass(frozen=True)
class Inline:
    """A page that a notebook displays, in a frame that keeps their styles and scripts apart."""

    page: str = field(repr=False)
    height: int

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="covegraph" sandbox="allow-scripts" srcdoc="{escape(self.page)}" '
            f'style="width:100%;height:{self.height}px;border:0;border-radius:12px"></iframe>'
        )


def show(record: Viewable, height: int = 760) -> Inline:
    """Display what `html` takes, as the last expression of a notebook cell."""
    return Inline(html(record), height)


def _assets(names: str, ending: str) -> str:
    folder = files("covegraph.viewer")
    return "\n".join((folder / f"{name}.{ending}").read_text("utf-8") for name in names.split())
