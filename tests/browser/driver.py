"""Chromium, and a person who plays in it with the mouse."""

import math
import os
import random
import shutil
import time

from playwright.sync_api import expect

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 760}, "is_mobile": True, "has_touch": True}
WAIT = 60_000  # ms; a cold cache compiles for a while
DOUBLE_CLICK = 0.4  # seconds, within which the page ignores a second click in one place

# So that a test makes every move itself, unless it has asked otherwise.
_NO_PASSING = "try { localStorage.passes ??= 'no' } catch {}"

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]

# Resolves once nothing is in flight and the page either asks something or says that it is over.
_SETTLED = """([states, wait]) => new Promise((resolve, reject) => {
  const began = Date.now();
  const look = () => {
    const state = document.querySelector("#prompt")?.dataset.state;
    const result = document.querySelector("dialog.round-result");
    result?.close();
    if (!result && document.body?.ariaBusy !== "true" && states.includes(state)) {
      const ids = (query, key) => [...document.querySelectorAll(query)].map((e) => e.dataset[key]);
      resolve({
        state,
        moves: Number(document.body.dataset.moves),
        things: ids("#room .can:not(.picked)", "id"),
        picked: ids("#room .picked", "id"),
        buttons: ids("#prompt [data-answer]:not(.primary)", "answer"),
        confirms: ids("#prompt [data-answer].primary", "answer"),
      });
    } else if (Date.now() - began > wait) reject(new Error(`still ${state}`));
    else setTimeout(look, 4);
  };
  look();
})"""

# A point at which the element is really on top, as it must be for a person to click it.
_EXPOSED = """(selector) => {
  const element = document.querySelector(selector);
  element.scrollIntoView({ block: "nearest", inline: "nearest" });
  const box = element.getBoundingClientRect();
  for (const down of [0.5, 0.2, 0.8]) for (const across of [0.5, 0.3, 0.2, 0.1, 0.8]) {
    const [x, y] = [box.x + box.width * across, box.y + box.height * down];
    if (document.elementFromPoint(x, y)?.closest("[data-id], button") === element) return [x, y];
  }
  throw new Error(`${selector} is covered`);
}"""


def find_chromium():
    """The headless shell comes first: it is the same engine, without a window to draw."""
    usual = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    names = (os.environ.get("KIBITZ_CHROMIUM"), *usual)
    return next(filter(None, (shutil.which(name) for name in names if name)), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=find_chromium(), args=_QUIET)


class Person:
    _last_click = (0, 0), -math.inf  # where, and when

    def __init__(self, context):
        self.page, self.problems = context.new_page(), []
        self.page.set_default_timeout(WAIT)
        self.page.add_init_script(_NO_PASSING)
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("console", self._heard)
        self.touches = self.page.evaluate("navigator.maxTouchPoints > 0")

    def open(self, url):
        self.chooser, self.clicked = random.Random(0), []
        self.page.goto(url)
        return self

    def _heard(self, message):
        # A refusal over HTTP, or a dropped socket, is logged by the browser and is no fault.
        expected = ("the server responded with a status of 4", "WebSocket connection")
        if message.type == "error" and not any(text in message.text for text in expected):
            self.problems.append(message.text)

    def settled(self, *states):
        return self.page.evaluate(_SETTLED, [states or ["asked", "over"], WAIT])

    def click(self, *ids):
        """Things on the table, or answers in the prompt."""
        for each in ids:
            point = self.page.evaluate(_EXPOSED, f'[data-id="{each}"], [data-answer="{each}"]')
            where, when = self._last_click
            if math.dist(where, point) < 30:
                time.sleep(max(0, when + DOUBLE_CLICK - time.monotonic()))
            (self.page.touchscreen.tap if self.touches else self.page.mouse.click)(*point)
            self._last_click = point, time.monotonic()
            self.clicked.append(each)
            seen = self.settled("asked", "waiting", "over")
        return seen

    def follow(self, picks):
        """Makes a move's picks. A tile's way round is picked by turning it until it lies so."""
        for pick in picks:
            if not self.page.locator("#put-down").count():
                self.click(pick)
            while self.page.locator("#put-down").count():
                if self.page.get_attribute(".laying-controls", "data-pick") == pick:
                    self.click("put down")
                elif pick.startswith("cell:"):
                    break  # the next pick says which way
                else:
                    self.page.click("#turn")
        if self.page.locator("#prompt[data-held]").count():  # a tapped card waits to be confirmed
            self.click(*self.settled()["confirms"])

    def choose(self, seen):
        """A thing if there is one, most of the time, so that passing still comes up."""
        things, buttons, confirms = seen["things"], seen["buttons"], seen["confirms"]
        if confirms and (not things or self.chooser.random() < 0.85):
            return self.chooser.choice(confirms)
        if things and (not buttons or self.chooser.random() < 0.85):
            return self.chooser.choice(things)
        return self.chooser.choice(buttons)

    def move(self):
        """Makes one move, and gives what the page then shows."""
        seen = self.settled()
        before = seen["moves"]
        while seen["state"] == "asked" and seen["moves"] == before:
            seen = self.click(self.choose(seen))
        return seen

    def play_on(self):
        while self.move()["state"] != "over":
            pass

    def at(self, move_count):
        self.page.wait_for_selector(f'body[data-moves="{move_count}"]', state="attached")

    def sees(self, selector, text):
        expect(self.page.locator(selector).first).to_contain_text(text, timeout=WAIT)

    def text(self, selector):
        return self.page.locator(selector).inner_text()

    def things_clicked(self):
        return [
            each for each in self.clicked if each.startswith(("piece:", "cell:", "zone:", "good:"))
        ]
