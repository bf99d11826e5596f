"""A whole move in sentences, in the order that things happened."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from kibitz.language.components import Catalog
from kibitz.runtime.events import (
    AbilityUsed,
    Moved,
    Narrated,
    Overflowed,
    Reset,
    Rolled,
    RoundBegan,
    Shown,
    Shuffled,
    Stated,
    TurnBegan,
)
from kibitz.runtime.game import Game
from kibitz.runtime.passages import Cause, Passage, Score
from kibitz.runtime.positions import State
from kibitz.text.story import changes, results
from kibitz.text.story.landmarks import Landmarks
from kibitz.text.story.movements import Movements
from kibitz.text.story.sentences import (
    Sentence,
    Sort,
    is_plural,
    kinds,
    place,
    reworded,
    seat,
    told,
)
from kibitz.wording.english import capital, listed

_TOLD = (AbilityUsed, Moved, Narrated, Overflowed, Reset, Rolled, RoundBegan, Shown, Shuffled)
_TOLD_OR_NOTED = (*_TOLD, Stated, TurnBegan)


def story_of(state: State, mover: int | None, observer: int | None) -> list[Sentence]:
    """What a seat, or a spectator, saw of the move that led to a state. The set-up has no mover."""
    passages = _joined(state.game, state.passages(observer))
    return _Telling(state, mover, observer, passages).sentences() if passages else []


def _use(catalog: Catalog, used: AbilityUsed) -> tuple[int | None, str]:
    return used.holder, catalog.group(used.piece).kind.name


def _joined(game: Game, passages: Sequence[Passage]) -> list[Passage]:
    """Make one passage of those in a row in which copies of a kind only change some values."""

    def uses(passage: Passage) -> set[tuple[int | None, str] | None]:
        events = (each for each in passage.events if isinstance(each, _TOLD_OR_NOTED))
        return {_use(game.rules.catalog, e) if isinstance(e, AbilityUsed) else None for e in events}

    found: list[Passage] = []
    for passage in passages:
        last, own = found[-1] if found else None, uses(passage)
        is_again = last and len(own) == 1 and None not in own and own == uses(last)
        if last and is_again and not last.after.scores and not last.ended_round:
            found[-1] = replace(passage, events=last.events + passage.events, before=last.before)
        else:
            found.append(passage)
    return found


class _Telling:
    def __init__(
        self, state: State, mover: int | None, observer: int | None, passages: Sequence[Passage]
    ) -> None:
        self.state, self.passages, self.actor = state, passages, mover
        self.schema, self.rules = state.game.schema, state.game.rules
        self.observer = self.rules.players if observer is None else observer
        self.found: list[Sentence] = []
        self.is_set_up = mover is None
        self.is_dealing = self.is_set_up  # in the set-up of a game or a round, where all is detail
        self.scores = passages[0].before.scores  # as last told
        self.was_reset = False  # since then
        self.turn_end = 0  # how many sentences there were when the latest turn ended
        self.scores_at_turn_end = self.scores

    def sentences(self) -> list[Sentence]:
        values = self.passages[0].before.contents.variables()
        for position, passage in enumerate(self.passages):
            events = [each for each in passage.events if isinstance(each, _TOLD_OR_NOTED)]
            for kind, run in itertools.groupby(events, type):
                self._add(self._events(kind, list(run), passage))
            old, new = passage.before.contents, passage.after.contents
            before, values = values, new.variables()
            is_tidying = passage.next is Cause.TIDIED
            self._add(changes.of_variables(self.rules, before, values), is_detail=is_tidying)
            mixed = any(isinstance(each, Shuffled | Reset) for each in events)
            states = changes.of_pieces(self.schema, old, new, has_shuffled=mixed)
            self._add(iter(states), is_detail=is_tidying)
            self._close(passage, self.passages[position + 1 :])
        if self.state.over:
            every = tuple(event for passage in self.passages for event in passage.events)
            self.found.append(Sentence(results.reason(self.state, every, values), Sort.END))
        return self.found

    def _add(self, sentences: Iterator[Sentence], *, is_detail: bool = False) -> None:
        for each in sentences:
            is_quiet = each.sort is Sort.FACT and (is_detail or self.is_dealing)
            self.found.append(replace(each, sort=Sort.DETAIL) if is_quiet else each)

    def _close(self, passage: Passage, later: Sequence[Passage]) -> None:
        if scores := passage.after.scores:
            self._add(changes.of_scores(self.rules, self.scores, scores), is_detail=self.was_reset)
            self.scores, self.was_reset = scores, False
        if passage.next is Cause.TURN_END:
            self.actor, self.turn_end, self.scores_at_turn_end = None, len(self.found), scores
        if passage.ended_round:
            is_wiped = any(each.next is Cause.RESET for each in (passage, *later))
            self._end_round(*passage.ended_round, scores, is_wiped=is_wiped)

    def _end_round(
        self, name: str, number: int, scores: Sequence[Score], *, is_wiped: bool
    ) -> None:
        """A round has a result to pause on if it is scored, cleared away, or named in the story."""
        is_scored = [s.total for s in scores] != [s.total for s in self.scores_at_turn_end]
        more: dict[str, Any] = {}
        if is_wiped or is_scored or name in self.rules.story.rounds:
            places = {spot.label for spot in self.schema.spots}
            lines = [
                each.text
                for each in self.found[self.turn_end :]
                if each.sort in (Sort.WORDS, Sort.FACT) and places.isdisjoint(each.about)
            ]
            sheet = results.sheet(self.state.game, scores)
            more["result"] = {"lines": lines, "sheet": sheet}
        title = capital(f"{results.round_label(self.rules, name)} {number} is over")
        self.found.append(Sentence(title, Sort.ROUND, more=more))
        self.turn_end, self.scores_at_turn_end = len(self.found), scores

    def _events(self, kind: type, run: list[Any], passage: Passage) -> Iterator[Sentence]:
        rules, catalog = self.rules, self.rules.catalog
        if kind is Moved:
            landmarks = Landmarks(self.state.game, passage.after.contents)
            shuffled = [each.spot for each in passage.events if isinstance(each, Shuffled)]
            movements = Movements(self.schema, self.observer, landmarks)
            yield from movements.told(run, self.actor, shuffled)
        elif kind is TurnBegan:
            self.actor, self.is_dealing = None, self.is_set_up
        elif kind is Reset:
            self.is_dealing = self.was_reset = True
            every = (spot.label for spot in self.schema.spots)
            yield told("all pieces go back to where they started", every)
        elif kind is RoundBegan:
            labels = (results.round_label(rules, each.name) for each in run)
            yield from (told(f"a new {label} begins", is_detail=True) for label in labels)
        elif kind is Rolled:
            yield from self._rolls(run)
        elif kind is AbilityUsed:
            for (holder, name), uses in itertools.groupby(run, partial(_use, catalog)):
                names = [name for _ in uses]
                whose = "the" if holder is None else f"{seat(holder)}’s"
                verb = "take" if names[1:] else "takes"
                yield told(f"{whose} {kinds(names, article=False)} {verb} effect")
        elif kind is Shuffled:
            piles = listed(dict.fromkeys(place(rules, each.spot) for each in run))
            text = f"{piles} {'are' if len(run) > 1 or is_plural(piles) else 'is'} shuffled"
            yield told(text, (each.spot.label for each in run), is_detail=True)
        elif kind is Shown:
            for _, spot in sorted({each.spot.id: each.spot for each in run}.items()):
                shown = [catalog.group(each.piece).kind.name for each in run if each.spot is spot]
                verb = "is" if len(shown) == 1 else "are"
                yield told(f"{kinds(shown)} {verb} shown in {place(rules, spot)}", [spot.label])
        elif kind is Stated:
            yield from (told(reworded(self.schema, each.text)) for each in run)
        elif kind is Narrated:
            for line in (each.text for each in run if each.text and not each.is_ending):
                yield Sentence(capital(reworded(self.schema, line, seats=False)), Sort.WORDS)
        else:
            yield told("more happens than the log can hold")

    def _rolls(self, run: list[Rolled]) -> Iterator[Sentence]:
        """Dice that are rolled one after another are one roll."""
        for roll in run:
            who = "The table" if roll.seat is None else seat(roll.seat)
            faces, last = [roll.face], self.found[-1] if self.found else None
            if last and last.sort is Sort.ROLL and last.text.startswith(who):
                faces = [*self.found.pop().more["faces"], roll.face]
            text = f"{who} rolls {listed(map(str, faces))}."
            yield Sentence(text, Sort.ROLL, more={"faces": faces})
