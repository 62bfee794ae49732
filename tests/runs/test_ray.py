"""A real local Ray with two workers."""

import asyncio
import ipaddress
from importlib.util import find_spec

import psutil
import pytest

from tests.batches import Batch, respond
from tests.standin import StandIn
from tests.waiting import wait_for

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="needs the extra 'ray'")
KEY = "sk-never-in-a-log"


def workers(processes):
    return [process for process in processes if "MapWorker" in " ".join(process.cmdline())]


def addresses(processes):
    connections = [each for process in processes for each in process.net_connections("inet")]
    found = {ipaddress.ip_address(end.ip) for c in connections for end in (c.laddr, c.raddr) if end}
    return {getattr(address, "ipv4_mapped", None) or address for address in found}


def alive(process):
    return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def test_ray_matches_one_process_survives_a_killed_worker_and_keeps_to_loopback(
    tmp_path, monkeypatch
):
    held = False

    async def slowly(prompt):
        while held and prompt.startswith("Answer"):
            await asyncio.sleep(0.05)
        return respond(prompt)

    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    monkeypatch.setenv("COVE_API_KEY", KEY)
    monkeypatch.setenv("HOME", str(tmp_path))  # Ray keeps its own token there
    with StandIn(slowly, key=KEY, max_concurrent_requests=8) as server:
        batch = Batch(tmp_path, server)
        mixed = [{"id": n if n % 2 else str(n), "question": f"Q{n}"} for n in range(40)]
        batch.write({"question": ""}, *mixed)
        batch.run()
        alone = batch.out.read_text()
        batch.out.unlink()
        held = True
        with batch.start("--ray", "2") as run:
            try:
                # Each worker has half of the server's places.
                wait_for(lambda: server.in_flight == 8 or run.poll() is not None)
                assert run.poll() is None, run.stderr.read()
                started = psutil.Process(run.pid).children(recursive=True)
                used = addresses([psutil.Process(run.pid), *started])
                commands = " ".join(word for process in started for word in process.cmdline())
                victim, _ = workers(started)
                victim.kill()
                held = False
                said = run.communicate(timeout=120)[1]
            finally:
                run.terminate()

    assert run.returncode == 3, said
    assert batch.out.read_text() == alone
    assert all(address.is_loopback for address in used)
    assert "dashboard.py" not in commands  # the process that would ask for cloud metadata
    assert KEY not in commands + said
    wait_for(lambda: not any(map(alive, started)), 20)
