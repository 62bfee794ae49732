"""covegraph and its peers behind one interface: a query and a fixed draft in, an `Attempt` out."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from benchmarks.common import ROOT

SEQUENTIAL, PARALLEL = "langchain-chain-of-verification", "lemmas"
VERSIONS = {SEQUENTIAL: "0.1.11", PARALLEL: "0.4.0"}


@dataclass
class Attempt:
    answer: str
    questions: list[str]
    seconds: float
    calls: int  # without the draft's


def attempt(graph, inputs: dict[str, str]) -> Attempt:
    began = time.perf_counter()
    result = graph.invoke(inputs)
    asked = [claim["question"] for claim in result["claims"] if claim["question"]]
    return Attempt(result["answer"], asked, time.perf_counter() - began, result["usage"]["calls"])


def install(package: str) -> Path:
    """The Python of the peer's own environment, which is made on first use."""
    folder = ROOT / ".venv-peers" / f"{package}-{VERSIONS[package]}"
    python, ready = folder / "bin" / "python", folder / "ready"
    if not ready.exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        wanted = f"{package}=={VERSIONS[package]}"
        subprocess.run([python, "-m", "pip", "install", "-q", wanted], check=True)
        ready.touch()
    return python


class Peer:
    def __init__(self, package: str, url: str, key: str, task: str) -> None:
        self.name = f"`{package}` {VERSIONS[package]}"
        self._given = {"url": url, "key": key, "task": task}
        script = Path(__file__).with_name("peer_process.py")
        self._process = subprocess.Popen(
            [install(package), "-I", "-W", "ignore", script, package],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()

    def attempt(
        self, inputs: dict[str, str], questions: int | None = None, max_tokens: int = 1024
    ) -> Attempt:
        job = {**self._given, **inputs, "questions": questions, "max_tokens": max_tokens}
        print(json.dumps(job), file=self._process.stdin, flush=True)
        if not (line := self._process.stdout.readline()):
            sys.exit(f"{self.name} failed.")
        return Attempt(**json.loads(line))

    def warm(self, inputs: dict[str, str]) -> None:
        """Has the server read each of the peer's prompts once."""
        self.attempt(inputs, max_tokens=1)
