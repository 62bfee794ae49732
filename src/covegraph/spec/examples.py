"""Checks few-shot examples: each must fill its template, with a reply that the parser reads."""

from collections.abc import Iterator, Mapping
from typing import Any

from covegraph.errors import CoveError, Problem
from covegraph.models import Reply
from covegraph.spec.registry import Unreadable, parsers
from covegraph.spec.template import Template


def example_problems(
    template: Template, parse: str | None, fixed: Mapping[str, Any]
) -> Iterator[Problem]:
    parse = parse or template.parser or "text"
    parser = parsers()[parse]
    for example in template.examples:
        variables = {**fixed, "start": 0, **example}
        try:
            template.render(variables)
            if all(needed in variables for needed in parser.reads):
                parser.parse(Reply(example["reply"].strip()), variables)
        except CoveError as error:
            missing = [name for name in template.uses.variables if name not in variables]
            if missing and f"'{missing[0]}' is undefined" in str(error):
                place = template.uses.variables[missing[0]]
                yield example.place.problem(
                    f"this example has no '{missing[0]}', which {place.file}:{place.line} reads. "
                    f"Give it one under '{template.name.removesuffix('.j2')}' in your pack's "
                    "examples.yaml."
                )
            else:
                yield example.place.problem(f"this example does not fit {error}")
        except Unreadable as error:
            yield example.at("reply").problem(
                f"parser '{parse}' cannot read this example's reply. Write {error}."
            )
