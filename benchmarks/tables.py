"""Many live tables over loopback: `python benchmarks/tables.py`.

It starts `kibitz serve`. Half of the tables have a person and bots, and half only people. As on the
page, each person is sent scenes, and moves by text. A finished game is replaced by a new one.
"""

import argparse
import asyncio
import itertools
import json
import math
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from dataclasses import dataclass, field

from websockets.asyncio.client import connect

GAMES = {"jaipur": 2, "for_sale": 3, "connect_four": 2, "chess": 2, "skirmish": 2}
TARGET_MS, TARGET_MB = 100, 1000


@dataclass
class Run:
    url: str
    pause: float
    measuring: bool = False
    acknowledged: list = field(default_factory=list)  # seconds after each move was sent
    shown: list = field(default_factory=list)  # and until the table that followed
    bot_moves: int = 0
    seated: int = 0

    def new_table(self, game, bot):
        order = {"game": game, "seats": [{}, *[{"bot": bot}] * (GAMES[game] - 1)]}
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"{self.url}/api/tables", json.dumps(order).encode()) as response:
            return [seat["link"] for seat in json.load(response)["seats"] if seat["link"]]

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
        acknowledged = time.perf_counter()
        table = await self.next_table(socket)
        if self.measuring:
            self.acknowledged.append(acknowledged - sent)
            self.shown.append(time.perf_counter() - sent)
        return table

    async def next_table(self, socket):
        return self.count(json.loads(await socket.recv()))

    def count(self, table):
        assert not table["notice"], table["notice"]
        bots = {seat["seat"] for seat in table["seats"] if seat["bot"]}
        self.bot_moves += self.measuring * sum(e["seat"] in bots for e in table["events"]["items"])
        return table

    async def keep_playing(self, game, bot, seed):
        chooser = random.Random(seed)
        while True:
            await self.play(game, bot, chooser)


async def measure(url, arguments):
    run, pairs = Run(url, arguments.pause), list(itertools.product(arguments.bots, GAMES))
    for bot, game in pairs:  # so that every game and search is compiled
        await run.play(game, bot, random.Random(0), moves=2)
    # People keep the moves coming, however long the queue for the bots may get.
    pairs += [(None, game) for _, game in pairs]
    async with asyncio.TaskGroup() as group:
        tables = []
        for seed, (bot, game) in zip(range(arguments.tables), itertools.cycle(pairs)):
            tables.append(group.create_task(run.keep_playing(game, bot, seed)))
            await asyncio.sleep(0.045)  # within the limit on new tables
        while run.seated < arguments.tables:
            await asyncio.sleep(0.05)
        run.measuring = True
        await asyncio.sleep(arguments.seconds)
        for task in tables:
            task.cancel()
    return run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--pause", type=float, default=2, help="a person's mean seconds a move")
    parser.add_argument("--bots", nargs="+", default=["rookie", "scholar", "natural", "master"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as data:
        command = [sys.executable, "-m", "kibitz", "serve", *GAMES, "--port", "0", "--data", data]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = server.stdout.readline().split()[1].partition("/#")[0]
                run = asyncio.run(measure(url, arguments))
            finally:
                server.terminate()
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    megabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
    made = f"{len(run.acknowledged):,} moves by people and {run.bot_moves:,} by bots"
    print(f"{arguments.tables} tables for {arguments.seconds:g} s: {made}")
    print(f"{'ms until':14}{'median':>8}{'p99':>8}{'most':>8}")
    tails = {}
    for name, times in (("acknowledged", run.acknowledged), ("shown", run.shown)):
        cuts = [1000 * cut for cut in statistics.quantiles(times, n=100, method="inclusive")]
        print(f"{name:14}{cuts[49]:8.1f}{cuts[98]:8.1f}{1000 * max(times):8.1f}")
        tails[name] = cuts[98]
    print(f"the server's peak memory: {megabytes:.0f} MB")
    print(f"targets: acknowledged in {TARGET_MS} ms at p99, in under {TARGET_MB} MB")
    return int(tails["acknowledged"] > TARGET_MS or megabytes > TARGET_MB)


if __name__ == "__main__":
    sys.exit(main())
