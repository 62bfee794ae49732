"""What the benchmarks share: the stand-in server, timed commands and Markdown rows."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).parent.parent
COVE = Path(sys.executable).with_name("cove")


@contextmanager
def stand_in(*options: str) -> Iterator[str]:
    """The address of a stand-in server. It is a process of its own, so its CPU is not ours."""
    command = [sys.executable, "-m", "tests.standin", "--respond", "benchmarks.simulated:respond"]
    with subprocess.Popen([*command, *options], cwd=ROOT, stdout=subprocess.PIPE) as server:
        try:
            yield server.stdout.readline().decode().strip()
        finally:
            server.terminate()


def server_stats(url: str) -> dict[str, float]:
    with build_opener(ProxyHandler({})).open(f"{url}/stats") as response:
        return json.load(response)


@dataclass
class Spent:
    seconds: float
    cpu: float
    megabytes: float  # peak resident memory


def cove(*arguments: object, statuses: tuple[int, ...] = (0,), **environment: str) -> Spent:
    """Runs the command in a new process."""
    began = time.perf_counter()
    with subprocess.Popen(
        [COVE, *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=os.environ | environment,
    ) as process:
        said = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in statuses:
        sys.exit(f"cove {arguments[0]} failed:\n{said}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Spent(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes)


def heading(*names: str) -> None:
    row(*names)
    print("|---" * len(names) + "|")


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
