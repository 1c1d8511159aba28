"""Who may call: API keys, host names, and the origins of web pages."""

import re
from collections.abc import Collection
from functools import lru_cache
from hashlib import sha256
from hmac import compare_digest
from ipaddress import ip_address

from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from ogive.api.context import Context, context_of
from ogive.api.errors import problem_response
from ogive.problems import RequestError, quoted
from ogive.settings import Settings, key_digest

LOCAL_ORIGIN = re.compile(r"https?://(([a-z0-9-]+\.)*localhost|127\.0\.0\.1|\[::1\])(:[0-9]+)?")

_PORT = re.compile(r":[0-9]*$")
# No web site can own an address, a name with no dot, or a name under `localhost`.
_LOCAL_HOST = re.compile(r"[0-9.]+|\[.*\]|[^.]*|(.*\.)?localhost\.?")
_LONGEST_KEYLESS_BODY = 2**16


def unauthorized() -> RequestError:
    return RequestError("unauthorized", "Send a valid API key as 'Authorization: Bearer <key>'.")


class BrowserCORSMiddleware(CORSMiddleware):
    """Starlette's, skipped for a request with no `Origin`, as every answer has `Vary` already."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and b"origin" in context_of(scope).headers:
            await super().__call__(scope, receive, send)
        else:
            await self.app(scope, receive, send)


class AccessMiddleware:
    """Where there are keys, every path needs one unless it is public, so an added route does too.

    A short request to one of `query_paths` passes without a key, as it may name a shared dataset.
    `Call` refuses it if it does not.
    """

    def __init__(
        self,
        app: ASGIApp,
        settings: Settings,
        public_paths: Collection[str],
        query_paths: Collection[str],
    ) -> None:
        self._app, self._settings = app, settings
        self._public_paths, self._query_paths = public_paths, query_paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] != "lifespan":
            try:
                self._check(scope, context_of(scope))
            except RequestError as refusal:
                app = problem_response(refusal)
        await app(scope, receive, send)

    def _check(self, scope: Scope, context: Context) -> None:
        if b"origin" in context.headers and scope.get("method") not in ("GET", "HEAD", "OPTIONS"):
            self._check_origin(context)
        if not self._settings.api_keys:
            context.key = b""
            if (server := scope.get("server")) and _is_loopback(server[0]):
                self._check_host(context)
            return
        context.key = self._identify(context)
        if context.key is None and not self._needs_no_key(scope, context):
            raise unauthorized()

    def _check_origin(self, context: Context) -> None:
        """CORS hides an answer from a foreign page, but does not stop its form or plain POST."""
        origin, listed = context.header(b"origin"), self._settings.cors_origins
        host = context.header(b"x-forwarded-host") or context.header(b"host")
        is_own = context.header(b"sec-fetch-site") == "same-origin" or origin.endswith(f"://{host}")
        if not (is_own or LOCAL_ORIGIN.fullmatch(origin) or origin in listed or "*" in listed):
            raise RequestError(
                "forbidden",
                f"Pages from {quoted(origin)} may not call this service. To allow them, add "
                "that origin to OGIVE_CORS_ORIGINS.",
            )

    def _check_host(self, context: Context) -> None:
        """A web site can point its own name at 127.0.0.1, and then read answers (DNS rebinding)."""
        host, listed = _PORT.sub("", context.header(b"host").lower()), self._settings.allowed_hosts
        if not (_LOCAL_HOST.fullmatch(host) or host in listed or "*" in listed):
            raise RequestError(
                "forbidden",
                f"This service has no API key, and does not answer to the name {quoted(host)}. "
                "To allow it, add that name to OGIVE_ALLOWED_HOSTS.",
            )

    def _identify(self, context: Context) -> bytes | None:
        scheme, _, token = context.headers.get(b"authorization", b"").partition(b" ")
        # Digests have one length, and every key is compared, so timing tells nothing.
        digest = sha256(token.strip()).digest()
        matches = sum(compare_digest(digest, key_digest(key)) for key in self._settings.api_keys)
        return digest if matches and scheme.lower() == b"bearer" else None

    def _needs_no_key(self, scope: Scope, context: Context) -> bool:
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        if path in self._query_paths:
            length = int(context.headers.get(b"content-length", 0))
            return length <= _LONGEST_KEYLESS_BODY and b"transfer-encoding" not in context.headers
        return any(
            path.startswith(public[:-1]) if public.endswith("*") else path == public
            for public in self._public_paths
        )


@lru_cache(maxsize=16)
def _is_loopback(address: str) -> bool:
    try:
        return ip_address(address.removeprefix("::ffff:")).is_loopback
    except ValueError:  # The path of a Unix socket.
        return False
