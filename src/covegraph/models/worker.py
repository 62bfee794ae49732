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
import tempfile
import threading
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from covegraph.errors import CoveError, ModelSetupError

_ILLEGAL_INSTRUCTION = (-signal.SIGILL, 0xC000001D)  # as exit codes; the second is Windows's


class Worker:
    def __init__(self, job: str, **arguments: Any) -> None:
        self._owner = os.getpid()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as worker; worker.main()"],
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


def main() -> None:
    job, arguments = json.loads(sys.stdin.readline())
    report = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def end_with_parent() -> None:
        sys.stdin.read()
        os._exit(0)

    watcher = threading.Thread(target=end_with_parent)
    watcher.start()
    try:
        result, _kept_alive = {"download": _download, "serve": _serve}[job](**arguments)
        print(json.dumps({"result": result}), file=report, flush=True)
    except CoveError as error:
        print(json.dumps({"error": str(error)}), file=report, flush=True)
    watcher.join()


def _download(**arguments: Any) -> tuple[str, object]:
    try:
        from covegraph.models.download import download

        download(arguments["kind"], arguments["name"], Path(arguments["folder"]))
    except CoveError:
        raise
    except Exception as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise ModelSetupError(
            f"cannot get the model ({cause}). Check the name, the network and the free disk space."
        ) from None
    return "done", None


def _serve(**arguments: Any) -> tuple[str, object]:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = arguments["path"]
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [arguments["key"]]
    params.n_parallel, params.n_ctx = arguments["slots"], arguments["context"]
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads()
    params.kv_unified = True  # slots share the memory, so any one can take a long prompt
    params.slot_save_path = arguments["prefixes"] + os.sep
    params.cache_ram_mib, params.cache_idle_slots = 0, False  # `Slots` decides what is kept
    params.warmup = params.fit_params = params.ui = False
    params.offline = True
    params.verbosity = 1
    with tempfile.TemporaryFile() as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
        try:
            server = xllamacpp.Server(params)
        except RuntimeError:
            log.seek(0)
            cause = log.readline().decode(errors="replace").strip()
            raise ModelSetupError(
                f"llama.cpp cannot load it ({cause}). Check the file, and the free memory."
            ) from None
    return server.listening_address, server


def threads() -> int:
    """-1 means every core, which is ruinous in a container that may use only some."""
    if (chosen := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return int(chosen) or -1
    allowed = cores = os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        allowed = len(os.sched_getaffinity(0))
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        allowed = min(allowed, max(1, quota // period))
    return allowed if allowed < cores else -1
