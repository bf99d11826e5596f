"""Many live tables over loopback: `python benchmarks/tables.py`.

It starts `kibitz serve`. Half of the tables have a person and bots, and half only people. As on the
page, each person is sent scenes, and moves by text. A finished game is replaced by a new one.

They are measured in two phases: quiet, and then disturbed. In the second, one Python game sleeps
at each move, another computes without letting go of the interpreter, and a large card table is
saved and compiled again and again.
"""

import argparse
import asyncio
import contextlib
import itertools
import json
import math
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from websockets.asyncio.client import connect

GAMES = {"jaipur": 2, "for_sale": 3, "connect_four": 2, "chess": 2, "skirmish": 2}
TARGET_MS, TARGET_MB = 100, 1000
PHASES, KINDS = ("quiet", "disturbed"), 1200
SLOW = {"sleeper": "time.sleep(6)", "spinner": "sum(range(400_000_000))"}
SLOWLY = """
import time
_apply = apply
def apply(*arguments):
    {delay}
    return _apply(*arguments)
"""
CARDS = """grim: 1
game: {{name: Cards, players: 2, move_cap: {cap}}}
components: {{card: {{table: cards.csv}}}}
containers:
  deck: {{type: draw_pile, start: card}}
  hand: {{type: hand}}
  built: {{type: row, per: player}}
variables: {{coins: {{per: player, max: 999}}}}
actions:
  build:
    - choose: c from hand where it.cost <= coins
    - coins -= c.cost
    - move: c to built
  save:
    - coins += 3
flow:
  - shuffle: deck
  - deal: 1 from deck to hand
  - turns: {{actions: [build, save], limit: 20}}
scoring: {{score: sum(built.points)}}
"""


@dataclass
class Run:
    url: str
    pause: float
    phase: str | None = None
    times: dict = field(default_factory=lambda: defaultdict(list))  # by phase and what was awaited
    bot_moves: Counter = field(default_factory=Counter)
    seated: int = 0
    drafts: int = 0
    megabytes: float = 0

    def note(self, name, since):
        self.times[self.phase, name].append(time.perf_counter() - since)

    def request(self, path, body=None):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(self.url + path, body and json.dumps(body).encode()) as response:
            return json.load(response)

    def new_table(self, game, bot):
        order = {"game": game, "seats": [{}, *[{"bot": bot}] * (GAMES.get(game, 2) - 1)]}
        seats = self.request("/api/tables", order)["seats"]
        return [seat["link"] for seat in seats if seat["link"]]

    async def play(self, game, bot, chooser, moves=math.inf):
        links = await asyncio.to_thread(self.new_table, game, bot)
        self.seated += 1
        await asyncio.gather(*(self.sit(link, chooser, moves) for link in links))
        self.seated -= 1

    async def sit(self, link, chooser, moves):
        address = self.url.replace("http", "ws") + link.replace("/t/", "/ws/")
        async with connect(f"{address}?scene=1&moves=1", proxy=None, max_size=None) as socket:
            await socket.recv()
            table = await self.next_table(socket)
            while table["status"] == "playing" and moves:
                if table["request"]:
                    await asyncio.sleep(chooser.expovariate(1 / self.pause) * math.isinf(moves))
                    table, moves = await self.move(socket, table["request"], chooser), moves - 1
                else:
                    table = await self.next_table(socket)

    async def move(self, socket, request, chooser):
        message = {"type": "move", "id": 1, "turn": request["turn"]}
        sent = time.perf_counter()
        await socket.send(json.dumps({**message, "move": chooser.choice(request["moves"])}))
        while (frame := json.loads(await socket.recv()))["type"] == "table":
            self.count(frame)
        assert frame["type"] == "ack", frame
        self.note("acknowledged", sent)
        table = await self.next_table(socket)
        self.note("shown", sent)
        return table

    async def next_table(self, socket):
        return self.count(json.loads(await socket.recv()))

    def count(self, table):
        assert not table["notice"], table["notice"]
        bots = {seat["seat"] for seat in table["seats"] if seat["bot"]}
        self.bot_moves[self.phase] += sum(e["seat"] in bots for e in table["events"]["items"])
        return table

    async def keep_playing(self, game, bot, seed):
        chooser = random.Random(seed)
        while True:
            await self.play(game, bot, chooser)


async def keep_sleeping(run, game):
    """Plays a Python game whose every move is slow."""
    while True:
        await run.play(game, None, random.Random(0), moves=5)


async def keep_saving(run, cards):
    """Changes the card table, and makes a table of each new draft, which compiles it."""
    for draft in itertools.count(1):
        rows = (f"Card {n},{(n + draft) % 9},{draft}" for n in range(KINDS))
        cards.write_text("\n".join(["name,cost,points", *rows]))
        await asyncio.to_thread(run.new_table, "cards", None)
        run.drafts += 1


async def keep_asking(run):
    while True:
        asked = time.perf_counter()
        await asyncio.to_thread(run.request, "/api/lobby")
        run.note("lobby", asked)
        await asyncio.sleep(0.2)


async def keep_weighing(run, server):
    while True:
        run.megabytes = max(run.megabytes, await asyncio.to_thread(megabytes_of, server))
        await asyncio.sleep(3)


def megabytes_of(server):
    """With all its descendants, and each shared page counted once. Only Linux tells."""
    children, family, kibibytes = defaultdict(list), [str(server)], 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError, IndexError):  # it may just have ended
            children[path.read_text().rpartition(")")[2].split()[1]].append(path.parent.name)
    for process in family:
        family += children[process]
        with contextlib.suppress(OSError, TypeError):
            memory = Path(f"/proc/{process}/smaps_rollup").read_text()
            kibibytes += int(re.search(r"Pss: +(\d+)", memory)[1])
    return kibibytes * 1024 / 1e6


async def measure(url, server, folder, arguments):
    run, pairs = Run(url, arguments.pause), list(itertools.product(arguments.bots, GAMES))
    for bot, game in pairs:  # so that every game and search is compiled
        await run.play(game, bot, random.Random(0), moves=2)
    # People keep the moves coming, however long the queue for the bots may get.
    pairs += [(None, game) for _, game in pairs]
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(keep_weighing(run, server)), group.create_task(keep_asking(run))]
        for seed, (bot, game) in zip(range(arguments.tables), itertools.cycle(pairs)):
            tasks.append(group.create_task(run.keep_playing(game, bot, seed)))
            await asyncio.sleep(0.045)  # within the limit on new tables
        while run.seated < arguments.tables:
            await asyncio.sleep(0.05)
        run.phase = "quiet"
        await asyncio.sleep(arguments.seconds)
        run.phase = "disturbed"
        slow = Run(url, arguments.pause)  # its own moves are not measured
        tasks += [group.create_task(keep_sleeping(slow, game)) for game in SLOW]
        tasks.append(group.create_task(keep_saving(slow, folder / "cards.csv")))
        await asyncio.sleep(arguments.seconds)
        run.phase, run.drafts = None, slow.drafts
        for task in tasks:
            task.cancel()
    return run


def write_disturbances(folder):
    """Gives their files."""
    game = (Path(__file__).parents[1] / "examples/quarry.py").read_text()
    for name, delay in SLOW.items():
        (folder / f"{name}.py").write_text(game + SLOWLY.format(delay=delay))
    (folder / "cards.csv").write_text("name,cost,points\nA,1,1\nB,1,1\n")
    # No draft may be in the compile cache from an earlier run.
    (folder / "cards.grim").write_text(CARDS.format(cap=random.randrange(10**3, 10**6)))
    return [folder / "cards.grim", *(folder / f"{name}.py" for name in SLOW)]


def report(run, arguments):
    """Gives whether the targets were met."""
    print(f"{arguments.tables} tables, {arguments.seconds:g} s a phase")
    print(f"{'phase':11}{'ms until':14}{'count':>7}{'median':>8}{'p99':>8}{'most':>8}")
    tails = {}
    for phase, name in itertools.product(PHASES, ("acknowledged", "shown", "lobby")):
        times = [1000 * each for each in run.times[phase, name]]
        cuts = statistics.quantiles(times, n=100, method="inclusive")
        print(f"{phase:11}{name:14}{len(times):7,}{cuts[49]:8.1f}{cuts[98]:8.1f}{max(times):8.1f}")
        tails[phase, name] = cuts[98]
    print("moves by bots:", ", ".join(f"{run.bot_moves[phase]:,} {phase}" for phase in PHASES))
    print(f"drafts of {KINDS:,} kinds of card compiled to the end: {run.drafts}")
    memory = f"{run.megabytes:.0f} MB" if run.megabytes else "not measured on this system"
    print(f"peak memory of the server and all its processes: {memory}")
    print(f"targets: acknowledged in {TARGET_MS} ms at p99 in each phase, in under {TARGET_MB} MB")
    worst = max(tails[phase, "acknowledged"] for phase in PHASES)
    return worst <= TARGET_MS and run.megabytes <= TARGET_MB


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=30, help="of each phase")
    parser.add_argument("--pause", type=float, default=2, help="a person's mean seconds a move")
    parser.add_argument("--bots", nargs="+", default=["rookie", "scholar", "natural", "master"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = [sys.executable, "-m", "kibitz", "serve", *GAMES, *write_disturbances(folder)]
        command += ["--port", "0", "--data", folder / "data"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = server.stdout.readline().split()[1].partition("/#")[0]
                run = asyncio.run(measure(url, server.pid, folder, arguments))
            finally:
                server.terminate()
    return int(not report(run, arguments))


if __name__ == "__main__":
    sys.exit(main())
