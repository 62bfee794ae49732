"""One HTML file that holds its data, style and script, and may load nothing else."""

import json
from base64 import b64encode
from dataclasses import dataclass, field
from hashlib import sha256
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import cast

from covegraph.evals.report import Report
from covegraph.runs import store
from covegraph.runs.trace import Trace
from covegraph.viewer.payload import payload

STYLES = ["base.css", "run.css", "eval.css"]
SCRIPTS = ["dom.js", "claims.js", "calls.js", "timeline.js", "run.js", "eval.js", "main.js"]


def open_saved(name: str | Path | None = None) -> Trace | Report:
    """The saved run or eval with that name or path, or else the latest."""
    path = store.find(str(name) if name else None)
    return cast("Trace | Report", store.read(path, Trace, Report))


def html(record: Trace | Report) -> str:
    """The page for a run or an eval."""
    script = _assets(*SCRIPTS)
    data = json.dumps(payload(record), separators=(",", ":"))
    return Template(_assets("page.html")).substitute(
        style=_assets(*STYLES),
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


def show(record: Trace | Report, height: int = 760) -> Inline:
    """Display a run or an eval, as the last expression of a notebook cell."""
    return Inline(html(record), height)


def _assets(*names: str) -> str:
    return "\n".join((files("covegraph.viewer") / name).read_text("utf-8") for name in names)
