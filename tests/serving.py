"""`cove serve` as a process of its own, and reading its streams."""

import json
import os
import subprocess
import tempfile
from contextlib import contextmanager

import httpx2

from tests.commands import COVE

CHAT = "/v1/chat/completions"


@contextmanager
def serving(*options, **env):
    """A client for it, which also has its `process`, its `url` and its `log()`."""
    inherited = {k: v for k, v in os.environ.items() if k[:5] != "COVE_" or k == "COVE_CACHE"}
    with tempfile.TemporaryFile("w+") as log:
        command = [COVE, "serve", "--port", "0", *options]
        process = subprocess.Popen(
            command, env=inherited | env, stdout=subprocess.PIPE, stderr=log, text=True
        )
        try:
            said = process.stdout.readline()
            assert said, log.seek(0) or log.read()
            url = said.split()[-1].removesuffix("/v1")
            with httpx2.Client(base_url=url, timeout=300, trust_env=False) as client:
                client.process, client.url = process, url
                client.log = lambda: log.seek(0) or log.read()
                yield client
        finally:
            process.kill()
            process.communicate()


def asking(question, **more):
    return {"model": "any", "messages": [{"role": "user", "content": question}], **more}


def events_of(lines):
    data = (line.removeprefix("data: ") for line in lines if line.startswith("data: "))
    return (each if each == "[DONE]" else json.loads(each) for each in data)


def text_of(event):
    choices = event.get("choices") if isinstance(event, dict) else None
    return choices[0]["delta"].get("content", "") if choices else ""
