"""Middleware that checks each request's Host, Origin and rate, and sets the page's policy."""

from __future__ import annotations

import ipaddress
import socket
import time
from collections.abc import Callable
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kibitz.server.refusals import Refusal
from kibitz.server.settings import ServerSettings, is_loopback

_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"referrer-policy", b"same-origin"),  # a page's address is its seat's token
    (b"x-content-type-options", b"nosniff"),
]
_BURST = 4  # seconds' worth
_MOST_RATE_LIMITS = 10_000


class RateLimit:
    """A token bucket."""

    def __init__(self, a_second: float) -> None:
        self._rate, self._left, self._at = a_second, a_second * _BURST, time.monotonic()

    def spend(self, what: str) -> None:
        now = time.monotonic()
        self._left = min(self._rate * _BURST, self._left + (now - self._at) * self._rate)
        self._at = now
        if self._left < 1:
            limit = f"{self._rate:g} {what} a second"
            raise Refusal("too_fast", f"That is more than {limit}; wait a moment and try again.")
        self._left -= 1


class RequestGuard:
    def __init__(
        self, app: ASGIApp, settings: ServerSettings, token_of: Callable[[Scope], str | None]
    ) -> None:
        """`token_of` gives the token that a request has shown, if that is a true one."""
        self._app, self._settings, self._token_of = app, settings, token_of
        public = urlsplit(settings.public_url or "")
        self._public_origin = f"{public.scheme}://{public.netloc}".lower()
        self._names = {public.hostname, settings.host.lower()} - {None}
        if not is_loopback(settings.host):
            machine = socket.gethostname().lower()
            self._names |= {machine, f"{machine.partition('.')[0]}.local"}
        self._by_token: dict[tuple[str, bool], RateLimit] = {}
        self._by_address: dict[tuple[str, bool], RateLimit] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                # Files are checked again at each load, so that an upgrade shows at once.
                kept = b"no-cache" if scope["path"].startswith("/static/") else b"no-store"
                message["headers"] = [*message["headers"], *_HEADERS, (b"cache-control", kept)]
            await send(message)

        try:
            if scope["type"] != "lifespan":
                self._check(scope)
        except Refusal as refusal:
            await JSONResponse(refusal.to_json(), refusal.status)(scope, receive, send_with_policy)
        else:
            await self._app(scope, receive, send_with_policy)

    def _check(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._answers_to(host):
            fix = "if it should, start it with --public-url"
            raise Refusal("forbidden", f'This server does not answer to "{host[:100]}"; {fix}.')
        # Programs send no Origin; browsers always do, where another site's page is asking.
        if origin is not None and origin.lower() not in (f"http://{host}", self._public_origin):
            raise Refusal("forbidden", f'Pages from "{origin[:100]}" may not use this server.')
        if scope["path"].startswith("/api/"):
            self._rate_limit(scope).spend("requests")

    def _rate_limit(self, scope: Scope) -> RateLimit:
        """The request's limit: its token's, or else its address's, which a tunnel shares out."""
        token, address = self._token_of(scope), (scope.get("client") or [""])[0]
        rate_limits = self._by_token if token else self._by_address
        if len(rate_limits) > _MOST_RATE_LIMITS:
            rate_limits.clear()
        limits, posting = self._settings.limits, scope.get("method") == "POST"
        fresh = RateLimit(limits.posts_a_second if posting else limits.messages_a_second)
        return rate_limits.setdefault((token or address, posting), fresh)

    def _answers_to(self, host: str) -> bool:
        """Whether the Host header is ours. Another site's name could be pointed at this machine."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name in self._names or is_loopback(name):
                return True
            ipaddress.ip_address(name)
        except ValueError:
            return False
        return not is_loopback(self._settings.host)
