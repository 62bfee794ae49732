"""Running a script in a Python of its own."""

import os
import subprocess
import sys

# Put first in a script, this ends it at the first attempt to reach anything but loopback.
LOOPBACK_ONLY = """
import os, sys
def watch(event, args):
    host = args[0] if event == "socket.getaddrinfo" else None
    if event == "socket.connect" and isinstance(args[1], tuple):
        host = args[1][0]
    if host not in (None, "127.0.0.1"):
        print("contacted", host, file=sys.stderr, flush=True)
        os._exit(9)
sys.addaudithook(watch)
"""


def python(script, **env):
    done = subprocess.run(
        [sys.executable, "-c", script],
        capture_output=True,
        text=True,
        env=os.environ | env,
        timeout=90,
    )
    assert done.returncode == 0, done.stderr
    return done
