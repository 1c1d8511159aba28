"""Who may call: API keys, and the origins whose pages may read the answers (CORS)."""

import re
from hashlib import sha256
from hmac import compare_digest

from ogive.api.call import Call, Header, Reply
from ogive.problems import RequestError
from ogive.settings import settings

_LOCAL = re.compile(rb"https?://(([a-z0-9-]+\.)*localhost|127\.0\.0\.1|\[::1\])(:[0-9]+)?")
_EXPOSED = b"ETag, Location, Retry-After, Server-Timing, X-Request-ID"


def identify(call: Call) -> bytes:
    """The digest of the caller's key; empty where the service has no keys."""
    if not settings.api_keys:
        return b""
    scheme, _, token = call.headers.get(b"authorization", b"").partition(b" ")
    # Digests have one length, and every key is compared, so timing tells nothing.
    digest = sha256(token.strip()).digest()
    matches = sum(
        compare_digest(digest, sha256(key.get_secret_value().encode()).digest())
        for key in settings.api_keys
    )
    if not matches or scheme.lower() != b"bearer":
        raise RequestError("unauthorized", "Send a valid API key as 'Authorization: Bearer <key>'.")
    return digest


def cors_headers(origin: bytes) -> list[Header]:
    listed = settings.cors_origins
    if not (_LOCAL.fullmatch(origin) or "*" in listed or origin.decode("latin-1") in listed):
        return []
    return [
        (b"access-control-allow-origin", origin),
        (b"access-control-expose-headers", _EXPOSED),
        (b"timing-allow-origin", origin),
    ]


def preflight(call: Call) -> Reply:
    """It grants nothing unless `cors_headers` adds the origin."""
    headers = [
        (b"access-control-allow-methods", b"GET, POST, DELETE"),
        (b"access-control-allow-headers", call.headers.get(b"access-control-request-headers", b"")),
        (b"access-control-max-age", b"7200"),
    ]
    return Reply(204, b"", headers)
