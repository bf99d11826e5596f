"""A client for an OpenAI-compatible chat endpoint, which waits out passing failures."""

from __future__ import annotations

import contextlib
import email.message
import http.client
import json
import re
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from kibitz.errors import KibitzError, suggest_or_list, waiting
from kibitz.seats.completion import ChatReply, ServerError, error_in, read_reply, retry_after
from kibitz.seats.endpoint import Endpoint, find_endpoint
from kibitz.seats.outside import SeatError, excerpt, seconds

PAUSES = (0.5, 1.0, 2.0, 4.0, 8.0)  # seconds before each further attempt
MAX_PAUSE = 600.0  # that a server may ask for
MAX_REPLY_BYTES = 1 << 22
# OpenAI's reasoning models refuse the first, and many other servers know only that one.
_TOKEN_LIMITS = "max_tokens", "max_completion_tokens"
OPTIONS = "url", "key_env", "timeout", "temperature", *_TOKEN_LIMITS

Message = Mapping[str, str]


class _TransientError(Exception):
    """A failure that may be gone at the next attempt."""

    def __init__(self, what: str, pause: float = 0) -> None:
        super().__init__(what)
        self.pause = pause


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Refuses redirects, which would carry the key to a host that the user never named."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


@dataclass(frozen=True)
class Chat:
    endpoint: Endpoint
    timeout: float
    settings: Mapping[str, Any]  # the model, and whatever else goes into every request

    def reply(self, messages: Sequence[Message]) -> ChatReply:
        pauses = list(PAUSES)
        while True:
            try:
                return self._attempt(messages, self.settings)
            except _TransientError as failure:
                if not pauses:
                    raise self.error(f"{failure}, {len(PAUSES) + 1} times running") from None
                if failure.pause > MAX_PAUSE:
                    wait = f"{failure.pause / 60:,.0f} minutes"
                    raise self.error(f"{failure}, and asks for a wait of {wait}") from None
                if (pause := max(pauses.pop(0), failure.pause)) > max(PAUSES):
                    waiting.info("The model's server asks for a wait of %.0f s.", pause)
                time.sleep(pause)

    def prompt_tokens(self, messages: Sequence[Message]) -> int:
        """The server's count of a prompt's tokens, got by asking for one token; 0 if that fails."""
        limits = [name for name in _TOKEN_LIMITS if name in self.settings] or ["max_tokens"]
        settings = {**self.settings, **dict.fromkeys(limits, 1)}
        try:
            return self._attempt(messages, settings).prompt_tokens
        except (_TransientError, SeatError):
            return 0

    def error(self, what: str) -> SeatError:
        return SeatError(f"{self.endpoint.url} {what}")

    def _attempt(self, messages: Sequence[Message], settings: Mapping[str, Any]) -> ChatReply:
        status, headers, body = self._post(json.dumps({**settings, "messages": messages}).encode())
        said, document = body.decode(errors="replace").strip(), None
        with contextlib.suppress(ValueError, RecursionError):
            document = json.loads(body)
        if status >= 300:
            raise self._failure(status, error_in(document) or ServerError(said), headers)
        if not said:  # a gateway sends spaces while it waits, and may then give up
            raise _TransientError("sent an empty response")
        try:
            reply = read_reply(document, next(filter(None, map(settings.get, _TOKEN_LIMITS)), None))
        except ServerError as error:
            raise self._failure(status, error, headers) from None
        except (LookupError, TypeError, AttributeError):
            raise self.error(f"did not give a chat completion: {self._quoted(said)}") from None
        hidden = self.endpoint.hidden_if_secret
        return replace(reply, text=hidden(reply.text), whole=hidden(reply.whole))

    def _post(self, body: bytes) -> tuple[int, email.message.Message, bytes]:
        url = self.endpoint.url
        headers = {"Content-Type": "application/json", "User-Agent": "kibitz"}
        if self.endpoint.key:
            headers["Authorization"] = f"Bearer {self.endpoint.key}"
        local = urllib.parse.urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
        proxies = urllib.request.ProxyHandler({} if local else None)
        opener = urllib.request.build_opener(_NoRedirects, proxies)
        request = urllib.request.Request(url, body, headers)
        try:
            try:
                response = opener.open(request, timeout=self.timeout)
            except urllib.error.HTTPError as refusal:
                with refusal:
                    return refusal.code, refusal.headers, refusal.read(MAX_REPLY_BYTES)
            with response:
                sent = response.read(MAX_REPLY_BYTES)
                if response.length and len(sent) < MAX_REPLY_BYTES:
                    raise http.client.IncompleteRead(sent)
                return response.status, response.headers, sent
        except (OSError, http.client.HTTPException) as error:
            reason = getattr(error, "reason", error)
            if isinstance(reason, TimeoutError):
                raise _TransientError(f"did not answer in {self.timeout:g} s") from None
            if isinstance(reason, ConnectionResetError | http.client.IncompleteRead):
                raise _TransientError("dropped the connection") from None
            raise self.error(f"cannot be reached: {self._quoted(str(reason))}") from None

    def _failure(
        self, status: int, error: ServerError, headers: email.message.Message
    ) -> Exception:
        """The exception for a server's error. Under status 200, its code is the real status."""
        said = self._quoted(str(error))
        what = f"answered {status}" if status >= 300 else "reported an error"
        what += f" ({said})" * bool(said)
        if status < 300:
            status = int(error.code) if re.fullmatch("[45][0-9][0-9]", error.code) else 500
        if (status in (408, 429) or status >= 500) and error.code != "insufficient_quota":
            return _TransientError(what, retry_after(headers))
        if status < 400:
            return self.error(f"{what}; redirects are not followed, so give the final address")
        return self.error(what + f"; {self.endpoint.advice}" * (status in (401, 403)))

    def _quoted(self, said: str) -> str:
        return excerpt(self.endpoint.hidden(said), 300)


def count(text: str, name: str, most: int) -> int:
    if not re.fullmatch(r"[0-9]{1,7}", text) or not 1 <= int(text) <= most:
        raise KibitzError(f'{name} should be a whole number from 1 to {most:,}, not "{text}"')
    return int(text)


def connect(
    argument: str, others: Sequence[str] = (), *, timeout: int
) -> tuple[Chat, dict[str, str]]:
    """Makes a client from `MODEL,name=value,...`, and gives the options. It allows `others` too."""
    model, *written = (part.strip() for part in argument.split(","))
    if not model:
        raise KibitzError("the model's name comes first, as in llm:MODEL,timeout=60")
    options = {"timeout": str(timeout)}
    known = (*OPTIONS, *others)
    for name, _, value in (option.partition("=") for option in written):
        if name in ("key", "api_key"):  # a seat's spec is printed and recorded
            raise KibitzError("put the key in an environment variable, and give ,key_env=NAME")
        if name not in known:
            raise KibitzError(f'llm: has no option "{name}"{suggest_or_list(name, known)}')
        options[name] = value
    settings: dict[str, Any] = {"model": model}
    settings |= {n: count(options[n], n, 1_000_000) for n in _TOKEN_LIMITS if n in options}
    if "temperature" in options:
        if not re.fullmatch(r"[0-9](\.[0-9]+)?", options["temperature"]):
            raise KibitzError("temperature should be a number such as 0.7")
        settings["temperature"] = float(options["temperature"])
    endpoint = find_endpoint(options.get("url"), options.get("key_env"))
    return Chat(endpoint, seconds(options["timeout"], "timeout"), settings), options
