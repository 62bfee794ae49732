"""The commands for writing a variant: new, lint, schema, prompts, list and --plugin."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner
from jsonschema import Draft202012Validator

import covegraph
from covegraph.cli import main
from covegraph.errors import SpecError
from covegraph.spec.locate import builtin_graphs
from tests.paths import ROOT

DOCS = ROOT / "docs"


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cove(line, status=0):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    write(name, text.replace(old, new, 1))


def write_files_of(page):
    """Each code block that opens with a comment naming a file."""
    block = r"```\w+\n((?:#|\{#) (\S+\.(?:yaml|j2|py))\b.*?)```"
    for text, name in re.findall(block, (DOCS / page).read_text(), re.DOTALL):
        write(name, text)


def test_every_built_in_passes():
    names = [*builtin_graphs(), "list", "qa", "longform"]
    assert cove(f"lint {' '.join(names)}").count("no problems") == len(names)


def test_lint_imports_no_langchain():
    code = (
        "import sys; from covegraph.cli import main; main(['lint', 'grounded'], standalone_mode=0);"
        "print([name for name in sys.modules if name.startswith(('langgraph', 'langchain'))])"
    )
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert output == "grounded: no problems\n[]\n"


def test_the_variants_in_the_docs_work():
    for page in "graphs.md", "packs.md":
        write_files_of(page)
    graphs = [*map(str, Path().glob("*.yaml")), "drugs"]
    assert len(graphs) > 3
    for graph in graphs:
        assert "(blind)" in cove(f"prompts 'Tell me about aspirin.' --graph {graph}")
    assert "You are a pharmacist." in cove("prompts 'Tell me about aspirin.' --graph drugs")


FIVE_MISTAKES = [
    ("graph.yaml", "kind: generate", "kind: generat"),
    ("graph.yaml", "sees: [question]", "sees: [question, claim]"),
    ("answer.j2", "{{ question }}", "{{ qestion }}"),
    ("examples.yaml", "answer:", "answers:"),
    ("examples.yaml", "What does warfarin block?", "Name what warfarin blocks."),
]


def test_five_mistakes_are_told_at_once_as_the_docs_show_them():
    write_files_of("packs.md")
    for name, old, new in FIVE_MISTAKES:
        edit(f"drugs/{name}", old, new)
    output = cove("lint drugs", status=2)
    assert output.startswith("Error: 5 problems:")
    assert f"$ cove lint drugs\n{output}```" in (DOCS / "packs.md").read_text()
    with pytest.raises(SpecError) as refusal:
        covegraph.load("drugs")
    assert f"Error: {refusal.value}\n" == output


NODES = {
    "a: {kind: set, value: 1, wen: x}": "unknown key 'wen'. Did you mean 'when'?",
    "a: {kind: generate}": "'template' is missing. Add it.",
    "a: {kind: generate, template: anser.j2}": "no template 'anser.j2'. Did you mean 'answer.j2'?",
    "a: {kind: generate, template: draft.j2, parse: line}": "Did you mean 'lines'?",
    "a: {kind: generate, template: draft.j2, max_tokens: x}": "'max_tokens' is 'x'. Input should",
    "a: {kind: set, value: fnal}": "reads 'fnal', which nothing before it writes. Did you mean",
    "a: {kind: set, value: '{{ final }}'}": "Write a Jinja expression, without '{{ }}'.",
    "a: {kind: set, value: settings.stratgy}": "no setting 'stratgy'. Add it. Did you mean",
    "a: {kind: set, value: '${n}'}": "no setting 'n'. Add it to 'settings'.",
    "a: {kind: set, value: 1, otherwise: 2}": "'otherwise' needs a 'when'.",
    "a: {kind: set, value: 1, next: fnal}": "no node 'fnal'. Did you mean 'final'?",
    "a: {kind: set, value: 1, next: {to: a, if: x}}": "'next' has the unknown key 'if'.",
    "a: {kind: set, value: 1, next: final}": "Write next: {to: final, at_most: 3}.",
    "a: {kind: set, value: 1, after: drft}": "'after' names no inherited node beside this one. Did",
    "a: {kind: join, over: checked, field: revisd}": "no field 'revisd'. Did you mean 'revised'?",
    "a: {kind: map, over: passages, nodes: {b: {kind: set, value: 1}}}": "add 'sees: [question]'",
    "a: hello": "'kind' is missing. Choose from:",
    "finall: {field: passage}": "did you mean to change 'final'?",
    "query: {kind: set, value: 1}": "that name is reserved",
    "checked: {next: end}": "node 'final' is never reached.",
    "checked: {nodes: {checks: {kind: plann}}}": "unknown kind 'plann'. Did you mean 'plan'?",
    "checked: {nodes: {answers: {sees: [qestion]}}}": "sees 'qestion', which nothing provides. Did",
    "checked: {nodes: {answers: {sees: [query]}}}": "reads 'question'. Add it to the map's 'sees'.",
    "checked: {nodes: {answers: {together: true}}}": "prints 'question', which 'together' makes a",
    "checked: {nodes: {answers: {nodes: {answer: {template: answer_all.j2}}}}}": "Set 'together:",
}


@pytest.mark.parametrize("node", NODES)
def test_one_mistake_in_a_graph_gives_its_remedy(node):
    write("g.yaml", f"extends: factored\nnodes:\n  {node}\n")
    output = cove("lint g.yaml", status=2)
    assert NODES[node] in output
    assert "1 problem" in output or "${n}" in node or "next: end" in node, output


PACK_FILES = [
    ("pack.yaml", "extends: longfrom", "p/pack.yaml:1: 'longfrom' is no built-in pack"),
    ("pack.yaml", "extends: .", "the pack extends itself"),
    ("pack.yaml", "extends: list\nunit: words", "p/pack.yaml:2: 'unit' is 'words'"),
    ("examples.yml", "", "is not read. Name it examples.yaml."),
    (
        "examples.yaml",
        "answer:\n- {question: Why}",
        "p/examples.yaml:2: this example has no 'reply'",
    ),
    (
        "examples.yaml",
        "answer:\n- {q: Why, reply: So}",
        ":2: this example has no 'question', which",
    ),
    ("examples.yaml", "answer:\n\t- x", "any token, in '\\t- x'. Indent with spaces"),
    ("examples.yaml", "answer:\n- {question: Q, reply: Oslo, Norway}", ":2: 'Norway' has no value"),
    ("answer.j2", "\n", "p/answer.j2:1: is empty."),
    ("examples.yaml", "a: !!python/name:os.system x", "are not read. Remove it."),
    ("answer.j2", "\n{% if question %}", "p/answer.j2:2: Unexpected end of template"),
    ("answer.j2", "{{ question | uper }}", "p/answer.j2:1: No filter named 'uper'"),
    ("answer.j2", "{% set max_token = 9 %}", "no option. Did you mean 'max_tokens'?"),
    ("answer.j2", "{% set stop = 'x' %}", "'stop' is 'x'. Input should be a valid list"),
    ("answer.j2", "{% set parse = 'txt' %}", "p/answer.j2:1: unknown parser 'txt'. Did you mean"),
    ("answer.j2", "{% set parse, cue = 'text', '' %}", "'parse' cannot be computed"),
    ("answer.j2", "{% include '../g.yaml' %}", "the pack has no '../g.yaml' to include"),
    ("answer.j2", "{% include question %}", "a computed include cannot be checked"),
    ("answer.j2", "{{ question.__class__ }}", "is unsafe"),
]


@pytest.mark.parametrize("command", ["lint p", "lint factored --task p"])
@pytest.mark.parametrize(("name", "text", "message"), PACK_FILES)
def test_a_mistake_in_a_pack_gives_its_place(command, name, text, message):
    write("p/pack.yaml", "extends: longform")
    write(f"p/{name}", text)
    assert message in cove(command, status=2)


def test_a_link_out_of_a_pack_is_not_read():
    write("p/pack.yaml", "extends: longform")
    write("private.txt", "private")
    Path("p/answer.j2").symlink_to(Path("private.txt").resolve())
    assert "links out of its pack" in cove("lint p", status=2)


def test_a_misspelt_override_is_noted():
    write("p/pack.yaml", "extends: longform")
    write("p/anwser.j2", "{{ question }}")
    assert "not use p/anwser.j2. Did you mean 'answer.j2'?" in cove("lint factored --task p")


@pytest.mark.parametrize(
    ("source", "task"), [*((name, "") for name in builtin_graphs()), ("gated", "--task list")]
)
def test_a_new_variant_prompts_as_its_source_does(source, task):
    cove(f"new mine --from {source} {task}")
    write("notes.txt", "Aspirin was first sold by Bayer in 1899.")
    needs_evidence = source in ("grounded", "factscore")
    given = "--draft 'Bayer sold it in 1899.' --evidence notes.txt" if needs_evidence else ""
    original = task or ("" if source == "factscore" else "--task longform")
    assert cove("lint mine") == "mine: no problems\n"
    assert cove(f"prompts 'Name some drugs' --graph mine {given}") == cove(
        f"prompts 'Name some drugs' --graph {source} {original} {given}"
    )


def test_new_overwrites_nothing():
    write("mine/notes.txt", "keep")
    assert "exists already" in cove("new mine", status=2)
    assert "name of a built-in" in cove("new gated", status=2)
    assert [str(path) for path in Path().rglob("*.*")] == ["mine/notes.txt"]


def test_the_schema_accepts_real_graphs_and_refuses_mistakes():
    schema = json.loads(cove("schema"))
    Draft202012Validator.check_schema(schema)
    validator = Draft202012Validator(schema)
    cove("new mine --from until_stable")
    assert json.loads(Path("mine/graph.schema.json").read_text()) == schema
    for path in [*builtin_graphs().values(), Path("mine/graph.yaml")]:
        validator.validate(yaml.safe_load(path.read_text()))
    for text in [
        "{nodes: {a: {kind: set, value: 1}}}",
        "{nodes: {a: {kind: generate}}, output: {answer: a}}",
        "{nodes: {a: {value: 1}}, output: {answer: a}}",
        "{extends: gated, nodez: {}}",
        "{extends: gated, nodes: {a: {kind: generat}}}",
        "{extends: gated, nodes: {a: {kind: set, template: a.j2}}}",
        "{extends: gated, nodes: {a: {nodes: {b: {tempate: a.j2}}}}}",
        "{extends: gated, nodes: {a: {kind: split, by: words}}}",
    ]:
        assert not validator.is_valid(yaml.safe_load(text)), text


def test_prompts_are_exact_and_no_named_model_is_called():
    write("g/draft.j2", "{% set instruction, cue = 'Be brief.', 'A:' %}\nQ: {{ query }}")
    write(
        "g/graph.yaml",
        "task: .\noutput: {answer: draft}\nnodes:\n"
        "  draft: {kind: generate, template: draft.j2, model: 'local:missing.gguf'}\n"
        "  rare: {kind: generate, template: draft.j2, when: not draft}",
    )
    assert cove("prompts 'Why [bold]?' --graph g") == (
        "=== draft\nBe brief.\n\nQ: Why [bold]?\nA:\n"
        "--- stand-in reply, not a model's:\n<the model's reply>\n\n"
        "=== not reached with these stand-ins: rare\n"
    )
    assert "[system] Be brief.\n[user] Q: Why?\n" in cove("prompts Why? --graph g --chat")


def test_list_names_everything_that_can_be_chosen():
    names = re.findall(r"^  (\w+)", cove("list"), re.MULTILINE)
    assert {*builtin_graphs(), "longform", "generate", "verdict"} <= set(names)


def test_python_runs_only_when_named_as_a_plugin():
    write_files_of("extending.md")
    command = [sys.executable, "-c", "from covegraph.cli import main; main()"]
    without = subprocess.run([*command, "lint", "hedged.yaml"], capture_output=True, text=True)
    assert "unknown kind 'ask_twice'" in without.stderr
    arguments = shlex.split("--plugin my_nodes.py prompts Why? --graph hedged.yaml --all")
    assert "answers.answer (blind)" in subprocess.check_output([*command, *arguments], text=True)
    assert "No plugin file" in cove("--plugin absent.py list", status=2)
    assert "Install it, or give a .py file." in cove("--plugin absent list", status=2)


def test_a_number_in_quotes_is_found_before_any_run():
    write("mine.yaml", 'extends: gated\nsettings:\n  threshold: "0.3"\n')

    assert "mine.yaml:3: setting 'threshold' is '0.3'. Give a number" in cove("lint mine.yaml", 2)
