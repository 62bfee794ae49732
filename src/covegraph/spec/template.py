"""One Jinja template and its few-shot examples, rendered into a request."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from jinja2 import TemplateSyntaxError, nodes
from pydantic import Field, PositiveInt, ValidationError

from covegraph import limits
from covegraph.errors import InputError, SpecError, suggest
from covegraph.models import Prompt, Request
from covegraph.spec.budget import template_budget, too_much
from covegraph.spec.registry import parsers
from covegraph.spec.sandbox import Sandbox, failure
from covegraph.spec.uses import Uses, uses_of
from covegraph.spec.validation import Fields, explain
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
        self.parser: str | None = None
        self._sandbox = sandbox
        self._inspected: dict[str, Uses] = {}
        self._shots: tuple[tuple[str, str], ...] | None = None
        self.uses = self._inspect(name, ())

    def _inspect(self, name: str, includers: tuple[str, ...]) -> Uses:
        def include(target: str, place: Place) -> Uses:
            if target not in (files := self._sandbox.list_templates()):
                message = f"the pack has no '{target}' to include. {suggest(target, files)}"
                raise SpecError([place.problem(message)])
            if target in (*includers, name):
                message = f"'{target}' would include itself. Copy in the part that you need."
                raise SpecError([place.problem(message)])
            return self._inspected.get(target) or self._inspect(target, (*includers, name))

        assert self._sandbox.loader
        source, path, _ = self._sandbox.loader.get_source(self._sandbox, name)
        file = path or name
        if not (source.strip() or includers):
            raise SpecError([Place(file, 1).problem("is empty. Write the prompt, or delete it.")])
        try:
            tree = self._sandbox.parse(source, name, file)
            self._read_options(tree, file)
            self._inspected[name] = uses_of(tree, file, include)
            self._sandbox.get_template(name)
        except TemplateSyntaxError as error:
            message = f"{str(error.message).rstrip('.')}. Mend the Jinja."
            raise SpecError([Place(file, error.lineno).problem(message)]) from None
        except (RecursionError, SyntaxError):
            raise SpecError([Place(file, 1).problem("nested too deeply. Flatten it.")]) from None
        return self._inspected[name]

    def _read_options(self, tree: nodes.Template, file: str) -> None:
        read = {name.name for name in tree.find_all(nodes.Name) if name.ctx == "load"}
        options = [*Options.model_fields, "parse"]
        for name in tree.find_all(nodes.Name):
            unused = name.ctx == "store" and name.name not in (*read, *options)
            if unused and (close := get_close_matches(name.name, options, 1, 0.8)):
                message = f"sets '{name.name}', which is no option. Did you mean '{close[0]}'?"
                raise SpecError([Place(file, name.lineno).problem(message)])
            if (name.name, name.ctx) == ("parse", "store") and self.parser is None:
                self.parser = _parser_name(tree, name, Place(file, name.lineno))

    def request(self, variables: Mapping[str, Any]) -> Request:
        """Examples go through the same body as the input, so a layout is written once."""
        text, options = self.render(variables)
        if self._shots is None:
            shared = {"settings": variables["settings"], "start": 0}
            self._shots = tuple(
                (self.render({**shared, **example})[0], example["reply"].strip())
                for example in self.examples
            )
        prompt = Prompt(text, options.instruction.strip(), self._shots, options.cue, options.chat)
        return Request(prompt, options.max_tokens, tuple(options.stop))

    def render(self, variables: Mapping[str, Any]) -> tuple[str, Options]:
        template = self._sandbox.get_template(self.name)
        context = template.new_context(dict(variables))
        try:
            with template_budget():
                text = "".join(template.root_render_func(context)).strip()
            given = {k: v for k, v in context.get_exported().items() if k in Options.model_fields}
            options = Options(**given)
            if len(text) + len(options.instruction) + len(options.cue) > limits.PROMPT_CHARS:
                raise too_much()
        except ValidationError as error:
            raise InputError(
                f"{template.filename}: {explain(Options, error.errors()[0])}"
            ) from None
        except Exception as error:
            raise failure(template.filename or self.name, error) from None
        return text, options


def _parser_name(tree: nodes.Template, target: nodes.Name, place: Place) -> str:
    # The parser decides what is released to blind nodes, so it must be known before any run.
    for statement in tree.body:
        is_it = isinstance(statement, nodes.Assign) and statement.target is target
        if is_it and isinstance(value := statement.node, nodes.Const):  # type: ignore[attr-defined]
            if (name := str(value.value)) not in parsers():
                message = f"unknown parser '{name}'. {suggest(name, parsers())}"
                raise SpecError([place.problem(message)])
            return name
    remedy = 'Write {% set parse = "name" %} on its own, outside any block.'
    raise SpecError([place.problem(f"'parse' cannot be computed. {remedy}")])
