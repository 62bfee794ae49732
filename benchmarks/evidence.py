"""How long `cove check` takes against a large folder of evidence, on a model that takes no time."""

import random
import tempfile
import time
from itertools import accumulate, product
from pathlib import Path

import click

from benchmarks.common import cove, heading, row, stand_in
from covegraph.cli import INCOMPLETE, REFUTED

FILE_BYTES = 50_000
WORDS = ["".join(letters) for letters in product(*["bdfgklmnprst", "aeiou"] * 2, "bdklmnprt")]
# As in real text, a few words are very common. The commonest is in about half of the passages.
FREQUENCIES = list(accumulate(1 / (rank + 10) for rank in range(len(WORDS))))


def sentence(chance: random.Random) -> str:
    return " ".join(chance.choices(WORDS, cum_weights=FREQUENCIES, k=15)).capitalize() + "."


def page(chance: random.Random) -> str:
    text = ""
    while len(text) < FILE_BYTES:
        paragraphs = (" ".join(sentence(chance) for _ in range(3)) for _ in range(4))
        text += "\n\n".join([f"## {chance.choice(WORDS)}", *paragraphs, ""])
    return text


@click.command(help=__doc__)
@click.option("--megabytes", default=50, show_default=True)
def main(megabytes: int) -> None:
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as folder, stand_in() as url:
        evidence, answer = Path(folder, "evidence"), Path(folder, "answer.md")
        evidence.mkdir()
        answer.write_text(sentence(chance))
        for number in range(megabytes * 1_000_000 // FILE_BYTES):
            (evidence / f"{number}.md").write_text(page(chance))
        time.sleep(2)  # a file that has only just been written is read once more

        def measure(name: str, path: Path) -> None:
            command = "check", answer, "--evidence", path, "--model", f"tgi:{url}", "--no-save"
            spent = cove(*command, statuses=(0, REFUTED, INCOMPLETE), COVE_CACHE=f"{folder}/cache")
            row(name, f"{spent.seconds:.1f}", f"{spent.cpu:.1f}", f"{spent.megabytes:.0f}")

        heading("A whole `cove check` of one sentence", "Seconds", "CPU seconds", "Peak MB")
        measure("Against one file of 50 kB", evidence / "0.md")
        measure(f"Against {megabytes} MB, the first time", evidence)
        measure("The second time", evidence)
        (evidence / "0.md").write_text(page(chance))
        measure("After one file has changed", evidence)
        kept = sum(file.stat().st_size for file in Path(folder, "cache").rglob("*.sqlite"))
        print(f"\nThe index takes {kept / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
