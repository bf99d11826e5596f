"""Reading a cluster's address, and finding out whether anything listens there."""

from __future__ import annotations

import re
import socket
import threading

from kibitz.errors import KibitzError

AUTO = "auto"
TIMEOUT = 3  # seconds, for each step of joining
_LABEL = r"[A-Za-z0-9_-]{1,63}"
_ADDRESS = re.compile(rf"(?:\[([0-9A-Fa-f:.]+)\]|({_LABEL}(?:\.{_LABEL})*\.?)):([0-9]{{1,5}})")


def host_and_port(address: str) -> tuple[str, int]:
    if "://" in address:
        raise KibitzError(
            f'--cluster takes the head\'s HOST:PORT, such as 10.0.0.1:6379, not the URL "{address}"'
            "; run Kibitz on a node of the cluster"
        )
    found = _ADDRESS.fullmatch(address)
    if not found or not 0 < int(found[3]) < 2**16:
        raise KibitzError(
            f'--cluster takes HOST:PORT, such as 10.0.0.1:6379, or "{AUTO}", not "{address}"'
        )
    return found[1] or found[2], int(found[3])


def why_unreachable(host: str, port: int) -> str | None:
    reasons: list[str | None] = []

    def connect() -> None:
        try:
            socket.create_connection((host, port), TIMEOUT).close()
            reasons.append(None)
        except OSError as error:
            reasons.append(error.strerror or str(error))
        except UnicodeError:
            reasons.append("that is no host's name")

    # Looking a name up has no time limit of its own.
    connecting = threading.Thread(target=connect, daemon=True)
    connecting.start()
    connecting.join(TIMEOUT)
    return reasons[0] if reasons else f"no answer in {TIMEOUT} seconds"
