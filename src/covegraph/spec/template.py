"""One Jinja template and its few-shot examples, rendered into a request."""

from collections.abc import Iterator, Mapping
from typing import Any

from jinja2 import TemplateSyntaxError, nodes
from pydantic import Field, PositiveInt

from covegraph import limits
from covegraph.errors import SpecError
from covegraph.models import Prompt, Request
from covegraph.spec.sandbox import Sandbox, failure, free_variables, too_much
from covegraph.spec.validation import Fields
from covegraph.spec.yaml_file import Place, Table


class Options(Fields):
    """What a template may `{% set %}` at its top level. Its body is the input."""

    instruction: str = ""
    cue: str = ""
    chat: bool = False
    max_tokens: PositiveInt = 256
    stop: list[str] = Field(default=["\n\n"])


class Template:
    def __init__(self, sandbox: Sandbox, name: str, examples: list[Table]) -> None:
        self.name, self.examples = name, examples
        self.reads: dict[str, Place] = {}
        self.parser: str | None = None
        self._shots: tuple[tuple[str, str], ...] | None = None
        try:
            assigned: set[str] = set()  # an included template may use what its includer set
            for file, tree in _with_includes(sandbox, name, set()):
                self._inspect(file, tree, assigned)
                assigned |= {n.name for n in tree.find_all(nodes.Name) if n.ctx == "store"}
            self._template = sandbox.get_template(name)
        except TemplateSyntaxError as error:
            place = Place(error.filename or name, error.lineno)
            raise SpecError([place.problem(f"{error.message} Mend the Jinja.")]) from None

    def _inspect(self, file: str, tree: nodes.Template, assigned: set[str]) -> None:
        free = free_variables(tree) - assigned
        for use in tree.find_all(nodes.Name):
            if use.name in free:
                self.reads.setdefault(use.name, Place(file, use.lineno))
        for statement in tree.find_all(nodes.Assign):
            # The parser decides what is released to blind nodes, so it is read before any run.
            if getattr(statement.target, "name", "") == "parse" and self.parser is None:
                if not isinstance(statement.node, nodes.Const):
                    raise TemplateSyntaxError(
                        "'parse' must be a name in quotes.", statement.lineno, filename=file
                    )
                self.parser = str(statement.node.value)

    def request(self, variables: Mapping[str, Any]) -> Request:
        """Examples go through the same body as the input, so a layout is written once."""
        text, options = self.render(variables)
        if self._shots is None:
            shared = {"settings": variables["settings"]}
            self._shots = tuple(
                (self.render({**shared, **example})[0], example["reply"].strip())
                for example in self.examples
            )
        prompt = Prompt(text, options.instruction.strip(), self._shots, options.cue, options.chat)
        return Request(prompt, options.max_tokens, tuple(options.stop))

    def render(self, variables: Mapping[str, Any]) -> tuple[str, Options]:
        context = self._template.new_context(dict(variables))
        parts, size = [], 0
        try:
            for part in self._template.root_render_func(context):
                parts.append(part)
                if (size := size + len(part)) > limits.PROMPT_CHARS:
                    raise too_much()
            options = {k: v for k, v in context.get_exported().items() if k in Options.model_fields}
            return "".join(parts).strip(), Options(**options)
        except Exception as error:
            raise failure(self._template.filename or self.name, error) from None


def _with_includes(
    sandbox: Sandbox, name: str, seen: set[str]
) -> Iterator[tuple[str, nodes.Template]]:
    assert sandbox.loader
    seen.add(name)
    source, file, _ = sandbox.loader.get_source(sandbox, name)
    tree = sandbox.parse(source, name, file)
    yield file or name, tree
    for statement in tree.find_all((nodes.Include, nodes.Extends, nodes.Import, nodes.FromImport)):
        target = statement.template  # type: ignore[attr-defined]
        if not isinstance(target, nodes.Const) or not isinstance(target.value, str):
            message = "a computed include cannot be checked for leaks; name the file in quotes."
            raise TemplateSyntaxError(message, statement.lineno, filename=file)
        if target.value not in sandbox.list_templates():
            message = f"the pack has no '{target.value}'; an include names a file of the pack."
            raise TemplateSyntaxError(message, statement.lineno, filename=file)
        if target.value not in seen:
            yield from _with_includes(sandbox, target.value, seen)
