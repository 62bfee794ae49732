"""HTTP for every server. aiohttp's cost per call stays flat with many calls in flight."""

import atexit
import json
import os
from collections.abc import Mapping
from functools import cache
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from covegraph.models.failures import Fault, Unreachable, from_status, reading_reply
from covegraph.models.loop import per_process, run_sync

CONNECT_SECONDS = 2.0


async def fetch_json(url: str, headers: Mapping[str, str], body: object = None) -> Any:
    data, _ = await fetch(url, headers, body)
    with reading_reply():
        return json.loads(data)


async def fetch(
    url: str, headers: Mapping[str, str], body: object = None
) -> tuple[bytes, Mapping[str, str]]:
    """GET, or POST if there is a body. Returns the reply's body and headers."""
    try:
        async with per_process(aiohttp.ClientSession, _session).request(
            "GET" if body is None else "POST",
            url,
            json=body,
            headers=headers,
            proxy=_proxy(url),
            allow_redirects=False,  # a key goes only to the address that it was given for
        ) as response:
            data = await response.read()
    except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
        raise Unreachable(_reason(error)) from None
    except (aiohttp.ClientError, ConnectionError) as error:
        raise Fault(f"the connection broke: {type(error).__name__}") from None
    if response.status >= 300:
        failure = from_status(response.status, _message(data))
        if isinstance(failure, Fault) and response.headers.get("Retry-After", "").isdecimal():
            failure.retry_after = float(response.headers["Retry-After"])
        raise failure
    return data, response.headers


def _session() -> aiohttp.ClientSession:
    session = aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        timeout=aiohttp.ClientTimeout(total=None, sock_connect=CONNECT_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar(),
        json_serialize=_json,
    )
    owner = os.getpid()
    atexit.register(lambda: os.getpid() == owner and run_sync(session.close()))
    return session


def _json(body: object) -> str:
    """Servers refuse half of a surrogate pair, which Python text can hold."""
    return json.dumps(body, ensure_ascii=False).encode(errors="replace").decode()


@cache
def _proxy(url: str) -> str | None:
    parts = urlsplit(url)
    direct = parts.hostname in ("localhost", "127.0.0.1", "::1") or proxy_bypass(parts.netloc)
    return None if direct else getproxies().get(parts.scheme)


def _reason(error: OSError) -> str:
    if isinstance(error, TimeoutError):
        return "timed out"
    if isinstance(error, aiohttp.ClientSSLError):
        return "TLS failed; check the certificate, and http against https"
    return os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"


def _message(data: bytes) -> str:
    """The words in an error body, in whichever shape the server puts them."""
    text = data.decode(errors="replace")
    try:
        error = json.loads(text)
        error = error.get("error", error)
        if isinstance(error, dict):
            code = error.get("code")
            return str(error["message"]) + (f" [{code}]" if isinstance(code, str) else "")
        return str(error)
    except (ValueError, KeyError, AttributeError):
        return text
