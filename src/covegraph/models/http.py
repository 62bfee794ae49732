"""HTTP for every server. aiohttp's cost per call stays flat with many calls in flight."""

import asyncio
import atexit
import json
import os
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass
from weakref import WeakSet

import aiohttp
from aiohttp.connector import Connection

from covegraph.models.failures import Fault, Unreachable, error_text, from_status, reading_reply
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
    async with _response(url, headers, body) as response:
        return await response.read(), response.headers


async def fetch_events(
    url: str,
    headers: Mapping[str, str],
    body: object,
    hear: Callable[[Any], None],
    quiet_seconds: float | None = None,
) -> bool:
    """Passes on each of a stream's events, or lines of JSON. Returns whether it said `[DONE]`."""
    async with _response(url, headers, body, quiet_seconds) as response:
        with reading_reply():
            if response.content_type == "application/json":  # it does not stream
                hear(json.loads(await response.read()))
                return True
            is_done, rest = False, b""
            async for data in response.content.iter_any():
                *lines, rest = (rest + data).split(b"\n")
                for line in lines:
                    event = line.removeprefix(b"data:").strip()
                    is_done = is_done or event == b"[DONE]"
                    if event.startswith(b"{"):
                        hear(json.loads(event))
            return is_done


@asynccontextmanager
async def _response(
    url: str, headers: Mapping[str, str], body: object, quiet_seconds: float | None = None
) -> AsyncIterator[aiohttp.ClientResponse]:
    async with any_response(url, headers, body, quiet_seconds) as response:
        if response.status >= 300:
            if response.status in (502, 503, 504):  # a proxy has lost its own connection
                _link(url).count += 1
            text = error_text((await response.read()).decode(errors="replace"))
            raise from_status(response.status, text, response.headers)
        yield response


@asynccontextmanager
async def any_response(
    url: str,
    headers: Mapping[str, str],
    body: object = None,
    quiet_seconds: float | None = None,
    connect_seconds: float | None = None,
) -> AsyncIterator[aiohttp.ClientResponse]:
    """The response, whatever its status. Call it on the background loop."""
    try:
        async with per_process(aiohttp.ClientSession, _session).request(
            "GET" if body is None else "POST",
            url,
            json=body,
            headers=headers,
            proxy=_proxy(url),
            allow_redirects=False,  # a key goes only to the address that it was given for
            timeout=aiohttp.ClientTimeout(
                sock_connect=connect_seconds or CONNECT_SECONDS, sock_read=quiet_seconds
            ),
        ) as response:
            yield response
    except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
        raise Unreachable(_reason(error)) from None
    except (aiohttp.ClientError, ConnectionError) as error:
        raise Fault(f"the connection broke: {type(error).__name__}") from None


def connections(url: str) -> tuple[int, bool]:
    """How often we have connected to that server, and whether the last connection is still open.

    A restart breaks every connection, so it is the same server for as long as this stays the same.
    """
    link = _link(url)
    return link.count, link.last is not None and not link.last.is_closing()


@dataclass
class _Link:
    count: int = 0
    last: asyncio.Transport | None = None


def _link(url: str) -> _Link:
    parts = urlsplit(url)
    port = parts.port or (443 if parts.scheme == "https" else 80)
    return per_process((_Link, parts.hostname, port), _Link)


class _Connector(aiohttp.TCPConnector):
    """Notes each new connection. aiohttp's own tracing would slow every request."""

    def __init__(self) -> None:
        super().__init__(limit=0)
        self._seen: WeakSet[object] = WeakSet()

    async def connect(self, req: aiohttp.ClientRequest, *args: Any, **kwargs: Any) -> Connection:
        connection = await super().connect(req, *args, **kwargs)
        if connection.protocol not in self._seen:
            self._seen.add(connection.protocol)
            link = _link(str(req.url))
            link.count, link.last = link.count + 1, connection.transport
        return connection


def _session() -> aiohttp.ClientSession:
    session = aiohttp.ClientSession(
        connector=_Connector(),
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
