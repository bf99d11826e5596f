"""Plays one game in Firefox: `python tests/browser/firefox.py [GAME] [PICTURE.png]`.

Playwright drives only its own build of Firefox, so this speaks WebDriver BiDi to the installed one.
"""

import base64
import contextlib
import itertools
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

from websockets.sync.client import connect

sys.path.append(str(Path(__file__).parent.parent))

from browser.driver import DESKTOP, WAIT, Person
from server.conftest import hosting

_SETTINGS = {
    # With no names looked up it cannot reach its own services, and the table is at an address.
    **{"network.dns.disabled": True, "network.trr.mode": 5, "network.proxy.type": 0},
    **{"app.normandy.enabled": False, "nimbus.rollouts.enabled": False},
    "ui.prefersReducedMotion": 1,  # a card in flight cannot be clicked
}
_CENTRE = """(selector) => {
  const element = document.querySelector(selector);
  if (!element || element.disabled || !element.checkVisibility()) return null;
  element.scrollIntoView({ block: "nearest" });
  const box = element.getBoundingClientRect();
  return [box.x + box.width / 2, box.y + box.height / 2];
}"""


class Tab:
    """The little of Playwright's page that a `Person` plays with."""

    def __init__(self, socket):
        self._socket, self._ids, self.errors = socket, itertools.count(), []
        self.version = self._do("session.new", capabilities={})["capabilities"]["browserVersion"]
        self._do("session.subscribe", events=["log.entryAdded"])
        self._tab = {"context": self._do("browsingContext.create", type="tab")["context"]}
        self._do("browsingContext.setViewport", **self._tab, **DESKTOP)
        self.mouse = SimpleNamespace(click=self._click)

    def _do(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(2 * WAIT / 1000))).get("id") != number:
            if reply["params"]["level"] == "error":
                self.errors.append(reply["params"]["text"])
        if reply["type"] == "error":
            raise RuntimeError(reply["message"])
        return reply["result"]

    def goto(self, url):
        self._do("browsingContext.navigate", **self._tab, url=url, wait="complete")

    def evaluate(self, function, given=None):
        code = f"(async () => JSON.stringify(await ({function})({json.dumps(given)}) ?? null))()"
        done = self._do("script.evaluate", expression=code, target=self._tab, awaitPromise=True)
        if done["type"] == "exception":
            raise RuntimeError(done["exceptionDetails"]["text"])
        return json.loads(done["result"]["value"])

    def _click(self, x, y):
        steps = [{"type": "pointerMove", "x": round(x), "y": round(y)}]
        steps += [{"type": each, "button": 0} for each in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self._do("input.performActions", **self._tab, actions=[mouse])

    def find(self, selector):
        """Waits for an element, also across a change of page, and gives its centre."""
        until = time.monotonic() + WAIT / 1000
        while time.monotonic() < until:
            with contextlib.suppress(RuntimeError):
                if point := self.evaluate(_CENTRE, selector):
                    return point
            time.sleep(0.1)
        raise TimeoutError(selector)

    def click(self, selector):
        self._click(*self.find(selector))

    def picture(self):
        return base64.b64decode(self._do("browsingContext.captureScreenshot", **self._tab)["data"])


class FirefoxPerson(Person):
    def __init__(self, tab):
        self.page, self.touches = tab, False
        self.chooser, self.clicked = random.Random(0), []


@contextlib.contextmanager
def firefox(profile):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        sys.exit("there is no Firefox; install it (apt-get install firefox-esr)")
    lines = (f"user_pref({json.dumps(key)}, {json.dumps(v)});\n" for key, v in _SETTINGS.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--no-remote", "--profile", profile]
    command += ["--remote-debugging-port", "0"]
    log = profile / "log.txt"
    with log.open("w") as out, subprocess.Popen(command, stdout=out, stderr=out) as process:
        try:
            while not (address := re.search(r"(ws://\S+)\n", log.read_text())):
                if process.poll() is not None:
                    sys.exit(f"Firefox stopped:\n{log.read_text()}")
                time.sleep(0.2)
            with connect(f"{address[1]}/session", proxy=None, max_size=None) as socket:
                yield Tab(socket)
        finally:
            process.terminate()


def play(tab, host, picture=None):
    tab.goto(f"{host.url}/#host={host.token}")
    for selector in ("[data-game]", "dialog .primary", ".invitation a.primary"):
        tab.click(selector)
    tab.find("#prompt[data-state]")
    try:
        FirefoxPerson(tab).play_on()
    finally:
        if picture:
            Path(picture).write_bytes(tab.picture())
    ending = tab.evaluate("() => document.querySelector('#prompt .message').innerText")
    tab.click("#rematch")
    tab.click("dialog .primary")
    tab.find("#prompt:is([data-state=asked], [data-state=waiting])")
    print(f"Firefox {tab.version}: {' '.join(ending.split())}; then the rematch began.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        games = sys.argv[1:2] or ["jaipur"]
        with hosting(Path(folder) / "tables", games, seed=1) as host, firefox(Path(folder)) as tab:
            play(tab, host, *sys.argv[2:3])
    sys.exit("\n".join(["The page had errors:", *tab.errors]) if tab.errors else 0)
