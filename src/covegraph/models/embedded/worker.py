"""A child process for downloads and for llama.cpp.

Neither can be interrupted inside a thread. As a child, each stops at once, cannot crash the host
or change its settings, and ends when its parent's pipe closes, so even after `kill -9`.
"""

import asyncio
import atexit
import json
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from covegraph.errors import ModelSetupError

_ILLEGAL_INSTRUCTION = (-signal.SIGILL, 0xC000001D)  # as exit codes; the second is Windows's


class Worker:
    def __init__(self, job: str, **arguments: Any) -> None:
        self._owner = os.getpid()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__package__}.jobs import main; main()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env=os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_VERBOSITY": "error"},
            start_new_session=True,  # in a notebook, Ctrl-C ends a call but not the engine
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._input.write(json.dumps([job, arguments]).encode() + b"\n")  # keeps keys out of `ps`
        atexit.register(self.stop)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._input.close)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    async def result(self) -> str:
        line: Future[bytes] = Future()
        line.set_running_or_notify_cancel()
        # Not `asyncio.to_thread`: Python waits for those threads before it exits.
        threading.Thread(target=lambda: line.set_result(self._read()), daemon=True).start()
        report = json.loads(await asyncio.wrap_future(line) or "{}")
        if not report:
            with suppress(subprocess.TimeoutExpired):  # its pipe closes just before it ends
                await asyncio.to_thread(self._process.wait, 5)
            self.blame_processor()
        if "result" not in report:
            died = "the engine died while starting. Check the file, and the free memory."
            raise ModelSetupError(report.get("error", died))
        return str(report["result"])

    def blame_processor(self) -> None:
        """Raises if that is why it died, since it would die so again."""
        if self._process.poll() in _ILLEGAL_INSTRUCTION:
            raise ModelSetupError(
                "this processor lacks instructions that llama.cpp needs (on x86, AVX2). In a "
                "virtual machine, pass the host's CPU through. Otherwise, use a model server."
            )

    def stop(self) -> None:
        if os.getpid() == self._owner:
            self._process.kill()
            self._process.wait()
            self._input.close()

    def _read(self) -> bytes:
        with self._output:
            return self._output.readline()
