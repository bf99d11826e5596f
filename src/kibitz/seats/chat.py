"""A client for an OpenAI-compatible chat endpoint, which waits out passing failures."""

from __future__ import annotations

import http.client
import json
import os
import re
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from kibitz.errors import KibitzError, suggest_or_list
from kibitz.seats.outside import SeatError, excerpt, seconds

PAUSES = (0.5, 1.0, 2.0, 4.0, 8.0)  # seconds before each further attempt
MAX_PAUSE = 60.0
MAX_REPLY_BYTES = 1 << 22
# OpenAI's reasoning models refuse the first, and many other servers know only that one.
_TOKEN_LIMITS = "max_tokens", "max_completion_tokens"
OPTIONS = "url", "timeout", "temperature", *_TOKEN_LIMITS

Message = Mapping[str, str]


@dataclass(frozen=True)
class Reply:
    text: str
    reasoning: str  # where the server gives it apart from the text
    is_cut_short: bool = False  # by a limit on tokens


class _Passing(Exception):
    """A failure that may be gone at the next attempt."""

    def __init__(self, what: str, pause: float = 0) -> None:
        super().__init__(what)
        self.pause = pause


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would carry the key to a host that the user never named."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def checked_url(url: str) -> str:
    """No message repeats the address, in case it holds a key."""
    try:
        parts = urllib.parse.urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isascii() or not url.isprintable() or " " in url:
        raise KibitzError("the endpoint should be an address such as http://localhost:8080/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise KibitzError("the endpoint may hold no password or query; set KIBITZ_LLM_KEY instead")
    return url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"


@dataclass(frozen=True)
class Chat:
    url: str
    timeout: float
    settings: Mapping[str, object]  # the model, and whatever else goes into every request
    key: str = field(default="", repr=False)

    def reply(self, messages: Sequence[Message]) -> Reply:
        body = json.dumps({**self.settings, "messages": messages}).encode()
        pauses = list(PAUSES)
        while True:
            try:
                return self._read(self._post(body))
            except _Passing as failure:
                if not pauses:
                    raise self._error(f"{failure}, {len(PAUSES) + 1} times running") from None
                time.sleep(min(max(pauses.pop(0), failure.pause), MAX_PAUSE))

    def _post(self, body: bytes) -> bytes:
        headers = {"Content-Type": "application/json", "User-Agent": "kibitz"}
        if self.key:
            headers["Authorization"] = f"Bearer {self.key}"
        local = urllib.parse.urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1")
        proxies = urllib.request.ProxyHandler({} if local else None)
        opener = urllib.request.build_opener(_NoRedirects, proxies)
        try:
            try:
                request = urllib.request.Request(self.url, body, headers)
                with opener.open(request, timeout=self.timeout) as response:
                    return bytes(response.read(MAX_REPLY_BYTES))
            except urllib.error.HTTPError as refusal:
                with refusal:
                    raise self._refused(refusal) from None
        except (OSError, http.client.HTTPException) as error:
            reason = getattr(error, "reason", error)
            if isinstance(reason, TimeoutError):
                raise _Passing(f"did not answer in {self.timeout:g} s") from None
            if isinstance(reason, ConnectionResetError | http.client.IncompleteRead):
                raise _Passing("dropped the connection") from None
            raise self._error(f"cannot be reached: {reason}") from None

    def _refused(self, refusal: urllib.error.HTTPError) -> Exception:
        said = excerpt(self._hidden(refusal.read(MAX_REPLY_BYTES).decode(errors="replace")))
        what = f"answered {refusal.code}" + f" ({said})" * bool(said)
        if refusal.code in (408, 429) or refusal.code >= 500:
            asked = refusal.headers.get("Retry-After", "")
            return _Passing(what, float(asked) if asked.isdecimal() else 0)
        return self._error(what + "; check KIBITZ_LLM_KEY" * (refusal.code in (401, 403)))

    def _read(self, body: bytes) -> Reply:
        try:
            choice = json.loads(body)["choices"][0]
            message, is_cut_short = choice["message"], choice.get("finish_reason") == "length"
            text = message.get("content") or ""
            if isinstance(text, list):
                text = "".join(part.get("text", "") for part in text)
            reasoning = message.get("reasoning_content") or message.get("reasoning") or ""
            return Reply(self._hidden(text), self._hidden(str(reasoning)), is_cut_short)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            said = excerpt(self._hidden(body.decode(errors="replace")))
            raise self._error(f"did not give a chat completion: {said}") from None

    def _hidden(self, text: str) -> str:
        """Servers quote the key back, and what they say reaches records and messages."""
        return (text.replace(self.key, "[key]") if self.key else text).strip()

    def _error(self, what: str) -> SeatError:
        return SeatError(self._hidden(f"{self.url} {what}"))


def _endpoint(given: str | None) -> tuple[str, str]:
    """OPENAI_API_KEY goes to OPENAI_BASE_URL, and to no other address."""
    url, key = given or os.environ.get("KIBITZ_LLM_URL"), os.environ.get("KIBITZ_LLM_KEY")
    if not url:
        url, key = os.environ.get("OPENAI_BASE_URL"), key or os.environ.get("OPENAI_API_KEY")
    if not url:
        raise KibitzError(
            "a language model needs an endpoint, and there is no default: set KIBITZ_LLM_URL, "
            "or put after its name ,url=http://localhost:8080/v1"
        )
    key = (key or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise KibitzError("the key has a character that cannot be sent")
    return checked_url(url.strip()), key


def count(text: str, name: str, most: int) -> int:
    if not re.fullmatch(r"[0-9]{1,7}", text) or not 1 <= int(text) <= most:
        raise KibitzError(f'{name} should be a whole number from 1 to {most:,}, not "{text}"')
    return int(text)


def connect(
    argument: str, others: Sequence[str] = (), *, timeout: int
) -> tuple[Chat, dict[str, str]]:
    """From `MODEL,name=value,...`. Also gives the options, among which `others` are allowed."""
    model, *written = (part.strip() for part in argument.split(","))
    if not model:
        raise KibitzError("the model's name comes first, as in llm:MODEL,timeout=60")
    options = {"timeout": str(timeout)}
    known = (*OPTIONS, *others)
    for name, _, value in (option.partition("=") for option in written):
        if name not in known:
            raise KibitzError(f'llm: has no option "{name}"{suggest_or_list(name, known)}')
        options[name] = value
    settings: dict[str, object] = {"model": model}
    settings |= {n: count(options[n], n, 1_000_000) for n in _TOKEN_LIMITS if n in options}
    if "temperature" in options:
        if not re.fullmatch(r"[0-9](\.[0-9]+)?", options["temperature"]):
            raise KibitzError("temperature should be a number such as 0.7")
        settings["temperature"] = float(options["temperature"])
    url, key = _endpoint(options.get("url"))
    return Chat(url, seconds(options["timeout"], "timeout"), settings, key), options
