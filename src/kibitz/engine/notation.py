"""The log of a move as words: its full text, its text for others, and what happened."""

from __future__ import annotations

import functools
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from kibitz.engine.native import Entries, from_thousandths
from kibitz.language.model import Action
from kibitz.language.syntax import Expr, Name
from kibitz.lowering.context import Context
from kibitz.lowering.knowledge import back_of
from kibitz.lowering.log import Entry
from kibitz.lowering.mentions import SOURCES, Mention

Run = tuple[str, ...]  # words that may be typed in any order
Said = tuple[Mention, str | None, str]  # its word, or None if unseen; and what an unseen piece is


@dataclass(frozen=True)
class Spelling:
    runs: tuple[Run, ...]
    certain: tuple[str, ...]  # words that the finished move will contain

    @property
    def text(self) -> str:
        return " ".join("".join(" ".join(run) for run in self.runs).split())


def plural(count: int, noun: str) -> str:
    name, bracket, back = noun.partition(" (")
    ending = "" if count == 1 else "es" if name.endswith(("s", "x", "ch", "sh")) else "s"
    return f"{count} {name}{ending}{bracket}{back}"


class Notation:
    def __init__(self, cx: Context) -> None:
        self.cx = cx
        self.actions = list(cx.rules.actions.values())
        self.mentions = list(cx.mentions.all)
        self.kinds = [group.kind.name if group else "" for group in cx.catalog.group_of]
        self.backs = [back_of(g.kind).replace("_", " ") if g else "" for g in cx.catalog.group_of]
        self.nouns = [cx.catalog.noun(spot.holds) for spot in cx.places.spots]
        self._remembered = functools.lru_cache(1 << 14)(lambda words: self.spell(words).text)

    def word(self, mention: Mention, n: int, qualifier: int = 0) -> str:
        cx = self.cx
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
                variant, source = divmod(qualifier, SOURCES)
                suffix = f"#{variant + 1}" * bool(variant)
                return self.kinds[n] + suffix + (f"@{mention.labels[source - 1]}" if source else "")
            case "cell":
                return self.place(-1 - n)
            case "place":
                return self.place(n)
            case "player":
                return f"p{n + 1}"
            case "word":
                return cx.words.texts[n]
            case "label":
                return mention.labels[n]
        return str(n + 1)  # a row or a column

    def place(self, number: int) -> str:
        board = self.cx.rules.board
        return (
            board.cells[-1 - number] if board and number < 0 else self.cx.places.spots[number].label
        )

    def spell(
        self, entries: Entries, observer: int | None = None, *, partial: bool = False
    ) -> Spelling:
        """For an observer, or in full. A `partial` move is spelt by its choices alone."""
        action: Action | None = None
        said: list[Said] = []
        for kind, a, n, seers, qualifier in entries:
            if kind == Entry.STOP:
                break
            if kind == Entry.SEALED and observer is not None:
                return Spelling((("a sealed choice",),), ())
            if kind == Entry.ACTION:
                action = self.actions[a]
            elif kind == Entry.WORD:
                mention = self.mentions[a]
                is_piece = mention.form == "piece" and n >= 0
                # A source is named only if the kind is in another too, which may be a hidden one.
                qualifier -= qualifier % SOURCES if observer is not None else 0
                word: str | None = self.word(mention, n, qualifier)
                if observer is not None and not seers >> observer & 1:
                    word = self.kinds[n] if is_piece and _shown(entries, n, observer) else None
                said.append((mention, word, self.backs[n] or mention.noun if is_piece else ""))
        notation = action.notation if action and not partial else None
        runs: list[Run] = [(action.name,)] if action and not notation else []
        for blank, part in enumerate(notation or ()):
            runs.append((part,) if isinstance(part, str) else _run(_filling(blank, part, said)))
        chosen = [e for e in said if e[0].blank is None and not (notation and e[0].in_notation)]
        for position, (name, run) in enumerate(itertools.groupby(chosen, lambda e: e[0].name)):
            first = not position and not notation
            title = "" if first and action else name.replace("_", " ")
            runs += [(f"{'' if first else ','} {title} ",), _run(run)]
        return Spelling(tuple(runs), tuple(_certain(action, said)))

    def text(self, entries: Entries) -> str:
        """The full text. The same few moves come up again and again, so it is remembered."""
        kinds = [entry[0] for entry in entries]
        said = entries[: kinds.index(Entry.STOP)] if Entry.STOP in kinds else entries
        return self._remembered(self.anonymous(said))

    def anonymous(self, entries: Entries) -> Entries:
        """The same words, with each piece as its first copy, which says nothing of the deal."""
        first, word = self.cx.store.group_start.values, Entry.WORD
        found: list[tuple[int, ...]] = []
        for entry in entries:
            if entry[0] == word and entry[2] >= 0 and self.mentions[entry[1]].form == "piece":
                found.append((entry[0], entry[1], first[entry[2]], entry[3], entry[4]))
            elif entry[0] in _SPOKEN:
                found.append(entry)
        return tuple(found)

    def happenings(self, entries: Entries, observer: int) -> tuple[str, ...]:
        found: list[str] = []
        told = [
            e for e in entries if e[0] in _TOLD and (e[0] not in _FOR_SOME or e[3] >> observer & 1)
        ]
        for kind, run in itertools.groupby(told, lambda entry: entry[0]):
            found += self._tell(kind, list(run), observer)
        return tuple(found)

    def _tell(self, kind: int, run: list[tuple[int, ...]], observer: int) -> Iterator[str]:
        if kind == Entry.RESET:
            yield "all pieces go back to where they started"
        elif kind == Entry.ROLL:
            for seat, rolls in itertools.groupby(run, lambda entry: entry[3]):
                faces = ", ".join(str(roll[2]) for roll in rolls)
                yield f"p{seat + 1} " * (seat >= 0) + f"rolled {faces}"
        elif kind == Entry.SHUFFLE:
            yield f"shuffled {', '.join(self.place(entry[1]) for entry in run)}"
        elif kind == Entry.UNSEALED:
            for (seat, number), picks in itertools.groupby(run, lambda e: (e[4], e[1])):
                words = sorted(self.word(self.mentions[number], pick[2]) for pick in picks)
                yield f"p{seat + 1} chose {self.mentions[number].name} {' '.join(words)}"
        elif kind == Entry.SHOW:
            for place in sorted({entry[2] for entry in run}):
                shown = sorted(self.kinds[entry[1]] for entry in run if entry[2] == place)
                yield f"{self.place(place)} shows {_listed(shown)}"
        else:
            routes: dict[tuple[int, int], list[tuple[int, int]]] = {}
            for _, piece, source, destination, seers in run:
                routes.setdefault((source, destination), []).append((piece, seers >> observer & 1))
            for (source, destination), pieces in routes.items():
                seen = sorted(self.kinds[piece] for piece, known in pieces if known)
                unseen = Counter(
                    self.backs[p] or self.nouns[source] for p, known in pieces if not known
                )
                what = _listed(seen, (plural(n, noun) for noun, n in sorted(unseen.items())))
                yield f"{what} from {self.place(source)} to {self.place(destination)}"


_SPOKEN = frozenset({Entry.ACTION, Entry.WORD, Entry.SEALED})
_FOR_SOME = frozenset({Entry.SHOW, Entry.UNSEALED})
_TOLD = _FOR_SOME | {Entry.MOVE, Entry.SHUFFLE, Entry.ROLL, Entry.RESET}


def _listed(kinds: list[str], more: Iterable[str] = ()) -> str:
    counted = (kind if n == 1 else f"{kind} x{n}" for kind, n in Counter(kinds).items())
    return ", ".join([*counted, *more])


def _shown(entries: Entries, piece: int, observer: int) -> bool:
    """Whether the observer saw this piece later in the move, before a shuffle lost track of it."""
    for entry in entries:
        if entry[0] == Entry.SHUFFLE:
            break
        if entry[0] in (Entry.MOVE, Entry.SHOW) and entry[1] == piece:
            if entry[4 if entry[0] == Entry.MOVE else 3] >> observer & 1:
                return True
    return False


def _run(said: Iterable[Said]) -> Run:
    said = list(said)
    unseen = Counter(noun for _, word, noun in said if word is None)
    hidden = (plural(n, noun) if noun else "?" for noun, n in sorted(unseen.items()))
    return (*(word for _, word, _ in said if word), *hidden)


def _filling(blank: int, part: Expr, said: list[Said]) -> list[Said]:
    """Chosen pieces are spelt as they were picked, since that says which of their kind."""
    filled = [each for each in said if each[0].blank == blank]
    picks = [e for e in said if e[0].in_notation and (e[0].name, e[0].form) == (part.text, "piece")]
    return picks if picks and filled else filled


def _certain(action: Action | None, said: list[Said]) -> Iterator[str]:
    notation = (action and action.notation) or ()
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
