"""A chat server's address, and the one key that may be sent there."""

from __future__ import annotations

import os
import re
import urllib.parse
from dataclasses import dataclass, field

from kibitz.errors import KibitzError

KEY_VARIABLE = "KIBITZ_LLM_KEY"
# Each address, with the key that belongs to it. The first that is set is the default.
_VARIABLES = {"KIBITZ_LLM_URL": KEY_VARIABLE, "OPENAI_BASE_URL": "OPENAI_API_KEY"}
_PATH = "/chat/completions"


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(default="", repr=False)
    key_variable: str = ""  # where the key came from

    @property
    def advice(self) -> str:
        """What to do when the server will not let us in."""
        if self.key:
            return f"check {self.key_variable}"
        return (
            f"no key was sent, since {KEY_VARIABLE} goes only to KIBITZ_LLM_URL. Set both, or put "
            "after the model's name ,key_env=NAME for the variable that holds this server's key"
        )

    def hidden(self, said: str) -> str:
        """A server's complaint without the key, which it may quote."""
        if not self.key:
            return said
        whole_word = rf"(?<![\w-]){re.escape(self.key)}(?![\w-])"
        return re.sub(re.escape(self.key) if len(self.key) >= 16 else whole_word, "[key]", said)

    def hidden_if_secret(self, written: str) -> str:
        """A model's text without the key, unless that is a stand-in such as "empty" or "x"."""
        is_secret = len(self.key) >= 16 or (len(self.key) >= 6 and re.search("[0-9]", self.key))
        return self.hidden(written) if is_secret else written


def find_endpoint(url: str | None, key_variable: str | None) -> Endpoint:
    """Works out the address and key from a seat's `url=` and `key_env=`, and the environment."""
    configured = {name: os.environ.get(name, "").strip() for name in _VARIABLES}
    url = url or next(filter(None, configured.values()), None)
    if not url:
        raise KibitzError(
            "a language model needs an endpoint, and there is no default: set KIBITZ_LLM_URL, "
            "or put after its name ,url=http://localhost:8080/v1"
        )
    url = url.strip()
    if not (address := _address(url)):
        # No message repeats the address, in case it holds a key.
        raise KibitzError("the endpoint should be an address such as http://localhost:8080/v1")
    if re.search(r"[?#]|//[^/]*@", url):
        raise KibitzError(
            "the endpoint may hold no password or query; put the key in an environment variable, "
            "and name that with ,key_env=NAME"
        )
    if key_variable is None:
        own = (key for name, key in _VARIABLES.items() if _address(configured[name]) == address)
        key_variable = next(filter(_key_in, own), "")
    elif not _key_in(key_variable):
        # Anything but a plain name may be the key itself.
        named = key_variable if re.fullmatch(r"[A-Z]+(_[A-Z]+)+", key_variable) else "that"
        raise KibitzError(
            f"key_env= names the environment variable that holds the key, and {named} is not set"
        )
    key = _key_in(key_variable)
    if not (key.isascii() and key.isprintable()):
        raise KibitzError(f"the key in {key_variable} has a character that cannot be sent")
    return Endpoint(url.rstrip("/").removesuffix(_PATH) + _PATH, key, key_variable)


def _key_in(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _address(url: str) -> tuple[str, str, int, str] | None:
    """What two spellings of one endpoint have in common; None if it is no address.

    The path counts, since one gateway may serve many owners.
    """
    if not url.isascii() or not url.isprintable() or " " in url:
        return None
    try:
        parts = urllib.parse.urlsplit(url)
        port = {"http": 80, "https": 443}[parts.scheme] if parts.port is None else parts.port
    except (ValueError, KeyError):
        return None
    if parts.scheme not in ("http", "https") or not parts.hostname or not port:
        return None
    return parts.scheme, parts.hostname, port, parts.path.rstrip("/").removesuffix(_PATH)
