"""A strict stand-in for a TGI server, on a real loopback socket.

    with StandIn(lambda prompt: " Paris", gpu=True) as server:
        model = connect(f"tgi:{server.url}")     # or f"openai:{server.url}"

As a process of its own, it prints its address and serves until stopped (counters at /stats):

    python -m tests.standin --gpu --respond package.module:function

It follows TGI's router where that differs from TGI's OpenAPI file. A token is a word, a sign or a
line break. For chat, `respond` gets the turns' contents joined by blank lines.
"""

from tests.standin.router import Rejected
from tests.standin.server import FAULTS, StandIn

__all__ = ["FAULTS", "Rejected", "StandIn"]
