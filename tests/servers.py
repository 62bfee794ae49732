"""Running a real server for the length of some tests."""

import os
import re
import signal
import subprocess
from contextlib import contextmanager, suppress

from tests.waiting import wait_for


@contextmanager
def running(command, folder, **env):
    """The server's address. It must pick a loopback port, and log it."""
    log = folder / "server.log"

    def address():
        assert server.poll() is None, log.read_text()
        return re.search(r"(?:Listening|running) on \S*?(127\.0\.0\.1:[1-9]\d*)\s", log.read_text())

    with log.open("w") as output:
        server = subprocess.Popen(
            command, env=os.environ | env, stdout=output, stderr=output, start_new_session=True
        )
    try:
        wait_for(address, seconds=600)
        yield f"http://{address()[1]}"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)  # the model runs in a child of it
        server.wait()
