"""A task pack: a folder of templates and examples, laid over the pack that it extends."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from jinja2 import BaseLoader, Environment, TemplateNotFound

from covegraph import limits
from covegraph.errors import InputError, Problem, SpecError, suggest
from covegraph.files import read_text
from covegraph.spec.locate import find_pack
from covegraph.spec.sandbox import Sandbox
from covegraph.spec.template import Template
from covegraph.spec.validation import Fields, validate
from covegraph.spec.yaml_file import Place, Table, read_yaml

Unit = Literal["items", "sentences"]


class Manifest(Fields):
    """pack.yaml"""

    version: Literal[1] = 1
    description: str = ""
    extends: str | None = None
    """A built-in pack or a folder, which supplies whatever this one lacks."""
    unit: Unit | None = None
    """What a draft is made of."""


class Pack:
    def __init__(self, folder: Path, problems: list[Problem]) -> None:
        self.name = folder.resolve().name
        self.files: dict[str, Path] = {}
        self.examples: dict[str, list[Table]] = {}
        self.templates: dict[str, Template] = {}  # those asked for so far
        self.folder = folder
        self._sandbox = Sandbox(_Loader(self.files))
        self._filed: dict[str, Place] = {}  # where each template's examples are
        known = len(problems)
        manifests = self._read(folder, problems, [])
        if any(problem.file.endswith("pack.yaml") for problem in problems[known:]):
            raise SpecError(problems)  # every inherited template would be reported missing
        stems = [name.removesuffix(".j2") for name in self.files]
        for name, place in self._filed.items():
            if name not in stems:
                message = f"these examples are for no template: no '{name}.j2'."
                problems.append(place.problem(f"{message} {suggest(name, stems)}"))
        self.description = manifests[0].description
        self.unit: Unit = next((m.unit for m in manifests if m.unit), "sentences")

    def template(self, name: str) -> Template:
        if name not in self.templates:
            self.templates[name] = Template(self._sandbox, name, self.examples.get(name, []))
        return self.templates[name]

    def used(self) -> set[str]:
        """The templates asked for so far, and those that they include."""
        return {*self.templates, *(n for t in self.templates.values() for n in t.uses.includes)}

    def own(self) -> list[str]:
        """The templates that this folder, and not an ancestor, words or gives examples for."""
        examples = str(self.folder / "examples.yaml")
        filed = {f"{stem}.j2" for stem, place in self._filed.items() if place.file == examples}
        return [n for n, path in self.files.items() if n in filed or path == self.folder / n]

    def _read(self, folder: Path, problems: list[Problem], children: list[Path]) -> list[Manifest]:
        """Takes in the folder and then its ancestors. The nearest one wins."""
        files = _own_files(folder, problems)
        for name, path in files.items():
            if path.suffix == ".j2":
                self.files.setdefault(name, path)
        if "examples.yaml" in files:
            self._read_examples(files["examples.yaml"], problems)
        if "pack.yaml" not in files:
            return [Manifest()]
        table = read_yaml(files["pack.yaml"], problems)
        manifest = validate(Manifest, table, problems) or Manifest()
        if manifest.extends is None:
            return [manifest]
        lineage = [*children, folder.resolve()]
        try:
            parent = find_pack(manifest.extends, folder)
            if parent.resolve() in lineage:
                raise InputError("the pack extends itself. Name another pack.")
        except InputError as error:
            problems.append(table.at("extends").problem(str(error)))
            return [manifest]
        return [manifest, *self._read(parent, problems, lineage)]

    def _read_examples(self, path: Path, problems: list[Problem]) -> None:
        table = read_yaml(path, problems, only_text=True)
        for key, examples in table.items():
            examples = examples or []
            if not isinstance(examples, list) or not all(isinstance(e, Table) for e in examples):
                message = f"'{key}' must be a list. Start each example with '- ' and a variable."
                problems.append(table.at(key).problem(message))
                continue
            whole = [example for example in examples if isinstance(example.get("reply"), str)]
            problems.extend(
                example.place.problem("this example has no 'reply'. Add the model's ideal reply.")
                for example in examples
                if example not in whole
            )
            stem = key.removesuffix(".j2")
            self.examples.setdefault(f"{stem}.j2", whole)
            self._filed.setdefault(stem, table.at(key))


def _own_files(folder: Path, problems: list[Problem]) -> dict[str, Path]:
    """The pack's files by name. A link that leads out of the folder is never read."""
    files = {}
    for stray in [*folder.glob("pack.yml"), *folder.glob("examples.yml")]:
        problems.append(Place(str(stray), 1).problem(f"is not read. Name it {stray.stem}.yaml."))
    for path in [*folder.glob("*.yaml"), *folder.rglob("*.j2")]:
        if path.resolve().is_relative_to(folder.resolve()):
            files[path.relative_to(folder).as_posix()] = path
        else:
            problems.append(Place(str(path), 1).problem("links out of its pack. Copy the file in."))
    return files


class _Loader(BaseLoader):
    def __init__(self, files: dict[str, Path]) -> None:
        self.files = files

    def list_templates(self) -> list[str]:
        return list(self.files)

    def get_source(
        self, environment: Environment, template: str
    ) -> tuple[str, str, Callable[[], bool] | None]:
        if template not in self.files:
            raise TemplateNotFound(template)
        path = self.files[template]
        return read_text(path, limits.SPEC_BYTES), str(path), None
