"""A whole rules file. Every game declares the same names, but what they are like varies."""

import random
import textwrap
import zlib

from reference.generator import boards, expressions, steps  # noqa: F401 (each adds its templates)
from reference.generator.grammar import Scope, Writer
from reference.interpreter import registry

_TRIES = 10  # to draw a game that has what its featured part needs, such as a grid

_NUMBERS_AND_CARDS = """
numbers:
  bonus: {1|2|players.count}
  rate: {0.5|1.125}
  prizes: [1, 3, 6]
components:
  card:
    effects: [on_play, on_rest]
    {back: colour|text: Plain backs.|text: A card.}
    state:
      tapped:
        start: {false|this.cost > 2}
        type: truth
        {resets: turn|resets: moved|text: Lasts.}
      wear:
        max: 6
        start: {0|this.cost}
      mood:
        one_of: [calm, wild]
    kinds:
      bee:
        copies: {3|4|4|5|5|5|3|63}
        cost: 1
        face: 2
        colour: red
        weight: 0.5
        on_play:
          {steps me this defined short}
      ace:
        copies: {2|3}
        cost: {3|1}
        colour: blue
        face: A
        shiny: true
        tags: rare
        on_rest:
          {steps me this resting short}
      cub:
        copies: {2|4}
        cost: 2
        colour: {red|green}
        weight: 1.25
        on_play: {gain(this.cost)|this.wear = 1; pot += 1|move(this, discard)}
      doe:
        copies: {1|2}
        colour: green
        tags: rare
        on_rest: pot += this.wear
"""

_TOKENS = """
  token:
    per: player
    state:
      health:
        start: 2
        max: 3
    kinds:
      pawn: {2|3}
      king: 1
  rock:
    copies: 2
"""

_CONTAINERS = """
containers:
  market:
    type: row
    size: {2|3|4}
    start: [{2 * bee, 1 * ace|1 * bee, 1 * cub|2 * card}]
    {limit: 5|text: No limit.|text: Open.}
  discard:
    type: stack
    {start: 1 * cub|text: Starts empty.}
  town:
    type: row
    per: player
    {limit: 3|holds: [bee, rare]|text: Takes anything.|text: Open.|text: Roomy.}
  stacks:
    type: stack
    per: colour
    pays_to: town
  slots:
    type: {row|stack}
    per: 1..3
  reserve:
    type: {draw_pile|pile}
    per: player
    seen_by: RESERVE
    {refill_from: town|text: Runs out.}
  bag:
    type: pile
    start: {1 * doe|doe}
    seen_by: HIDDEN
  hand:
    type: hand
    per: player
    seen_by: OWNER
  deck:
    type: draw_pile
    start: {card|card|it is card and it.cost < 3}
    seen_by: HIDDEN
    {refill_from: discard|text: Runs out.}
"""

_BOARD = """
  camp:
    type: row
    per: player
    start: {1 * pawn|0 * pawn}
  board:
    SHAPE
    zones:
      hill: {b1, b2|a1, c1, a2}
    start:
      p1:
        king: a1
        pawn: {b1|c1}
      p2:
        {king|pawn}: a2
      rock: b2
"""

_SHAPES = {
    "board lines grid": "type: grid\ncolumns: {3|4|5|3|4|13}\nrows: {2|3|3|5}\n{without: c2|}",
    "board lines": "type: hex\ncolumns: 3\nrows: {2|3}\n{forward:\n  p1: north_east|text: Plain.}",
    "board": "type: graph\nlinks:\n  a1: b1, a2\n  b1: {c1|b2}\n  a2: b2\n  c1: {d1|d1, a1}",
}

_VARIABLES = """
variables:
  pot: {0|2}
  coins:
    per: player
    start: {3|me.seat}
    max: 9
  stock:
    per: [player, colour]
    start: {0|1}
    {resets: turn|text: Lasts.}
  flag: {true|false}
  ready:
    per: player
    start: false
    {resets: turn|text: Lasts.}
  trump:
    type: colour
    start: {red|green}
  phase:
    one_of: [dawn, noon, dusk]
    {start: noon|text: Starts as none.}
  leader:
    type: player
  marked:
    type: piece
"""

_BOARD_VARIABLES = """
  spot:
    type: cell
    start: b1
  trail:
    type: cells
    {start: hill|resets: turn}
"""

_DEFINITIONS = """
definitions:
  wealth: coins + {number me}
  worth(thing): thing.cost + {number thing=piece}
  cheap(thing): {truth me thing=piece}
  price(shade):
    match: shade
    red, blue: {number}
    else: {number}
  grade(thing):
    match: thing
    rare: {number}
    bee, cub: {number thing=piece}
procedures:
  gain(amount):
    - coins = min(9, max(0, coins + amount))
  use(thing, amount):
    {steps me early defined short thing=piece amount=number}
actions:
  rest:
    pass: true
    ends_turn: true
"""

_TURN_KEYS = (
    "first: {player}",
    "next: {following me}",
    "among: {players}",
    "while: pot < 9 or {truth me}",
    "until: pot > 3 and {truth me}",
)

_SCORING = (
    "",
    "scoring:\n  score: {number me defined}\n  wins: {highest|lowest}",
    "scoring:\n  score: {small me}\n  tie_breaks:\n    - {number me}\n    - {decimal me}",
    "scoring:\n  score: max(-4, min(8, {decimal me}))\n  range: [-4, 8]\n  wins: {highest|lowest}",
    "scoring:\n  score: {small me}\n  range: [0, 3]\n  tie_breaks:\n    - {number me}",
    "scoring:\n  score: sum(hand.cost) + coins",
)


def featured(seed):
    """The part that this seed's actions try to open with. Each has its turn."""
    parts = sorted(registry.parts(), key=lambda part: zlib.crc32(repr(part).encode()))
    return parts[seed % len(parts)]


def generate(seed):
    """The text of a rules file."""
    rng = random.Random(seed)
    for _ in range(_TRIES):
        game = _Game(rng, featured(seed))
        text = game.text()
        if game.writer.has_featured:
            break
    # The plain twin calls every procedure and effect, where a small game writes them out in place.
    return text.replace("name: Generated", "name: Plain") if seed % 3 == 2 else text


class _Game:
    def __init__(self, rng, part):
        self.rng, self.writer = rng, Writer(rng, part)
        self.players = rng.choice((1, 2, 2, 2, 3, 3, 4))
        self.shape = rng.choice((None, None, None, *_SHAPES, "board lines grid"))
        flags = [rng.choice(("open", "secret")), *(self.shape or "").split()]
        flags += ["two"] * (self.players == 2)
        flags += [flag for flag in ("repetition", "luck") if rng.random() < 0.3]
        self.scope = Scope(frozenset(flags))

    def _has(self, flag):
        return flag in self.scope.flags

    def _write(self, template, flags=""):
        self.writer.move_has_ended = False
        scope = self.scope.with_flags(flags.split())
        return self.writer.expand(template.strip("\n"), scope)[0]

    def text(self):
        cap = self.rng.choice((12, 5000, 5000, 5000))
        head = f"grim: 1\ngame:\n  name: Generated\n  players: {self.players}\n  move_cap: {cap}"
        sections = [head, *self._declarations(), self._write(_DEFINITIONS)]
        sections += [self._action(name) for name in ("alpha", "beta", "gamma")]
        sections += [self._flow(), self._write(self.rng.choice(_SCORING))]
        if self._has("repetition"):
            same = "{market, me|discard, flag|town, trump}" + ", board" * self._has("board")
            sections.append(self._write(f"repetition:\n  same: [{same}]\n  remember: {{2|16}}"))
        return "\n".join(filter(None, sections)) + "\n"

    def _declarations(self):
        hidden, owner = ("everyone",) * 2 if self._has("open") else ("nobody", "owner")
        containers = _CONTAINERS.replace("HIDDEN", hidden).replace("OWNER", owner)
        containers = containers.replace("RESERVE", "{nobody|others}" if owner == "owner" else owner)
        templates = [_NUMBERS_AND_CARDS, containers, _VARIABLES]
        if self.shape:
            board = _BOARD.replace("SHAPE", _SHAPES[self.shape].replace("\n", "\n    "))
            templates = [templates[0], _TOKENS, containers, board, _VARIABLES, _BOARD_VARIABLES]
        return map(self._write, templates)

    def _action(self, name):
        keys = self._some(("when: {truth}", "ends_turn: true", "pass: true"), 0.25)
        body = "\n".join([*keys, "steps:\n  {steps early turn}"])
        self.writer.is_steering = name != "beta"
        text = self._write(f"  {name}:\n{textwrap.indent(body, '    ')}", "me calls offers defined")
        self.writer.is_steering = False
        self.writer.actions.append(name)
        return text

    def _some(self, keys, chance):
        chosen = {key.partition(":")[0]: key for key in keys if self.rng.random() < chance}
        return list(chosen.values())

    def _flow(self):
        offered = "actions: [alpha, beta, gamma"
        stuck = "{steps me turn offers short}\n  - act:\n      actions: rest\n      when: flag"
        asking = self.rng.choice(
            (
                f"{offered}, rest]\ntimes: {{1|2|any}}",
                f"{offered}]\ntimes: {{1|2}}\nif_stuck:\n  {stuck}",
            )
        )
        if self.rng.random() < 0.4:
            act = textwrap.indent(asking, "      ")
            asking = f"steps:\n  - act:\n{act}\n  {{steps me turn offers short}}"
        before = ["- let luck = roll(3)"] * self._has("luck")
        before += ["{steps me turn short}"] * (self.rng.random() < 0.2)
        keys = ["limit: {6|10}", *self._some(_TURN_KEYS, 0.2), asking]
        keys += ["\n  ".join(["before:", *before])] * bool(before)
        lines = ["- shuffle: deck", "- deal: up to {1|2} from deck to hand"]
        lines += ["{steps short}"] * (self.rng.random() < 0.3)
        lines.append("- turns:\n" + textwrap.indent("\n".join(keys), "    "))
        lines += ["{steps short}"] * (self.rng.random() < 0.3)
        lines += ["- if pot > 20: win(p1)"] * (self.players == 1)
        return self._write("flow:\n" + textwrap.indent("\n".join(lines), "  "), "calls defined")
