"""The judgements that the server has of each review. More are made only while somebody asks."""

from __future__ import annotations

import asyncio
import contextlib
from functools import partial

from kibitz.server.game_workers import ReplicaSet
from kibitz.server.judging.jobs import judge_some
from kibitz.server.refusals import Json, Refusal

MOST_SWINGS = 5
_UNSEARCHABLE = "This game cannot be searched, since its module has no `sample` function."


class Judgements:
    """One game's judgements so far."""

    def __init__(self) -> None:
        self._by_number: dict[int, Json] = {}
        self._moves: int | None = None
        self._by: str | None = None
        self._job: asyncio.Task[None] | None = None

    @property
    def is_done(self) -> bool:
        return self._moves is not None and (not self._by or len(self._by_number) == self._moves)

    async def extend(self, replicas: ReplicaSet, first: int) -> None:
        """Judge some more moves, from `first` on. All who ask meanwhile share the one job."""
        if self.is_done:
            return
        if self._job is None or self._job.done():
            self._job = asyncio.create_task(self._judge(replicas, first))
            self._job.add_done_callback(lambda job: job.cancelled() or job.exception())
        await asyncio.shield(self._job)

    async def _judge(self, replicas: ReplicaSet, first: int) -> None:
        batch = await replicas.judge(partial(judge_some, frozenset(self._by_number), first))
        self._moves, self._by = batch.moves, batch.by
        self._by_number |= {each["number"]: each for each in batch.judgements}

    async def extend_for(self, replicas: ReplicaSet, seconds: float) -> None:
        """Judge until all is done, the time is up, or something fails."""
        with contextlib.suppress(TimeoutError, Refusal):
            async with asyncio.timeout(seconds):
                while not self.is_done:
                    await self.extend(replicas, 1)

    def progress(self) -> Json:
        return {"judged": len(self._by_number), "done": self.is_done, "swings": self._swings()}

    def to_json(self, known: int) -> Json:
        """All but the first `known` judgements to be made, and what they all add up to."""
        made = list(self._by_number.values())
        luck = sorted((each for each in made if each["luck"]), key=lambda e: -abs(e["luck"]))
        return {
            **{"by": self._by, "unavailable": None if self._by else _UNSEARCHABLE},
            **{"judgements": made[known:], "luck": luck[:MOST_SWINGS], **self.progress()},
        }

    def _swings(self) -> list[Json]:
        found = [
            {key: each[key] for key in ("number", "seat", "move")}
            | {"better": each["other"], "to": each["seat"]}
            | {"before": each["other_worth"], "after": each["worth"]}
            for _, each in sorted(self._by_number.items())
            if each["verdict"] == "mistake"
        ]
        return sorted(found, key=lambda each: each["after"] - each["before"])[:MOST_SWINGS]
