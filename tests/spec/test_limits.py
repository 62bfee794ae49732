"""Past a limit the refusal is clear, and comes within a cap on memory and processor time."""

import json
import subprocess
import sys

import pytest

import covegraph
from covegraph import limits
from covegraph.errors import LimitError
from covegraph.runs.rehearsal import ExampleEchoModel

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux resource limits")

# One process serves all cases, because importing LangGraph costs more than any of them.
CHILD = """
import json, resource, sys, time
import covegraph
from covegraph import limits
from covegraph.models import Model, Reply

class Echo(Model):
    name = "echo"
    async def complete(self, request):
        return Reply("Yes.")

covegraph.load("baseline", model=Echo()).invoke({"query": "Warm up."})
limits.TEMPLATE_SECONDS = 0.4
held = int(open("/proc/self/statm").read().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (held + 600_000_000,) * 2)
for line in sys.stdin:
    folder, inputs = json.loads(line)
    resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + 10, -1))
    try:
        outcome = covegraph.load(folder, model=Echo()).invoke(inputs)["answer"]
    except covegraph.CoveError as error:
        outcome = f"{type(error).__name__}: {error}"
    print(json.dumps(outcome), flush=True)
"""


def graph(*nodes):
    lines = ["draft: {kind: generate, template: draft.j2}", *nodes]
    return "task: .\noutput: {answer: draft}\nnodes:\n" + "".join(f"  {n}\n" for n in lines)


@pytest.fixture(scope="module")
def child():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", CHILD], **pipes) as process:
        yield process


@pytest.fixture
def run(child, tmp_path):
    def run(files, **inputs):
        for name, text in ({"graph.yaml": graph(), "draft.j2": "{{ query }}"} | files).items():
            (tmp_path / name).write_text(text)
        print(
            json.dumps([str(tmp_path), {"query": "Why?", **inputs}]), file=child.stdin, flush=True
        )
        return json.loads(child.stdout.readline() or '"the process died"')

    return run


@pytest.mark.parametrize("key", ["query", "draft"])
def test_text_is_taken_up_to_its_limit(run, key):
    assert "Error" not in run({}, **{key: "x" * limits.TEXT_CHARS})
    assert run({}, **{key: "x" * (limits.TEXT_CHARS + 1)}) == (
        f"LimitError: The {key} has 500,001 characters, over the limit of 500,000. Split it."
    )


ASK = "{kind: generate, template: draft.j2}"
ALIASES = "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))
GRAPHS = {
    "claims": (
        graph(f"m: {{kind: map, over: range(20001), sees: [query], nodes: {{a: {ASK}}}}}"),
        "Node 'm' has 20,001 items, over the limit of 20,000",
    ),
    "nested maps": (
        graph(
            "m: {kind: map, over: range(30), sees: [query], nodes: {n: "
            f"{{kind: map, over: range(9000), sees: [query], nodes: {{a: {ASK}}}}}}}}}"
        ),
        "Node 'm.n' has 9,000 items, over the limit of 8,333",
    ),
    "rounds": (
        graph("a: {kind: set, value: 1, next: {to: a, at_most: 101}}"),
        "graph.yaml:5: node 'a': 'next.at_most' is 101. Input should be less than or equal to 100",
    ),
    "endless": (graph("a: {kind: set, value: 1, next: a}"), "the loop back to 'a' is unbounded"),
    "doubling": (
        graph("a: {kind: set, value: \"(a | default('x')) * 2\", next: {to: a, at_most: 99}}"),
        "makes over 1,000,000 characters",
    ),
    "nesting in a loop": (
        graph("a: {kind: set, value: '[a|default(draft * 99)] * 2', next: {to: a, at_most: 99}}"),
        "makes over 1,000,000 characters",
    ),
    "depth": ("a: " + "[" * 500, "graph.yaml:1: nested over 40 levels deep"),
    "aliases": (f"a0: &a0 x\n{ALIASES}", "over 100,000 values. Use fewer aliases"),
    "self alias": ("a: &a [*a]", "no anchor &a ends before here"),
    "file size": ("#" * 1_000_001, "graph.yaml is over the limit of 1,000,000 bytes"),
}


@pytest.mark.parametrize("case", GRAPHS)
def test_a_runaway_graph_is_refused(run, case):
    text, message = GRAPHS[case]
    assert message in run({"graph.yaml": text})


def test_calls_are_limited_across_branches_and_rounds(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "CALLS", 50)  # the real one takes minutes to reach
    again = "{kind: generate, template: draft.j2, next: {to: a, at_most: 100}}"
    text = graph(f"m: {{kind: map, over: range(4), sees: [query], nodes: {{a: {again}}}}}")
    (tmp_path / "graph.yaml").write_text(text)
    (tmp_path / "draft.j2").write_text("{{ query }}")
    with pytest.raises(LimitError, match=r"'m\.a' would pass its share of the limit of 50 calls"):
        covegraph.load(tmp_path, model=ExampleEchoModel(False)).invoke({"query": "Why?"})


def repeated(step):
    return "{% set a = 'xx' %}" + f"{{% set a = {step} %}}" * 60 + "{{ a }}"


LOOPS = "{% for a in range(99999) %}{% for b in range(99999) %}BODY{% endfor %}{% endfor %}"
LARGE, SLOW = "makes over 1,000,000 characters", "runs for over"
TEMPLATES = [
    (LOOPS.replace("BODY", ""), SLOW),
    (LOOPS.replace("BODY", "x" * 1000), LARGE),
    ("{% set kept %}" + LOOPS.replace("BODY", "x" * 1000) + "{% endset %}", LARGE),
    ("{{ range(10**9) | list }}", "Range too big"),
    ("{{ 'x' * 1000001 }}", LARGE),
    ("{% set instruction = 'x' * 1000001 %}", LARGE),
    ("{{ ['x' * 999999] * 999999 }}", LARGE),
    (repeated("a ~ a"), LARGE),
    (repeated("a + a"), LARGE),
    (repeated("[a, a] | join"), LARGE),
    (repeated("a | replace('x', 'xx')"), LARGE),
    (repeated("{'l': a * 99, 'r': a} | string"), LARGE),
    ("{% set a = 9 %}" + "{% set a = a * a %}" * 60, LARGE),
    ("{{ 9 ** (9 ** 12) }}", LARGE),
    ("{{ 'x' | center(9999999999) }}", LARGE),
    ("{{ 'x\ny' | indent(9999999999) }}", LARGE),
    ("{{ '%9999999999d' | format(1) }}", LARGE),
    ("{{ '%*d' % (9999999999, 1) }}", LARGE),
    ("{{ [[1]] | tojson(9999999999) }}", LARGE),
    ("{{ 1 | round(-999999999) }}", LARGE),
    ("{{ range(99999) | join('x' * 999999) }}", LARGE),
    ("{{ range(99999) | map('center', 999999) | list }}", LARGE),
    ("{{ 'x'.ljust(9999999999) }}", "'ljust' of 'str' object is unsafe"),
    ("{{ '{:9999999999}'.format(1) }}", "'format' of 'str' object is unsafe"),
    ("{{ lipsum(999999999) }}", "reads 'lipsum', which nothing before it writes"),
    ("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "calls itself too deeply"),
    ("{% macro m(n) %}{{ n and m(n-1) ~ m(n-1) and '' }}{% endmacro %}{{ m(50) }}", SLOW),
    ("{% include 'draft.j2' %}", "'draft.j2' would include itself"),
    ("{{ " + "(" * 5000 + "1" + ")" * 5000 + " }}", "nested too deeply"),
]


@pytest.mark.parametrize(("source", "message"), TEMPLATES, ids=range(len(TEMPLATES)))
def test_a_runaway_template_is_refused_by_name(run, source, message):
    outcome = run({"draft.j2": source})
    assert message in outcome and "draft.j2" in outcome


def test_includes_that_fan_out_are_refused(run):
    files = {f"{n}.j2": f"{{% include '{n + 1}.j2' %}}" * 2 for n in range(40)}
    assert SLOW in run(files | {"40.j2": "", "draft.j2": "{% include '0.j2' %}"})


def test_ordinary_uses_of_the_same_features_work(run):
    source = "{{ '%5.2f%%' % 1 }}{{ 'a\nb' | indent(2) }}{{ [1, 2] | sum }}{{ query[1:].split() }}"
    assert run({"draft.j2": source + "{{ 1.26 | round(1) }}{{ {'a': 1} | tojson }}"}) == "Yes."
