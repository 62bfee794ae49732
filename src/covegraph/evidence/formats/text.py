"""Plain text, Markdown and MDX."""

import re
from collections.abc import Iterable

from covegraph.evidence.markdown import markdown_blocks
from covegraph.evidence.passages import Block
from covegraph.evidence.sources import text_passages
from covegraph.files import decode

_JSX = re.compile(
    r"(?P<code>^[ \t]*```(?s:.*?)^[ \t]*```|`[^`\n]+`)"
    r"|^(?:import (?=[^\n]*(?:[{\"']))|export (?:const|let|var|default|function|\{)).*(?:\n.+)*"
    r"|\{/\*(?s:.*?)\*/\}"
    r"|</?[A-Z][\w.]*(?:\s(?:=>|[^<>])*)?/?>",
    re.MULTILINE,
)
_SHOWN_PROPERTY = re.compile(r"\b(?:title|label|description|caption)=\"([^\"\n]*)\"")


def text_blocks(data: bytes) -> Iterable[Block]:
    return text_passages(decode(data, ""))


def mdx_blocks(data: bytes) -> Iterable[Block]:
    text = _JSX.sub(_shown, decode(data, ""))
    # In MDX, indenting makes no code block.
    return markdown_blocks(re.sub(r"^[ \t]+", "", text, flags=re.MULTILINE))


def _shown(jsx: re.Match[str]) -> str:
    """What a reader sees of it, on as many lines as it took."""
    return jsx["code"] or " ".join(_SHOWN_PROPERTY.findall(jsx[0])) + "\n" * jsx[0].count("\n")
