"""A whole rules file. Every game declares the same names, but what they are like varies.

A line that ends in `# flags` is kept only in games that have those flags.
"""

import math
import random
import textwrap
import zlib

from reference.generator import (  # noqa: F401 (each adds its templates)
    abilities,
    boards,
    expressions,
    flow,
    goods,
    shapes,
    steps,
    tiles,
)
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
    abilities: power  # abilities
    formulas: vp  # abilities
    active_in: town  # abilities
    order: chosen  # abilities chosen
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
        fee: 1W  # goods
        crop: wood  # goods
        vp: {1|0}  # abilities
        power:  # abilities
          {power}  # abilities
        on_play:
          {steps me this defined short}
      ace:
        copies: {2|3}
        cost: {3|1}
        colour: blue
        face: A
        shiny: true
        tags: rare
        fee: {2W 1O|WG}  # goods
        crop: {ore|gold}  # goods
        vp: {number me this}  # abilities
        power:  # abilities
          {power}  # abilities
        on_rest:
          {steps me this resting short}
      cub:
        copies: {2|4}
        cost: 2
        colour: {red|green}
        weight: 1.25
        on_play: {earn(this.cost)|this.wear = 1; pot += 1|move(this, discard)}
      doe:
        copies: {1|2}
        colour: green
        tags: rare
        on_rest: pot += this.wear
      elf:  # abilities
        copies: 5  # abilities
        colour: blue  # abilities
        tags: rare  # abilities
        vp: {number me this}  # abilities
        power:  # abilities
          {power}  # abilities
          FEATURED  # abilities
          - after {buy|alpha} by anyone: pot = (2 * pot + 1) % 7  # abilities chosen
      imp:  # abilities chosen
        copies: 4  # abilities chosen
        tags: rare  # abilities chosen
        power: "after buy by anyone: pot += 1; after alpha: pot += 2"  # abilities chosen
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
  fence:  # layers
    copies: 6  # layers
  bead:  # track
    per: player  # track
    copies: 8  # track
  patch:  # patches
    turns: true  # patches
    flips: true  # patches
    kinds:  # patches
      corner:  # patches
        shape: "{#./##|###/#..}"  # patches
      bar:  # patches
        shape: "{12|###|#}"  # patches
  tile:  # tiles
    turns: true  # tiles
    sides: [n1, n2, n3, n4]  # tiles
    segments: parts  # tiles
    kinds:  # tiles
      lane:  # tiles
        copies: {2|4}  # tiles
        n1: path  # tiles
        n2: wood  # tiles
        n3: path  # tiles
        n4: wood  # tiles
        parts: path n s; wood nne e sse {touches path|with acorn}; wood ssw w nnw  # tiles
      end:  # tiles
        copies: {3|5}  # tiles
        n1: path  # tiles
        n2: wood  # tiles
        n3: wood  # tiles
        n4: wood  # tiles
        parts: path n; wood {nne e s w nnw|e; wood s w} with 2 acorn touches path  # tiles
  elk:  # tiles
    copies: 3  # tiles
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
    start:  # abilities
      - 1 * elf  # abilities
      - 1 * imp  # abilities chosen
  queue:
    type: row
    ordered: true
    {start: 2 * card|}
  stash:  # sides
    type: row  # sides
    per: side  # sides
  melds:  # melds
    type: groups  # melds
    most: {3|8}  # melds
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
  rack:  # racks
    type: hand  # racks
    per: player  # racks
    ordered: true  # racks
    seen_by: RACK  # racks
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
    places:  # layers
      edges: fence  # layers
    properties:
      height:
        2: b1
        {1|3}: a2, b2
      ground:
        wet: a1, b2
    zones:
      hill: {b1, b2|a1, c1, a2}
    start:
      p1:
        king: a1
        pawn: {b1|c1}
      p2:
        {king|pawn}: a2
      rock: b2
  road:  # track
    type: {track|ring}  # track
    cells: {5|0..3}  # track
    {per: player|text: Shared.}  # track
    stack: true  # track
    ordered: {true|true|false}  # track
    holds: bead  # track
    start:  # track
      bead: 2 * 1, 3  # track
  rags:  # patches
    type: row  # patches
    start: patch  # patches
  quilt:  # patches
    type: {grid|grid|hex}  # patches
    columns: {3|4}  # patches
    rows: 3  # patches
    {per: player|without: c3|text: Shared.}  # patches
    holds: patch  # patches
  heap:  # tiles
    type: row  # tiles
    start: tile  # tiles
  land:  # tiles
    type: grid  # tiles
    grows: true  # tiles
    {cells: 20|text: Roomy.}  # tiles
    places:  # tiles
      cells: [tile]  # tiles
      segments: [elk]  # tiles
    start:  # tiles
      end: {centre|n1, w2}  # tiles
      lane: {s1|e1}  # tiles
"""

_SHAPES = {
    "board lines grid": (
        "type: grid\ncolumns: {3|4|5|3|4|13}\nrows: {2|3|3|5}\n{without: c2|rows_from: top|}"
    ),
    "board lines": (
        "type: hex\ncolumns: 3\nrows: {2|3}\n{forward:\n  p1: north_east|slant: true|text: Plain.}"
    ),
    "board": "type: graph\nlinks:\n  a1: b1, a2\n  b1: {c1|b2}\n  a2: b2\n  c1: {d1|d1, a1}",
}

_VARIABLES = """
sides: SIDES  # sides
patterns:  # melds
  meld:  # melds
    - {same: colour|different: kind}  # melds
      size: {2|2..3|2 or more}  # melds
    - run_of: {cost|colour}  # melds
      size: {2|3|2 or more}  # melds
goods:  # goods
  purse:  # goods
    of: [wood, ore, gold]  # goods
    per: player  # goods
    letters: W O G  # goods
    start: {2 wood 1 ore|1 wood 1 ore 2 gold|me.seat wood}  # goods
    {wild: gold|wild: gold|}  # goods
    {supply: bank|}  # goods
    {max: 4|max: 5|}  # goods
  bank:  # goods
    of: purse  # goods
    start: {3 wood 2 ore 1 gold|players.count wood}  # goods
    {max: 4|}  # goods
variables:
  tricks:  # sides
    per: side  # sides
  pot: {0|2}
  coins:
    per: player
    start: {3|me.seat}
    max: 9
  stock:
    per: [player, colour]
    start: {0|1}
    {resets: turn|resets: round|text: Lasts.}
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
  marks:
    per: board
  plot:  # tiles
    type: cell  # tiles
    on: land  # tiles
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
  toll(thing): {thing.fee|thing.fee + 1 ore|2 wood}  # goods
  is_pair(things): things.count == 2 and count_distinct(things.colour) == 1  # melds
procedures:
  hit(victim):
    - victim.coins = max(0, victim.coins - 1)
  judge(amount):
    {steps me defined short returning amount=number}
    - if {true|pot > 2}: return {amount|pot % 3}
  fetch:
    - choose: fetched from market, if possible
    - return fetched
  seek(amount):
    - for found in market:
        - if found.cost > amount: return found
    - return discard.top
  earn(amount):
    - coins = min(9, max(0, coins + amount))
  use(thing, amount):
    {steps me early defined short thing=piece amount=number}
actions:
  rest:
    pass: true
    ends_turn: true
  buy:  # abilities
    - choose: bought from {market|market|market, discard|me.next.town}  # abilities
    - {move: bought to town|move: bought to town|move: bought to hand|hit(me.next)}  # abilities
    - fill: market from deck  # abilities
"""

_REACTIONS = {  # each is written only if something offers it
    "react": """
  react:
    when: {true|coins > 1|rare in hand|ready}
    steps:
      {steps me early defined short turn asker=player}
      - {offer: chip to others|asker.ready = true|pot += 1}
""",
    "chip": """
  chip:
    when: {coins > 0|coins > 2|rare in hand|coins > 1 and bee in hand}
    steps:
      - pot += 1
      - leader = asker
""",
}

_MOST = """
- var $used = {0|0|-2}
- repeat 2:
    - choose: $stride from 1 to {small} where {truth it=number}, if possible
    - $used {+=|-=} $stride
    - pot += $stride
- most: {$used|$used % 3 of 2|$used of 9}
"""

_CHANCES = {  # of each flag that a game may have
    **{"repetition": 0.3, "luck": 0.3, "goods": 0.45, "abilities": 0.55, "chosen": 0.3},
    **{"sides": 0.25, "melds": 0.25, "rounds": 0.35, "racks": 0.4},
}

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
    "scoring:\n  score:\n    first: {number me defined}\n    second: {small me}",
)


def featured(seed):
    """The part that this seed's actions try to open with, or a sort of ability, in turn."""
    parts = sorted(
        [*registry.parts(), *abilities.FEATURED], key=lambda part: zlib.crc32(repr(part).encode())
    )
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
        flags += [flag for flag, chance in _CHANCES.items() if rng.random() < chance]
        flags += ["layers"] * ("lines" in flags and rng.random() < 0.4)
        flags += ["track"] * ("board" in flags and rng.random() < 0.4)
        flags += ["patches"] * ("board" in flags and part[1] in ("lay", "placements"))
        flags += ["tiles"] * ("grid" in flags and part[1] in tiles.FUNCTIONS)
        if part in abilities.FEATURED:
            flags += ["abilities", *["chosen"] * (part[1] == "chosen order")]
            self.writer.has_featured = True
        self.scope = Scope(frozenset(flags))

    def _has(self, flag):
        return flag in self.scope.flags

    def _write(self, template, flags=""):
        self.writer.move_has_ended = False
        scope = self.scope.with_flags(flags.split())
        lines = (line.partition("  # ") for line in template.strip("\n").splitlines())
        kept = [text for text, _, flags in lines if all(map(self._has, flags.split()))]
        return self.writer.expand("\n".join(kept), scope)[0]

    def text(self):
        cap = self.rng.choice((12, 5000, 5000, 5000))
        head = f"grim: 1\ngame:\n  name: Generated\n  players: {self.players}\n  move_cap: {cap}"
        sections = [head, *self._declarations(), self._write(_DEFINITIONS)]
        sections += [self._action(name) for name in ("alpha", "beta", "gamma")]
        play = self._flow()
        for name, template in _REACTIONS.items():
            sections += [self._write(template)] * any(name in each for each in (*sections, play))
        sections += [play, self._write(self.rng.choice(_SCORING))]
        if self._has("repetition"):
            same = "{market, me|discard, flag|town, trump}" + ", board" * self._has("board")
            sections.append(self._write(f"repetition:\n  same: [{same}]\n  remember: {{2|16}}"))
        return "\n".join(filter(None, sections)) + "\n"

    def _declarations(self):
        hidden, owner = ("everyone",) * 2 if self._has("open") else ("nobody", "owner")
        containers = _CONTAINERS.replace("HIDDEN", hidden).replace("OWNER", owner)
        containers = containers.replace("RESERVE", "{nobody|others}" if owner == "owner" else owner)
        containers = containers.replace("RACK", "{owner|others}" if owner == "owner" else owner)
        variables = _VARIABLES.replace("SIDES", str(self.rng.randint(1, min(3, self.players))))
        ability = textwrap.indent(abilities.FEATURED.get(self.writer.featured, ""), " " * 10)
        templates = [
            _NUMBERS_AND_CARDS.replace(" " * 10 + "FEATURED", ability),
            containers,
            variables,
        ]
        if self.shape:
            board = _BOARD.replace("SHAPE", _SHAPES[self.shape].replace("\n", "\n    "))
            templates = [templates[0], _TOKENS, containers, board, variables, _BOARD_VARIABLES]
        return map(self._write, templates)

    def _action(self, name):
        keys = self._some(("when: {truth}", "ends_turn: true", "pass: true"), 0.25)
        is_ranked = self.rng.random() < 0.06 or self.writer.featured == ("step", "most")
        ranking = textwrap.indent(_MOST, "  ") if is_ranked else "\n"
        self.writer.has_featured |= is_ranked and self.writer.featured == ("step", "most")
        body = "\n".join([*keys, f"steps:{ranking}  {{steps early turn}}"])
        self.writer.to_go = 0 if name == "beta" else math.inf
        text = self._write(
            f"  {name}:\n{textwrap.indent(body, '    ')}", "me calls offers reactions defined"
        )
        self.writer.to_go = 0
        self.writer.actions.append(name)
        return text

    def _some(self, keys, chance):
        chosen = {key.partition(":")[0]: key for key in keys if self.rng.random() < chance}
        return list(chosen.values())

    def _flow(self):
        offered = "actions: [alpha, beta, gamma" + ", buy" * self._has("abilities")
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
        lines += ["- deal: up to {1|2|3} from deck to rack"] * self._has("racks")
        lines += ["{steps short}"] * (self.rng.random() < 0.3)
        turns = "- turns:\n" + textwrap.indent("\n".join(keys), "    ")
        if self._has("rounds"):
            turns = textwrap.indent(turns.replace("limit: {6|10}", "limit: {2|4}"), "      ")
            turns = f"- round:\n    {{times: 3|until: round > 2}}\n    steps:\n{turns}"
        lines.append(turns)
        lines += ["{steps short}"] * (self.rng.random() < 0.3)
        lines += ["- if pot > 20: win(p1)"] * (self.players == 1)
        return self._write("flow:\n" + textwrap.indent("\n".join(lines), "  "), "calls defined")
