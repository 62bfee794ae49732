"""What a `Worker`'s process runs."""

import json
import os
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

from covegraph.errors import CoveError, ModelSetupError
from covegraph.models.embedded.threads import threads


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
        from covegraph.models.embedded.download import download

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
