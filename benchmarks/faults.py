"""`cove run` with and without transient faults: 429, 5xx, drops, stalls and broken replies."""

import signal
import subprocess
import tempfile
import time
from pathlib import Path

import click

from benchmarks.batch import run, write_questions
from benchmarks.common import COVE, heading, row, server_stats, stand_in


def seconds_to_stop() -> float:
    """From Ctrl-C to the end of the process, with every place at the server taken."""
    with tempfile.TemporaryDirectory() as folder, stand_in("--delay", "600") as url:
        source, out = write_questions(folder, 1000), Path(folder, "results.jsonl")
        command = [COVE, "run", source, "--out", out, "--model", f"tgi:{url}"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None and not server_stats(url)["peak_in_flight"]:
                time.sleep(0.5)
            time.sleep(1)
            began = time.perf_counter()
            process.send_signal(signal.SIGINT)
        return time.perf_counter() - began


@click.command(help=__doc__)
@click.option("--rows", "size", default=1000, show_default=True)
@click.option("--rate", default=0.2, show_default=True, help="The share of requests that fail.")
def main(size: int, rate: float) -> None:
    heading("Requests failing", "Questions", "Requests", "Seconds", "Same answer as with none")
    sound = None
    for share in 0, rate:
        with stand_in("--fault-rate", str(share)) as url:
            spent, results = run(size, f"tgi:{url}?timeout=2")
            requests = server_stats(url)["requests"]
        sound = sound or results
        same = sum(one == other for one, other in zip(sound, results, strict=True))
        row(f"{share:.0%}", f"{size:,}", f"{requests:,}", f"{spent.seconds:.1f}", f"{same:,}")
    print(f"\nCtrl-C stopped `cove run` in {seconds_to_stop():.2f} s.")
    if same < size:
        raise SystemExit("Faults changed some answers.")


if __name__ == "__main__":
    main()
