"""What the batch tests share: a small graph with its own wording, and ways to run `cove run`."""

import json
import subprocess

from click.testing import CliRunner

from covegraph.cli import main
from tests.commands import COVE

FILES = {
    "graph.yaml": """\
task: pack
settings: {limit: 32}
nodes:
  draft: {kind: generate, template: draft.j2, max_tokens: "${limit}"}
  checks: {kind: generate, template: plan.j2, parse: checks, screen: false}
  answers:
    kind: map
    over: checks
    sees: [question]
    nodes:
      answer: {kind: generate, template: answer.j2}
output: {answer: draft, claims: answers}
""",
    "pack/draft.j2": "Draft: {{ query }}",
    "pack/plan.j2": "Plan: {{ draft }}",
    "pack/answer.j2": "Answer: {{ question }}",
}


def respond(prompt):
    step, _, text = prompt.partition(": ")
    if step == "Draft":
        return f"{text} is a painter."
    return f"A painter, What is {text.split()[0]}?" if step == "Plan" else "A painter"


class Batch:
    """Questions named Q1, Q2 and so on, in a folder with the graph."""

    def __init__(self, folder, server, rows=3):
        self.folder, self.server = folder, server
        self.source, self.out = folder / "questions.jsonl", folder / "results.jsonl"
        (folder / "pack").mkdir()
        for name, text in FILES.items():
            (folder / name).write_text(text)
        self.ask(rows)

    def ask(self, count):
        self.write(*({"id": n, "question": f"Q{n}"} for n in range(1, count + 1)))

    def write(self, *rows):
        self.source.write_text("".join(f"{json.dumps(row)}\n" for row in rows))

    def arguments(self, *more):
        graph, model = self.folder / "graph.yaml", f"tgi:{self.server.url}"
        given = ["run", self.source, "--out", self.out, "--graph", graph, "--model", model, *more]
        return list(map(str, given))

    def run(self, *more):
        return CliRunner().invoke(main, self.arguments(*more), catch_exceptions=False)

    def start(self, *more, **options):
        """The command as a process, which leads a session of its own."""
        command = [COVE, *self.arguments(*more)]
        return subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, start_new_session=True, **options
        )

    def lines(self):
        return self.out.read_bytes().count(b"\n") if self.out.exists() else 0

    def results(self):
        return [json.loads(line) for line in self.out.read_text().splitlines()]

    def column(self, name):
        return [result[name] for result in self.results()]

    def drafted(self):
        """The questions that reached the server since the last look."""
        asked = [p.removeprefix("Draft: ") for p in self.server.prompts if p.startswith("Draft")]
        self.server.reset()
        return sorted(asked)
