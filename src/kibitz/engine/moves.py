"""Whole moves: listing them, finding one from its text, and saying why there is none.

A choice of any cards from a hand of 30 is a billion moves, so all of this work is bounded.
"""

from __future__ import annotations

import contextlib
import difflib
import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING

from kibitz.engine import typed_moves
from kibitz.engine.native import Entries
from kibitz.engine.notation import Spelling
from kibitz.engine.typed_moves import folded as folded
from kibitz.errors import IllegalMove, KibitzError

if TYPE_CHECKING:
    from kibitz.engine.game import Game

MAX_MOVES = 50_000

_LISTED_UNCOUNTED = 500  # moves; a longer list is counted first, which is ten times as quick
_PLAINLY_FOLLOWED = 100  # answers that fit a text, before the search is narrowed
_MOST_TRIED = 2 * MAX_MOVES  # answers, in a narrowed search
_MOST_COMPARED, _FEW_COMPARED = 2500, 100  # moves, to find those nearest to a text


class TooManyMoves(KibitzError):
    def __init__(self) -> None:
        super().__init__(
            f"there are more than {MAX_MOVES:,} legal moves here, too many to list; "
            "go question by question, with answers()"
        )


class _OverBudget(Exception):
    pass


@dataclass(frozen=True)
class Line:
    """A run of answers to the end of a move, or to where a rule stopped it."""

    answers: tuple[int, ...]
    spelling: Spelling
    code: int


def _has_ended(game: Game, block: bytes, code: int) -> bool:
    return code < 0 or not game._native.number(block, "unsettled")


def lines(
    game: Game,
    block: bytes,
    entries: Entries,
    wanted: Callable[[Spelling], bool] | None = None,
    listing: str = "legal",
) -> Iterator[Line]:
    """Each move, lazily, in the order of its answers. The caller bounds how many it takes."""
    native = game._native
    waiting: list[tuple[bytes, Entries, tuple[int, ...], int]] = [(block, entries, (), 0)]
    while waiting:
        block, entries, answers, code = waiting.pop()
        finished = bool(answers) and _has_ended(game, block, code)
        if wanted or finished:
            spelling = game._notation.spell(entries)
            if wanted and not wanted(spelling):
                continue
            if finished:
                yield Line(answers, spelling, code)
                continue
        legal, code = native.listed(block, listing)
        if code < 0 and answers:
            yield Line(answers, game._notation.spell(entries), code)
        for answer in reversed(legal):
            after, code, more = native.answered(block, answer)
            waiting.append((after, entries + more, (*answers, answer), code))


def every(game: Game, block: bytes, entries: Entries) -> Iterator[Line]:
    """All the moves, or `TooManyMoves`."""
    for listed, line in enumerate(lines(game, block, entries)):
        if listed == _LISTED_UNCOUNTED and count(game, block, MAX_MOVES) > MAX_MOVES:
            raise TooManyMoves
        yield line


def count(game: Game, block: bytes, most: int) -> int:
    """How many moves there are, without spelling them; `most + 1` if there are more.

    Every legal answer begins at least one move, so those still waiting count too.
    """
    native = game._native
    waiting = [(block, answer) for answer in native.listed(block)[0]]
    ended = 0
    while waiting and ended + len(waiting) <= most:
        block, code = native.changed("answer", *waiting.pop(), None)
        if _has_ended(game, block, code):
            ended += 1
        else:
            waiting += [(block, answer) for answer in native.listed(block)[0]]
    return min(ended + len(waiting), most + 1)


def examples(game: Game, block: bytes, entries: Entries, most: int) -> list[str]:
    """Some moves, spread over the first answers, with the rest drawn from a fixed seed."""
    native, chooser = game._native, Random(0)
    first = native.listed(block)[0]
    found: dict[tuple[int, ...], str] = {}
    for number in range(most):
        at, said, answers = block, entries, list[int]()
        options = [first[round(number * (len(first) - 1) / (most - 1))]]
        while options:
            answers.append(chooser.choice(options))
            at, code, more = native.answered(at, answers[-1])
            said += more
            options = [] if _has_ended(game, at, code) else native.listed(at)[0]
        found[tuple(answers)] = game._notation.spell(said).text
    return list(dict.fromkeys(found[answers] for answers in sorted(found)))


def _could_become(text: str) -> Callable[[Spelling], bool]:
    return lambda spelling: typed_moves.has_words(text, spelling)


def _fitting(game: Game, block: bytes, entries: Entries, plain: str, among: str) -> Iterator[Line]:
    """The moves that folded text may name; some come twice.

    Following every answer whose words are in the text is exact, but n pieces have 2**n subsets
    and n! orders. So when that takes long, the search is narrowed by where the words stand.
    """
    followed = itertools.count()

    def could(spelling: Spelling) -> bool:
        fits = typed_moves.has_words(plain, spelling)
        if fits and next(followed) > _PLAINLY_FOLLOWED:
            raise _OverBudget
        return fits

    try:
        yield from lines(game, block, entries, could, among)
    except _OverBudget:
        for in_order in (True, False):
            search = _NarrowSearch(game, plain, among, in_order=in_order)
            yield from search.lines(block, entries, (), ())


class _NarrowSearch:
    """Follows only the answers whose words stand where the move so far would put them.

    A set is picked in one order. With `in_order`, the text must list it in that order too. Without,
    the next pick must be the first that is listed, since one that is passed over is lost.
    """

    def __init__(self, game: Game, plain: str, among: str, *, in_order: bool) -> None:
        self._game, self._plain, self._among, self._in_order = game, plain, among, in_order
        self._lists = typed_moves.piece_lists(plain, game._notation)
        self._tried = 0

    def lines(
        self, block: bytes, entries: Entries, answers: tuple[int, ...], picks: tuple[str, ...]
    ) -> Iterator[Line]:
        """`picks` names the pieces so far of a set that is still being picked."""
        game, native = self._game, self._game._native
        words_before = len(game._notation.spell(entries).certain)
        next_pick: dict[int, str] = {}  # by list
        for answer in native.listed(block, self._among)[0]:
            self._tried += 1
            if self._tried > _MOST_TRIED:
                raise IllegalMove(
                    "there are too many moves here to find one by its text; "
                    "make it one answer at a time"
                )
            after, code, more = native.answered(block, answer)
            spelling = game._notation.spell(entries + more)
            if not typed_moves.has_words(self._plain, spelling):
                continue
            if _has_ended(game, after, code):
                yield Line((*answers, answer), spelling, code)
                continue
            runs, picked = spelling.runs, tuple[str, ...]()
            if self._is_picking(after):
                picked = (
                    *picks,
                    *map(typed_moves.piece_name, spelling.certain[words_before:][-1:]),
                )
                runs = runs if self._in_order else runs[:-1]
            if typed_moves.has_runs(self._plain, runs) and self._are_listed(picked, next_pick):
                yield from self.lines(after, entries + more, (*answers, answer), picked)

    def _is_picking(self, block: bytes) -> bool:
        """Whether the pending question is for a further piece of a set."""
        question = self._game._cx.questions.all[self._game._native.number(block, "question") - 1]
        return question.name.startswith("more ")

    def _are_listed(self, picks: tuple[str, ...], next_pick: dict[int, str]) -> bool:
        size, needed = len(picks), Counter(picks)
        if size < 2:
            return True
        if self._in_order:
            spans = (each[at : at + size] for each in self._lists for at in range(len(each)))
            return list(picks) in spans
        holding = (n for n, each in enumerate(self._lists) if needed <= Counter(each))
        return picks[-1] in [next_pick.setdefault(n, picks[-1]) for n in holding]


def find(game: Game, block: bytes, entries: Entries, text: str) -> Line | None:
    """The move that the text names.

    Letter case, commas and the order within a set of pieces do not matter. Nor do accents, unless
    they tell two moves apart.
    """
    plain, named = folded(text), dict[tuple[int, ...], Line]()
    for line in _fitting(game, block, entries, plain, "legal"):
        if line.spelling.text == text:
            return line
        if typed_moves.names(plain, line.spelling):
            named[line.answers] = line
    close, typed = list(named.values()), typed_moves.words(text)
    for arranged in (sorted, list):  # the same accents, and then the same order too
        if len(close) > 1:
            close = [
                line
                for line in close
                if arranged(typed_moves.words(line.spelling.text)) == arranged(typed)
            ]
    return close[0] if len(close) == 1 else None


def why_not(game: Game, block: bytes, entries: Entries, text: str) -> str:
    """The rule that refuses the text's move, or else the legal moves that are most like it."""
    plain, native = folded(text), game._native
    refused = [
        line
        for line in _fitting(game, block, entries, plain, "candidates")
        if native.is_refusal(line.code) and any(line.spelling.certain)
    ]
    exact = [line for line in refused if typed_moves.left_over(plain, line.spelling.runs) == ""]
    unread = [
        line for line in refused if len(line.answers) == 1 and len(line.spelling.certain) == 1
    ]
    for line in exact or unread:
        return native.program.problem(line.code).message
    if is_crowded := count(game, block, _MOST_COMPARED) > _MOST_COMPARED:
        legal = _alike(game, block, entries, plain) or examples(game, block, entries, _FEW_COMPARED)
    else:
        legal = [line.spelling.text for line in lines(game, block, entries)]
    is_all = len(legal) <= 8 and not is_crowded
    near = legal if is_all else difflib.get_close_matches(text, legal, n=4, cutoff=0)
    listed = ", ".join(f'"{move}"' for move in near)
    action = game._rules.actions.get(plain.partition(" ")[0])
    rule = f"{game._rules.fill(action.text)} " if action and action.text else ""
    return f"{rule}The {'' if is_all else 'nearest '}legal moves are {listed}"


def _alike(game: Game, block: bytes, entries: Entries, plain: str) -> list[str]:
    """The first few moves that use only whole words of the text."""
    tried, spaced, found = itertools.count(), f" {plain} ", list[str]()

    def could(spelling: Spelling) -> bool:
        if next(tried) > _MOST_COMPARED or len(found) == _FEW_COMPARED:
            raise _OverBudget
        return all(f" {folded(word)} " in spaced for word in spelling.certain[-1:] if word)

    with contextlib.suppress(_OverBudget):
        for line in lines(game, block, entries, could):
            found.append(line.spelling.text)
    return found
