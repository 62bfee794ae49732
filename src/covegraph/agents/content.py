"""Changes the text of a message, and nothing else in it."""

import re
from typing import Any

from langchain_core.messages import AIMessage
from rapidfuzz.distance import Levenshtein

Block = str | dict[str, Any]
_TOKEN = re.compile(r"\w+|\W")


def with_text(message: AIMessage, text: str) -> str | list[Block]:
    """The message's content, reading `text`. Blocks that the change does not touch are kept."""
    if isinstance(message.content, str):
        return text
    old = [text_of(block) for block in message.content]
    blocks: list[Block] = []
    for block, before, after in zip(message.content, old, _shares(old, text), strict=True):
        if before == after:
            blocks.append(block)
        elif after and isinstance(block, str):
            blocks.append(after)
        elif after and isinstance(block, dict):
            # A provider's citations vouch for the old words.
            rest = {k: v for k, v in block.items() if k not in ("annotations", "citations")}
            blocks.append(rest | {"text": after})
    return blocks


def text_of(block: Block) -> str:
    if isinstance(block, str):
        return block
    return block["text"] if block.get("type") == "text" else ""


def _shares(old: list[str], text: str) -> list[str]:
    """Cuts `text` where `old` was cut: each word goes to the block whose word it replaces."""
    before = [(token, owner) for owner, part in enumerate(old) for token in _TOKEN.findall(part)]
    after = _TOKEN.findall(text)
    shares = [""] * len(old)
    for edit in Levenshtein.opcodes([token for token, _ in before], after):
        for offset, token in enumerate(after[edit.dest_start : edit.dest_end]):
            position = max(min(edit.src_start + offset, edit.src_end - 1), 0)
            shares[before[position][1]] += token
    return shares
