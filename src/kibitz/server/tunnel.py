"""A public address for the server, from Cloudflare's program `cloudflared`."""

from __future__ import annotations

import re
import shutil
import subprocess
import threading
from collections import deque

from kibitz.errors import KibitzError

_ADDRESS = re.compile(r"https://(?!api\.)[a-z0-9-]+\.trycloudflare\.com")  # its errors name "api."
_TO_OPEN, _TO_STOP = 45.0, 2.0  # seconds
_NOT_INSTALLED = """--share needs the program cloudflared, which is free and needs no account
  macOS: brew install cloudflared
  Windows: winget install --id Cloudflare.cloudflared
  Linux: take its package from https://github.com/cloudflare/cloudflared/releases
Install it and start again. For a tunnel of your own, use --public-url instead"""


class Tunnel:
    """A running cloudflared. Making one waits until it has its public `url`."""

    def __init__(self, local_url: str) -> None:
        if not (program := shutil.which("cloudflared")):
            raise KibitzError(_NOT_INSTALLED)
        try:
            self._process = subprocess.Popen(
                [program, "tunnel", "--no-autoupdate", "--url", local_url],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
            )
        except OSError as error:
            raise KibitzError(f"cannot start {program}: {error.strerror}") from None
        self.url, self._last_line, self._answered = "", deque([""], 1), threading.Event()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        try:
            if not self._answered.wait(_TO_OPEN):
                raise KibitzError(f"cloudflared gave no address in {_TO_OPEN:g} s{self._said}")
            if not self.url:
                raise KibitzError(f"cloudflared could not open a tunnel{self._said}")
        except BaseException:
            self.close()
            raise

    def _read(self) -> None:
        """Reads all that it prints, since a full pipe would stop it."""
        assert self._process.stdout is not None
        with self._process.stdout as lines:
            for line in filter(None, map(str.strip, lines)):
                self._last_line.append(line)
                if not self.url and (found := _ADDRESS.search(line)):
                    self.url = found[0]
                    self._answered.set()
        self._answered.set()

    @property
    def _said(self) -> str:
        line = self._last_line[0]
        return f"; it last said: {line[:400]}" if line else ""

    @property
    def failure(self) -> str | None:
        if self._reader.is_alive():
            return None
        return f"cloudflared has stopped, so friends cannot reach this server{self._said}"

    def close(self) -> None:
        self._process.terminate()
        try:
            self._process.wait(_TO_STOP)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
