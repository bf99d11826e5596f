"""A move's events as words: its full text, its text for others, and what happened."""

from __future__ import annotations

import functools
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from kibitz.language.forms import Template
from kibitz.language.model import Action
from kibitz.language.syntax import Expr, Name
from kibitz.plurals import plural
from kibitz.runtime.compiled import announcements
from kibitz.runtime.compiled.machine_code import from_thousandths
from kibitz.runtime.events import (
    AbilityUsed,
    ActionTaken,
    Announced,
    Committed,
    Event,
    Events,
    Moved,
    Reset,
    Rolled,
    RoundBegan,
    RoundEnded,
    Said,
    Sealed,
    Shown,
    Shuffled,
    TurnBegan,
    Unsealed,
    before,
)
from kibitz.schema import Location, Mention, Schema

Run = tuple[str, ...]  # words that may be typed in any order
Word = tuple[Mention, str | None, str]  # its word, or None if unseen; and what an unseen piece is


@dataclass(frozen=True)
class Spelling:
    runs: tuple[Run, ...]
    certain: tuple[str, ...]  # words that the finished move will contain

    @property
    def text(self) -> str:
        return " ".join("".join(" ".join(run) for run in self.runs).split())


class Notation:
    def __init__(self, schema: Schema) -> None:
        self.schema, catalog = schema, schema.rules.catalog
        self.kinds = [group.kind.name if group else "" for group in catalog.group_of]
        self._backs = [schema.backs.get(kind, "").replace("_", " ") for kind in self.kinds]
        self._nouns = [catalog.noun(spot.holds) for spot in schema.spots]
        self._remembered = functools.lru_cache(1 << 14)(lambda words: self.spell(words).text)
        self._anonymous = functools.lru_cache(1 << 14)(self._as_first_copy)
        self._said = functools.lru_cache(1 << 14)(Said)

    def word(self, mention: Mention, n: int, variant: int = 0, source: int = 0) -> str:
        match mention.form:
            case "number":
                return str(n)
            case "decimal":
                return str(from_thousandths(n))
            case "truth":
                return "true" if n else "false"
            case _ if n < 0:
                return "" if mention.blank is not None else "none"
            case "piece":
                suffix = f"#{variant + 1}" * bool(variant)
                suffix += f"@{mention.labels[source - 1]}" if source else ""
                owner = self.schema.rules.catalog.group(n).owner or 0
                return f"p{owner + 1}." * ("owner" in mention.says) + self.kinds[n] + suffix
            case "cell":
                return self.schema.locations[-1 - n].cell_name
            case "place":
                return self.schema.spots[n].label
            case "player":
                return f"p{n + 1}"
            case "word":
                return self.schema.words[n]
            case "label":
                return mention.labels[n]
        return str(n + 1)  # a row or a column

    def spell(
        self, events: Events, observer: int | None = None, *, partial: bool = False
    ) -> Spelling:
        """Spell a move for an observer, or in full.

        A `partial` one is spelt by its choices alone.
        """
        action: Action | None = None
        said: list[Word] = []
        for event in events:
            if type(event) is Said:
                mention, n = event.mention, event.value
                is_piece = mention.form == "piece" and n >= 0
                # A source is named only if the kind is in another too, which may be a hidden one.
                source = event.source if observer is None or mention.says else 0
                word: str | None = self.word(mention, n, event.variant, source)
                if observer is not None and not event.is_known_to(observer):
                    word = self.kinds[n] if is_piece and _shown(events, n, observer) else None
                said.append((mention, word, self._backs[n] or mention.noun if is_piece else ""))
            elif type(event) is ActionTaken:
                action = event.action
            elif type(event) is Committed:
                break
            elif type(event) is Sealed and observer is not None:
                return Spelling((("a sealed choice",),), ())
        notation = action.notation if action and not partial else None
        runs: list[Run] = [(action.name,)] if action and not notation else []
        if action and notation:
            runs += _filled_in(action, said)
        chosen = [e for e in said if e[0].blank is None and not (notation and e[0].in_notation)]
        for position, (name, run) in enumerate(_by_choice(chosen)):
            first = not position and not notation
            title = "" if first and action else name.replace("_", " ")
            runs += [(f"{'' if first else ','} {title} ",), _run(run)]
        return Spelling(tuple(runs), tuple(_certain(action, said)))

    def text(self, events: Events) -> str:
        """The full text. The same few moves come up again and again, so it is remembered."""
        kinds = list(map(type, events))
        said = events[: kinds.index(Committed)] if Committed in kinds else events
        return self._remembered(self.anonymous(said))

    def anonymous(self, events: Events) -> Events:
        """The same words, with each piece as its first copy, which says nothing of the deal."""
        return tuple([self._anonymous(each) for each in events if type(each) in _SPOKEN])

    def _as_first_copy(self, event: Event) -> Event:
        if type(event) is not Said or event.value < 0 or event.mention.form != "piece":
            return event
        first = self.schema.rules.catalog.group(event.value).first
        return self._said(event.mention, first, event.seers, event.variant, event.source)

    def happenings(self, events: Events, observer: int) -> tuple[str, ...]:
        told = [
            each
            for each in events
            if type(each) in _TOLD and (type(each) is Moved or each.is_known_to(observer))
        ]
        runs = itertools.groupby(told, type)
        said = (self.told_of(kind, list(run), events, observer) for kind, run in runs)
        return tuple(itertools.chain.from_iterable(said))

    def told_of(self, kind: type, run: list[Any], events: Events, observer: int) -> Iterator[str]:
        """The lines for a run of events of one kind, which are among a move's `events`."""
        if kind is Announced:
            return self._announced(run, events, observer)
        return self._tell(kind, run, observer)

    def _announced(self, run: list[Any], events: Events, observer: int) -> Iterator[str]:
        """The move's choices, such as a player or a colour, stand in for their names."""
        own = before(TurnBegan, events)
        words = [each for each in own if type(each) is Said and each.mention.blank is None]
        times = Counter(each.mention.name for each in words)
        chosen = {
            each.mention.name: self._referred_to(each)
            for each in words
            if times[each.mention.name] == 1
            and (each.mention.form == "piece" or each.is_known_to(observer))
            and run[0] in own
            and Sealed not in map(type, own)
        }
        return announcements.in_words(self.schema.rules, run, chosen, self.word)

    def _referred_to(self, choice: Said) -> str:
        mention = choice.mention
        if mention.form == "piece":
            return f"the chosen {mention.noun}"
        if mention.is_position:
            return f"{self.schema.spots[choice.source].label} number {choice.value}"
        return self.word(mention, choice.value).replace("_", " ")

    def _tell(self, kind: type, run: list[Any], observer: int) -> Iterator[str]:
        """Say what happened in a run of events of one kind."""
        if kind is Reset:
            yield "all pieces go back to where they started"
        elif kind is Rolled:
            for seat, rolls in itertools.groupby(run, lambda roll: roll.seat):
                faces = ", ".join(str(roll.face) for roll in rolls)
                yield ("" if seat is None else f"p{seat + 1} ") + f"rolled {faces}"
        elif kind in (RoundBegan, RoundEnded):
            line = "a new {} begins" if kind is RoundBegan else "the {} ends"
            yield from (line.format(each.name.replace("_", " ")) for each in run)
        elif kind is AbilityUsed:
            for seat, uses in itertools.groupby(run, lambda use: use.holder):
                who = "the table" if seat is None else f"p{seat + 1}"
                yield f"{who} uses {_listed([self.kinds[use.piece] for use in uses])}"
        elif kind is Shuffled:
            yield f"shuffled {', '.join(each.spot.label for each in run)}"
        elif kind is Unsealed:
            for (seat, mention), picks in itertools.groupby(run, lambda e: (e.seat, e.mention)):
                words = sorted(self.word(mention, pick.value) for pick in picks)
                yield f"p{seat + 1} chose {mention.name} {' '.join(words)}"
        elif kind is Shown:
            for _, spot in sorted({each.spot.id: each.spot for each in run}.items()):
                shown = sorted(self.kinds[each.piece] for each in run if each.spot is spot)
                yield f"{spot.label} shows {_listed(shown)}"
        else:
            routes: dict[tuple[Location, Location], list[tuple[int, int]]] = {}
            for each in run:
                known = each.seers >> observer & 1
                routes.setdefault((each.source, each.destination), []).append((each.piece, known))
            for (source, destination), pieces in routes.items():
                seen = sorted(self.kinds[piece] for piece, known in pieces if known)
                unseen = Counter(
                    self._backs[p] or self._nouns[source.spot.id]
                    for p, known in pieces
                    if not known
                )
                what = _listed(seen, (plural(n, noun) for noun, n in sorted(unseen.items())))
                yield f"{what} from {source.label} to {destination.label}"


_SPOKEN = frozenset({ActionTaken, Said, Sealed})
_TOLD = frozenset({Shown, Unsealed, Moved, Shuffled, Rolled, Reset})
_TOLD |= {AbilityUsed, Announced, RoundBegan, RoundEnded}


def _listed(kinds: list[str], more: Iterable[str] = ()) -> str:
    counted = (kind if n == 1 else f"{kind} x{n}" for kind, n in Counter(kinds).items())
    return ", ".join([*counted, *more])


def _shown(events: Events, piece: int, observer: int) -> bool:
    """Whether the observer saw this piece later in the move, before a shuffle lost track of it."""
    seen = (each for each in before(Shuffled, events) if isinstance(each, Moved | Shown))
    return any(each.piece == piece and each.is_known_to(observer) for each in seen)


def _by_choice(words: list[Word]) -> Iterator[tuple[str, list[Word]]]:
    """Each choice's name and words. A set that is chosen again has no name, unless it is a meld."""
    for name, same in itertools.groupby(words, lambda word: word[0].name):
        sets: list[list[Word]] = []
        for word in same:
            if word[0].begins or not sets:
                sets.append([])
            sets[-1].append(word)
        for position, each in enumerate(sets):
            yield name if not position or each[0][0].begins == "meld" else "", each


def _run(said: Iterable[Word]) -> Run:
    said = list(said)
    unseen = Counter(noun for _, word, noun in said if word is None)
    hidden = (plural(n, noun) if noun else "?" for noun, n in sorted(unseen.items()))
    return (*(word for _, word, _ in said if word), *hidden)


def _filled_in(action: Action, said: list[Word]) -> Iterator[Run]:
    """The action's notation with its blanks filled: once, or once for each round of a loop."""
    for number, words in enumerate(_rounds(said) if action.repeats_notation else [said]):
        yield from [(" ",)] * bool(number)
        for blank, part in enumerate(_parts(action)):
            yield (part,) if isinstance(part, str) else _run(_filling(blank, part, words))


def _parts(action: Action) -> Template:
    return (action.notation or ())[: -1 if action.repeats_notation else None]


def _rounds(said: list[Word]) -> list[list[Word]]:
    """Split the words wherever a blank is filled afresh. A choice goes with the blank after it."""
    rounds, waiting, filled = [list[Word]()], list[Word](), list[int]()
    for word in said:
        waiting.append(word)
        if (blank := word[0].blank) is not None:
            if blank in filled and blank != filled[-1]:
                rounds, filled = [*rounds, []], []
            rounds[-1] += waiting
            waiting, filled = [], [*filled, blank]
    rounds[-1] += waiting
    return rounds


def _filling(blank: int, part: Expr, said: list[Word]) -> list[Word]:
    """The words for a blank. Chosen pieces are spelt as picked, which says which of their kind."""
    filled = [each for each in said if each[0].blank == blank]
    picks = [e for e in said if e[0].in_notation and (e[0].name, e[0].form) == (part.text, "piece")]
    return picks if picks and filled else filled


def _certain(action: Action | None, said: list[Word]) -> Iterator[str]:
    notation = _parts(action) if action else ()
    if action and not notation:
        yield action.name
    yield from (part.strip() for part in notation if isinstance(part, str))
    quoted = {part.name for part in notation if isinstance(part, Name)}
    for mention, word, _ in said:
        if not word:
            continue
        if mention.blank is not None:
            # A set's blank is filled only once the set is whole, so its picks speak for it.
            yield from [word] * (mention.form != "piece")
        elif not (notation and mention.in_notation):
            yield word
        elif mention.name in quoted and mention.form == "piece" and word != "none":
            yield word.partition("@")[0].partition("#")[0]
