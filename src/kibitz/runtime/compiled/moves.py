"""Whole moves: listing them, finding one from its text, and saying why there is none.

A choice of any cards from a hand of 30 is a billion moves, so all of this work is bounded.
"""

from __future__ import annotations

import contextlib
import difflib
import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from random import Random
from typing import NamedTuple

from kibitz.errors import IllegalMove, Problem
from kibitz.runtime.compiled import typed_moves
from kibitz.runtime.compiled.notation import Spelling
from kibitz.runtime.compiled.partial_move import CompiledMove
from kibitz.runtime.positions import MAX_MOVES, TooManyMoves
from kibitz.runtime.typed_text import folded, words

_LISTED_UNCOUNTED = 500  # moves; a longer list is counted first, which is ten times as quick
_PLAINLY_FOLLOWED = 100  # answers that fit a text, before the search is narrowed
_MOST_TRIED = 2 * MAX_MOVES  # answers, in a narrowed search
_MOST_COMPARED, _FEW_COMPARED = 2500, 100  # moves, to find those nearest to a text
_MOST_REFUSALS = 3  # that are given for a game that is stuck


class _OverBudget(Exception):
    pass


class Line(NamedTuple):
    """A run of answers to the end of a move, or to where a rule stopped it."""

    answers: tuple[int, ...]
    spelling: Spelling
    code: int


def lines(
    start: CompiledMove, wanted: Callable[[Spelling], bool] | None = None, listing: str = "legal"
) -> Iterator[Line]:
    """Each move, lazily, in the order of its answers. The caller bounds how many it takes.

    Unless some are `wanted`, an action with a `most` step has one for each position that results.
    """
    listed, waiting = start.game.entry_points.listed, list[tuple[CompiledMove, int]]()
    reached, merges = set[Hashable](), start.game.merges_moves and not wanted

    def moves() -> Iterator[CompiledMove]:
        yield start
        while waiting:
            before, answer = waiting.pop()
            if merges:
                if (key := before.outcome(answer)) in reached:
                    continue
                reached.add(key)
            yield before.after(answer)

    for move in moves():
        if wanted or move.finished:
            spelling = move.spelling()
            if wanted and not wanted(spelling):
                continue
            if move.finished:
                yield Line(move.answers, spelling, move.code)
                continue
        legal, code = listed(move.block, listing)
        if code < 0 and move.answers:
            yield Line(move.answers, move.spelling(), code)
        waiting += [(move, answer) for answer in reversed(legal)]


def every(start: CompiledMove) -> Iterator[Line]:
    """All the moves, or `TooManyMoves`."""
    for listed, line in enumerate(lines(start)):
        if listed == _LISTED_UNCOUNTED and count(start, MAX_MOVES) > MAX_MOVES:
            raise TooManyMoves
        yield line


def count(start: CompiledMove, most: int) -> int:
    """How many moves there are, without spelling them; `most + 1` if there are more.

    Every legal answer begins at least one move, so those still waiting count too.
    """
    points = start.game.entry_points
    if start.game.merges_moves:
        return sum(1 for _ in itertools.islice(lines(start), most + 1))
    waiting = [(start.block, answer) for answer in start.legal(lenient=True)]
    ended = 0
    while waiting and ended + len(waiting) <= most:
        block, code = points.changed("answer", *waiting.pop(), None)
        if code < 0 or not points.mid_move(block):
            ended += 1
        else:
            waiting += [(block, answer) for answer in points.listed(block)[0]]
    return min(ended + len(waiting), most + 1)


def examples(start: CompiledMove, most: int) -> list[str]:
    """Some moves, spread over the first answers, with the rest drawn from a fixed seed."""
    first, chooser = start.legal(lenient=True), Random(0)
    found: dict[tuple[int, ...], str] = {}
    for number in range(most):
        move, options = start, [first[round(number * (len(first) - 1) / (most - 1))]]
        while options:
            move = move.after(chooser.choice(options))
            options = [] if move.finished else move.legal(lenient=True)
        found[move.answers] = move.text
    return list(dict.fromkeys(found[answers] for answers in sorted(found)))


def _following(
    start: CompiledMove, plain: str, among: str, most: int, *, all_count: bool
) -> Iterator[Line]:
    """The moves whose words are in folded text, until `most` answers have fitted, or been tried."""
    followed = itertools.count()

    def could(spelling: Spelling) -> bool:
        fits = typed_moves.has_words(plain, spelling)
        if (fits or all_count) and next(followed) > most:
            raise _OverBudget
        return fits

    return lines(start, could, among)


def find_exactly(start: CompiledMove, text: str, most_tried: int) -> Line | None:
    """The legal move that the text spells exactly, or None if it is not soon found."""
    with contextlib.suppress(_OverBudget):
        for line in _following(start, folded(text), "legal", most_tried - 1, all_count=True):
            if line.spelling.text == text:
                return line
    return None


def _fitting(start: CompiledMove, plain: str, among: str) -> Iterator[Line]:
    """The moves that folded text may name; some come twice.

    Following every answer whose words are in the text is exact, but n pieces have 2**n subsets
    and n! orders. So when that takes long, the search is narrowed by where the words stand.
    """
    try:
        yield from _following(start, plain, among, _PLAINLY_FOLLOWED, all_count=False)
    except _OverBudget:
        for in_order in (True, False):
            yield from _NarrowSearch(start, plain, among, in_order=in_order).lines(start, ())


class _NarrowSearch:
    """Follows only the answers whose words stand where the move so far would put them.

    A set is picked in one order. With `in_order`, the text must list it in that order too. Without,
    the next pick must be the first that is listed, since one that is passed over is lost.
    """

    def __init__(self, start: CompiledMove, plain: str, among: str, *, in_order: bool) -> None:
        self._plain, self._among, self._in_order = plain, among, in_order
        self._lists = typed_moves.piece_lists(plain, start.game.notation)
        self._tried = 0

    def lines(self, move: CompiledMove, picks: tuple[str, ...]) -> Iterator[Line]:
        """The moves that go on from this one. `picks` are the pieces of a set that is under way."""
        words_before = len(move.spelling().certain)
        next_pick: dict[int, str] = {}  # by list
        for answer in move.game.entry_points.listed(move.block, self._among)[0]:
            self._tried += 1
            if self._tried > _MOST_TRIED:
                raise IllegalMove(
                    "there are too many moves here to find one by its text; "
                    "make it one answer at a time"
                )
            after = move.after(answer)
            spelling = after.spelling()
            if not typed_moves.has_words(self._plain, spelling):
                continue
            if after.finished:
                yield Line(after.answers, spelling, after.code)
                continue
            runs, picked = spelling.runs, tuple[str, ...]()
            if after.question.continues is not None:
                picked = (
                    *picks,
                    *map(typed_moves.piece_name, spelling.certain[words_before:][-1:]),
                )
                runs = runs if self._in_order else runs[:-1]
            if typed_moves.has_runs(self._plain, runs) and self._are_listed(picked, next_pick):
                yield from self.lines(after, picked)

    def _are_listed(self, picks: tuple[str, ...], next_pick: dict[int, str]) -> bool:
        size, needed = len(picks), Counter(picks)
        if size < 2:
            return True
        if self._in_order:
            spans = (each[at : at + size] for each in self._lists for at in range(len(each)))
            return list(picks) in spans
        holding = (n for n, each in enumerate(self._lists) if needed <= Counter(each))
        return picks[-1] in [next_pick.setdefault(n, picks[-1]) for n in holding]


def find(start: CompiledMove, text: str) -> Line | None:
    """The move that the text names.

    Letter case, commas and the order within a set of pieces do not matter. Nor do accents, unless
    they tell two moves apart. An edge, a corner or a link may have any of its names.
    """
    usual = typed_moves.with_usual_names(text, start.game.rules)
    return _named(start, text) or (_named(start, usual) if usual != text else None)


def _named(start: CompiledMove, text: str) -> Line | None:
    plain, named = folded(text), dict[str | tuple[int, ...], Line]()
    for line in _fitting(start, plain, "legal"):
        if line.spelling.text == text:
            return line
        if typed_moves.names(plain, line.spelling):
            # Under a `most`, a move can be reached by several runs of answers.
            named.setdefault(line.spelling.text if start.game.merges_moves else line.answers, line)
    close, typed = list(named.values()), words(text)
    for arranged in (sorted, list):  # the same accents, and then the same order too
        if len(close) > 1:
            close = [
                line for line in close if arranged(words(line.spelling.text)) == arranged(typed)
            ]
    return close[0] if len(close) == 1 else None


def why_not(start: CompiledMove, text: str) -> str:
    """The rule that refuses the text's move, or else the legal moves that are most like it."""
    text = typed_moves.with_usual_names(text, start.game.rules)
    plain, game = folded(text), start.game
    refused = [
        line
        for line in _fitting(start, plain, "candidates")
        if game.program.is_refusal(line.code) and any(line.spelling.certain)
    ]
    exact = [line for line in refused if typed_moves.left_over(plain, line.spelling.runs) == ""]
    unread = [
        line for line in refused if len(line.answers) == 1 and len(line.spelling.certain) == 1
    ]
    for line in exact or unread:
        return game.program.problem(line.code).message
    if is_crowded := count(start, _MOST_COMPARED) > _MOST_COMPARED:
        legal = _alike(start, plain) or examples(start, _FEW_COMPARED)
    else:
        legal = [line.spelling.text for line in lines(start)]
    is_all = len(legal) <= 8 and not is_crowded
    near = legal if is_all else difflib.get_close_matches(text, legal, n=4, cutoff=0)
    listed = ", ".join(f'"{move}"' for move in near)
    action = game.rules.actions.get(plain.partition(" ")[0])
    rule = f"{game.rules.fill(action.text)} " if action and action.text else ""
    return f"{rule}The {'' if is_all else 'nearest '}legal moves are {listed}"


def refusals(start: CompiledMove) -> list[Problem]:
    """The first few rules that refuse a move here, each with one move that it refuses."""
    program, tried, found = start.game.program, itertools.count(), dict[int, Problem]()

    def could(_: Spelling) -> bool:
        if next(tried) > _MOST_COMPARED or len(found) == _MOST_REFUSALS:
            raise _OverBudget
        return True

    with contextlib.suppress(_OverBudget):
        for line in lines(start, could, "candidates"):
            if program.is_refusal(line.code) and line.code not in found:
                problem, move = program.problem(line.code), line.spelling.text
                found[line.code] = Problem(f'"{move}" is refused: {problem.message}', problem.span)
    return list(found.values())


def _alike(start: CompiledMove, plain: str) -> list[str]:
    """The first few moves that use only whole words of the text."""
    tried, spaced, found = itertools.count(), f" {plain} ", list[str]()

    def could(spelling: Spelling) -> bool:
        if next(tried) > _MOST_COMPARED or len(found) == _FEW_COMPARED:
            raise _OverBudget
        return all(f" {folded(word)} " in spaced for word in spelling.certain[-1:] if word)

    with contextlib.suppress(_OverBudget):
        for line in lines(start, could):
            found.append(line.spelling.text)
    return found
