"""Runs the app on a socket, until a signal ends it."""

import socket
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI

from covegraph.errors import InputError
from covegraph.serve.access import KEY_VARIABLE, is_loopback

BACKLOG = 2048


def listen(host: str, port: int, key: str | None) -> socket.socket:
    if not (key or is_loopback(host)):
        raise InputError(
            f"Other machines could call {host or 'that address'}, so it needs a key. "
            f"Set {KEY_VARIABLE}, and give it to clients as their API key."
        )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}:{port}: {cause}. Choose another --port or --host."
        ) from None


def serve(app: FastAPI, listener: socket.socket, announce: Callable[[str], None]) -> None:
    """On SIGTERM or Ctrl-C it takes no more requests, and lets those that run finish."""
    host, port = listener.getsockname()[:2]
    announce(f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")
    # Longer than load balancers keep an idle connection, or they would use one as it closes.
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_keep_alive=75)
    uvicorn.Server(config).run([listener])
