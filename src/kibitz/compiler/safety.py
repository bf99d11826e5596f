"""Where look-ahead can stop early, because nothing before the next stop could refuse the move."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator

from kibitz import ir
from kibitz.compiler.flow import Flow
from kibitz.compiler.frames import Frames
from kibitz.errors import Problem
from kibitz.lowering.questions import QuestionSite


def _onward(block: ir.Block) -> tuple[ir.Block, ...]:
    """Where look-ahead may go next."""
    exit_ = block.exit
    match exit_.kind:
        case "stop":
            return ()
        case "pause":
            return exit_.targets[1:]
        case "try":
            return exit_.targets[:2]
    return exit_.targets


def _can_refuse(exit_: ir.Exit) -> bool:
    return exit_.kind == "refuse" or (exit_.kind == "pause" and not exit_.detail.never_empty)


class Safety:
    def __init__(self, flow: Flow) -> None:
        blocks = list(ir.reachable(flow.entry))
        self._before: dict[ir.Block, list[ir.Block]] = {block: [] for block in blocks}
        for block in blocks:
            for target in _onward(block):
                self._before[target].append(block)
        self.may_refuse = self._leading_to(_can_refuse, "")
        self.unsafe = self.may_refuse | self._leading_to(lambda e: e.kind == "idle", "change")
        if not flow.cx.fast:
            self.may_refuse = self.unsafe = set(blocks)

    def is_costly(self, question: QuestionSite) -> bool:
        """Whether look-ahead from this question can go on to change the position."""
        ahead = _foreseen([question.resume]) & self.unsafe
        return any(
            block.exit.kind == "change" and block.exit.targets[0] in self.may_refuse
            for block in ahead
        )

    def _leading_to(self, is_goal: Callable[[ir.Exit], bool], barrier: str) -> set[ir.Block]:
        waiting = [block for block in self._before if is_goal(block.exit)]
        found = set(waiting)
        while waiting:
            for earlier in self._before[waiting.pop()]:
                if earlier not in found and earlier.exit.kind != barrier:
                    found.add(earlier)
                    waiting.append(earlier)
        return found


def outran_first_release(flow: Flow, frames: Frames) -> bool:
    """Whether release 0.1.0 gave up on some move's look-ahead, and called the move legal.

    It looked as deep as its stack allowed. This bound is part of fingerprints, so it is frozen.
    """
    deepest = min(250, 400_000 // (1000 + 8 * flow.cx.catalog.size))
    for question in frames.questions:
        if question.repeats > deepest:
            exits = [block.exit for block in _foreseen([question.resume])]
            if any(e.detail is question for e in exits) and any(e.kind == "refuse" for e in exits):
                return True
    return False


def _foreseen(starts: list[ir.Block]) -> set[ir.Block]:
    """All that look-ahead can reach from these."""
    found, waiting = set(starts), list(starts)
    while waiting:
        fresh = [block for block in _onward(waiting.pop()) if block not in found]
        found.update(fresh)
        waiting += fresh
    return found


def problems(flow: Flow, frames: Frames) -> Iterator[Problem]:
    cx, blocks = flow.cx, list(ir.reachable(flow.entry))
    foreseen = _foreseen([question.resume for question in frames.questions])
    refusals = [block for block in blocks if block.exit.kind == "refuse"]
    late = {b.exit.detail for b in refusals} - {b.exit.detail for b in refusals if b in foreseen}
    for problem, code in cx.failures.items():
        if code in late and code in cx.requirements:
            why = "it comes after chance or something hidden, or outside any move"
            fix = 'move it earlier, or write "if"'
            yield Problem(
                f'this "require" is too late to refuse anything: {why}; {fix}', problem.span
            )
    yield from cx.secrecy.problems(_kept_at(blocks, frames))


def _kept_at(blocks: list[ir.Block], frames: Frames) -> dict[int, set[int]]:
    """For each register that outlives a move, where its questions stand among the stops."""
    first_stop: dict[int, int] = {}
    stops = [block.exit for block in blocks if block.exit.kind == "stop" and block.exit.detail]
    for stop in sorted(stops, key=lambda exit_: -exit_.detail):
        first_stop.update({each.serial: stop.detail for each in frames.liveness.at(*stop.targets)})
    asked = [q for q in frames.questions if not q.only_tried]
    pauses = [(q.after_stops, frames.liveness.at(q.offer, q.resume)) for q in asked]
    for call, pushed, marks in frames.stack.pushes if frames.stack else ():
        for register in pushed if "stop" in marks else ():
            earlier = first_stop.get(register.serial, call.after_stops)
            first_stop[register.serial] = min(earlier, call.after_stops)
        if "pause" in marks:
            pauses.append((call.after_stops, pushed))
    found: dict[int, set[int]] = defaultdict(set)
    for after_stops, registers in pauses:
        for serial in (each.serial for each in registers if each.serial in first_stop):
            found[serial].add(max(after_stops, first_stop[serial]))
    return found
