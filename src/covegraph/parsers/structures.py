"""Parsers for replies in a form of the user's own."""

import json
import re
from typing import Any

from covegraph.claims.replies import whole_lines
from covegraph.extend import Reply, Unreadable, parser
from covegraph.parsers.replies import Variables


@parser("json")
def json_value(reply: Reply, _: Variables) -> Any:
    """The first JSON object or array, whatever stands around it. Name its keys in `fields`."""
    if start := re.search(r"[\[{]", reply.text):
        try:
            return json.JSONDecoder().raw_decode(reply.text, start.start())[0]
        except (ValueError, RecursionError):
            pass
    raise Unreadable("a JSON object or array")


@parser("regex", reads=("pattern",))
def regex(reply: Reply, variables: Variables) -> list[Any]:
    """Each match of the node's `pattern`: a record of its named groups, or else its text."""
    pattern = re.compile(variables["pattern"], re.MULTILINE)
    matches = pattern.finditer("\n".join(whole_lines(reply)))
    if found := [match.groupdict() or match[min(pattern.groups, 1)] for match in matches]:
        return found
    raise Unreadable(f"text that matches {pattern.pattern}")
