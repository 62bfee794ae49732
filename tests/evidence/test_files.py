"""Folders of evidence: what is found, what is left out, and the index that is kept."""

import json
import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding

from covegraph.errors import InputError
from covegraph.evidence import as_retriever, embedding_retriever, read_evidence
from tests.commands import COVE
from tests.scripted import Scripted
from tests.standin import StandIn

PARIS, WARSAW = "Marie Curie was born in Paris.", "Marie Curie was born in Warsaw."
# Prints the best passage's source, and the files of the evidence that were opened.
SEARCH = """
import sys
opened = []
sys.addaudithook(lambda event, args: event == "open" and opened.append(str(args[0])))
from covegraph.evidence import as_retriever
best = as_retriever("kb").invoke("Curie")[0].metadata["source"]
print(best, *(name for name in opened if name.startswith("kb/")))
"""


@pytest.fixture(autouse=True)
def _own_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COVE_CACHE", str(tmp_path / "cache"))
    Path("kb").mkdir()


@pytest.fixture
def large():
    """Enough evidence for its index to be kept."""
    for name in "ab":
        write(f"kb/{name}.txt", "\n\n".join(f"Shelf {name}{n} holds jam." for n in range(3000)))
    write("kb/curie.md", WARSAW)


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    os.utime(name, (1e9, 1e9))


def sources(paths, **options):
    return [each.metadata["source"] for each in read_evidence(paths, **options)]


def found(query, paths="kb", **options):
    best = as_retriever(paths, **options).invoke(query)
    return [(each.metadata["source"], each.page_content) for each in best]


def search(before=""):
    return subprocess.run([sys.executable, "-c", before + SEARCH], capture_output=True, text=True)


def indexes():
    return list(Path("cache/evidence").glob("*.sqlite"))


def test_linked_folders_are_followed_and_each_file_is_read_once():
    write("kb/own.md", WARSAW)
    write("outside/far.md", PARIS)
    for link, target in {
        "kb/more": "../outside",
        "outside/back": "../kb",
        "kb/a.md": "own.md",
    }.items():
        Path(link).symlink_to(target)

    assert sources("kb") == ["kb/own.md:1", "kb/more/far.md:1"]


def test_whatever_is_skipped_is_said_once(caplog):
    for name in ["own.md", ".git/HEAD.txt", "\x1b[2J.log", *(f"{n}.png" for n in range(6))]:
        write(f"kb/{name}", WARSAW)
    write("kb/empty.md", "\n")
    Path("kb/gone.md").symlink_to("nowhere")

    assert sources("kb") == sources("kb") == ["kb/own.md:1"]
    assert caplog.messages == [
        "Skipped kb/\ufffd[2J.log, kb/0.png, kb/1.png, kb/2.png, kb/3.png and 2 more: "
        "not a known format. Name one outright to have it read as text.",
        "Skipped kb/.git: hidden. Name one outright to have it read.",
        "Skipped kb/gone.md: No such file or directory. Check the path.",
        "Skipped kb/empty.md: it holds no text.",
    ]


def test_a_file_or_a_pipe_that_is_named_outright_is_read_as_text():
    write("kb/.notes.log", WARSAW)
    out, into = os.pipe()
    os.write(into, PARIS.encode())
    os.close(into)

    assert sources(["kb/.notes.log", f"/dev/fd/{out}"]) == ["kb/.notes.log:1", f"/dev/fd/{out}:1"]
    os.close(out)


def test_a_second_run_reads_only_the_files_that_changed(large):
    assert search().stdout == "kb/curie.md:1 kb/a.txt kb/b.txt kb/curie.md\n"
    assert search().stdout == "kb/curie.md:1\n"
    write("kb/curie.md", f"\n{WARSAW}")
    assert search().stdout == "kb/curie.md:2 kb/curie.md\n"


def test_the_index_follows_each_change(large):
    assert found("Curie") == [("kb/curie.md:1", WARSAW)]
    write("kb/curie.md", same_size := WARSAW.replace("Warsaw", "Krakow"))
    assert (found("Curie"), found("Warsaw")) == ([("kb/curie.md:1", same_size)], [])
    Path("kb/curie.md").rename("kb/marie.md")
    assert found("Curie") == [("kb/marie.md:1", same_size)]
    write("kb/new/paris.md", PARIS)
    Path("kb/marie.md").unlink()
    assert found("Curie") == [("kb/new/paris.md:1", PARIS)]
    assert b"Krakow" not in indexes()[0].read_bytes()


def test_one_index_serves_every_spelling_of_a_path_and_is_private(large):
    assert found("Curie", "kb") == [("kb/curie.md:1", WARSAW)]
    assert found("Curie", "kb/../kb") == [("kb/../kb/curie.md:1", WARSAW)]
    [index] = indexes()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (index, index.parent)] == [0o600, 0o700]


def test_a_skipped_file_is_named_again_when_the_index_is_reused(large):
    write("kb/cut.pdf", "%PDF-")

    assert ["Skipped kb/cut.pdf: this is damaged" in search().stderr for _ in "12"] == [True] * 2


def test_processes_at_once_share_the_work(large):
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(search, [""] * 3))

    assert [(run.stdout.split()[:1], run.stderr) for run in runs] == [(["kb/curie.md:1"], "")] * 3
    assert sum("kb/a.txt" in run.stdout for run in runs) == 1


def test_a_full_cache_costs_only_time(large):
    full = search("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (99_000, 99_000))")

    assert full.stdout.startswith("kb/curie.md:1") and "Cannot keep the index" in full.stderr
    assert search().stdout.startswith("kb/curie.md:1")


def test_a_cache_that_cannot_be_written_costs_only_time(large, caplog):
    Path("cache").write_text("a file in the way")

    assert found("Curie") == [("kb/curie.md:1", WARSAW)]
    assert "Cannot keep the index" in caplog.text


def test_a_damaged_index_is_made_anew(large):
    found("Curie")
    indexes()[0].write_bytes(b"junk" * 1000)

    assert found("Curie") == [("kb/curie.md:1", WARSAW)]
    assert search().stdout == "kb/curie.md:1\n"


def test_an_index_that_is_long_unused_is_deleted(large):
    found("Curie")
    [old] = indexes()
    os.utime(old, (1e9, 1e9))

    found("Curie", ["kb/a.txt", "kb/b.txt"])

    assert len(indexes()) == 1 and not old.exists()


def test_leaving_a_file_out_changes_nothing_for_another_reader(large):
    everything = as_retriever("kb")

    assert found("Curie", without="kb/curie.md") == []
    assert [each.page_content for each in everything.invoke("Curie")] == [WARSAW]


@pytest.mark.parametrize("checked", ["kb/answer.md", "kb/../kb/answer.md", "soft.md", "hard.md"])
def test_the_file_under_check_is_left_out_by_any_name(checked, monkeypatch):
    write("kb/answer.md", PARIS)
    write("kb/curie.md", WARSAW)
    Path("soft.md").symlink_to("kb/answer.md")
    Path("hard.md").hardlink_to("kb/answer.md")
    monkeypatch.setattr(
        "langchain_huggingface.HuggingFaceEmbeddings",
        lambda **_: DeterministicFakeEmbedding(size=4),
    )

    by_meaning = embedding_retriever("kb", without=checked).invoke(PARIS)

    assert found(PARIS, without=checked) == [("kb/curie.md:1", WARSAW)]
    assert [each.page_content for each in by_meaning] == [WARSAW]
    with pytest.raises(InputError, match="cannot be its own evidence"):
        as_retriever("kb/answer.md", without=checked)


def check(*arguments):
    with StandIn(Scripted().respond) as server, Path("kb/answer.md").open() as answer:
        command = [COVE, "check", *arguments, "--evidence", "kb", "--model", f"tgi:{server.url}"]
        return subprocess.run(command, stdin=answer, capture_output=True, text=True)


@pytest.mark.parametrize("file", ["kb/answer.md", "-"])
def test_cove_check_never_lets_a_file_confirm_itself(file):
    write("kb/answer.md", PARIS)
    write("kb/curie.md", WARSAW)

    done = check(file, "--json")

    assert (done.returncode, json.loads(done.stdout)["flagged"]) == (1, True)
    assert "answer.md" not in done.stdout
    assert "Skipped kb/answer.md: this is the file under check." in done.stderr


@pytest.mark.parametrize("options", [[], ["--embeddings"]])
def test_cove_check_refuses_a_file_that_is_all_the_evidence(options):
    write("kb/answer.md", PARIS)

    done = check("kb/answer.md", *options)

    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("Error: kb/answer.md is the file under check")
