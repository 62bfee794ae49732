import argparse
import pkgutil
import threading

from tests.standin import StandIn

parser = argparse.ArgumentParser(description="Serve the TGI stand-in until stopped.")
parser.add_argument("--respond", type=pkgutil.resolve_name, default=lambda prompt: " Paris")
parser.add_argument("--gpu", action="store_true")
parser.add_argument("--delay", type=float, default=0.0)
parser.add_argument("--fault-rate", type=float, default=0.0)
parser.add_argument("--port", type=int, default=0)
with StandIn(keep_log=False, **vars(parser.parse_args())) as server:
    print(server.url, flush=True)
    threading.Event().wait()
