"""Who may call the server."""

import hmac
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from covegraph.serve.errors import ApiError

KEY_VARIABLE = "COVE_SERVE_KEY"


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def refuse_strangers(headers: Headers, key: str | None) -> None:
    """A browser sends any page's requests to loopback, so that address alone proves nothing."""
    host, origin = headers.get("host", ""), headers.get("origin")
    if origin is not None and origin.partition("://")[2] != host:
        raise ApiError(403, "bad_origin", "Other sites' pages may not call this server.")
    if key:
        given = headers.get("authorization", "").partition(" ")[2].strip()
        if not hmac.compare_digest(given.encode(), key.encode()):
            remedy = f"Send the server's {KEY_VARIABLE} as the API key."
            raise ApiError(401, "invalid_api_key", f"The key is missing or wrong. {remedy}")
    elif not is_loopback(_name(host)):  # a site's own name may have been pointed at loopback
        remedy = f"Call it as localhost, or start it with {KEY_VARIABLE} set."
        raise ApiError(403, "bad_host", f"With no key, the server takes no other name. {remedy}")


def _name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
