"""Which network to train, and its description."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from kibitz.agents import own_code
from kibitz.agents.description import AFTERSTATE, COUNT_INPUT, OWN, Description, numbers_of
from kibitz.agents.encoders import Encoder
from kibitz.agents.grids import Grid, cells_of, turned_of, whole_planes
from kibitz.errors import KibitzError, suggest_or_list
from kibitz.learn.hardware import Hardware
from kibitz.runtime.card_digests import cards_of
from kibitz.runtime.game import Game
from kibitz.schema.geometry import Meaning

Size = tuple[int, int]  # a width and a depth

# The depth of an mlp is in layers. The others have a first layer and then blocks of two.
SIZES: dict[str, Size] = {"mlp": (128, 2), "residual": (192, 2), "conv": (32, 2)}

# A convolution costs ten times an MLP and learns each pattern once for all cells. That pays on a
# board of so many cells, if it has so many seconds of one core.
_LEAST_CELLS, _LEAST_SECONDS = 25, 240
_CONV_SIZES = {0: (32, 2), 2 * 3600: (48, 4), 24 * 3600: (96, 6)}  # from so many such seconds on
_CORES_IN_A_GPU = 50


@dataclass(frozen=True)
class Body:
    kind: str
    size: Size = (0, 0)
    source: str = ""  # of a user's own

    def __str__(self) -> str:
        if self.source:
            return f"your own {self.kind.removeprefix(OWN)}"
        return "{} {}x{}".format(self.kind, *self.size)


def named(option: str) -> Body:
    if own_code.is_named_by(option):
        name, source = own_code.adopt(option)
        return Body(OWN + name, source=source)
    if option not in SIZES:
        hint = suggest_or_list(option, [*SIZES, "FILE.py:NAME"])
        raise KibitzError(f'there is no body "{option}"{hint}')
    return Body(option, SIZES[option])


def resized(body: Body, size: Size) -> Body:
    if body.source:
        raise KibitzError("a network of your own has its own size, so it takes no --size")
    return replace(body, size=size)


def of_agent(description: Description) -> Body:
    if description.network.startswith(OWN):
        return Body(description.network, source=description.code["network"])
    layers = len(description.hidden)
    depth = layers if description.network.endswith(("mlp", AFTERSTATE)) else layers // 2
    return Body(description.network, (description.hidden[0] if layers else 0, depth))


def cores_of(hardware: Hardware) -> int:
    """How many cores the hardware is worth."""
    return _CORES_IN_A_GPU if hardware.device.type == "cuda" else hardware.threads


def for_search(game: Game, hardware: Hardware, seconds: float) -> Body:
    """Choose AlphaZero's network, by the game and the budget."""
    work = seconds * cores_of(hardware)
    if (cells := cells_of(game)) and work >= _LEAST_SECONDS:
        answers = len(game.answer_names)
        grid = Grid.of(cells, [], {}, whole_planes(game.schema.answers, cells), answers)
        if len(grid.labels) >= _LEAST_CELLS and 2 * len(grid.loose_answers) < answers:
            return Body("conv", _CONV_SIZES[max(least for least in _CONV_SIZES if least <= work)])
    return Body("residual", SIZES["residual"])


def describe(learner: str, encoder: Encoder, body: Body, *others: Encoder) -> Description:
    """Describe a network. With `others`, which are of more players, it is for all those counts."""
    game, (width, depth) = encoder.game, body.size
    sources = {"network": body.source, "encoder": encoder.source}
    description = Description.of(
        game,
        learner=learner,
        encoder=encoder.name,
        network=body.kind,
        hidden=[] if body.source else [width] * (depth if body.kind == "mlp" else 1 + 2 * depth),
        features=list(encoder.features),
        code={part: source for part, source in sources.items() if source},
    )
    if others:
        description = _for_every_count(description, [encoder, *others])
    if body.kind != "conv":
        return description
    if not (cells := cells_of(game)):
        raise KibitzError(f'the body "conv" needs a square or hex board, and {game.name} has none')
    features, answers = meanings([encoder, *others])
    if not (planes := whole_planes(features, cells)):
        raise KibitzError(f'the body "conv" needs features on cells, and "{encoder.name}" has none')
    return replace(
        description,
        cells=cells,
        turned=turned_of(game),
        feature_planes=planes,
        answer_planes=whole_planes(answers, cells),
    )


def meanings(encoders: Sequence[Encoder]) -> tuple[list[Meaning], list[Meaning]]:
    """List the features and the answers of one network for these encoders, in its order."""
    counts = [Meaning.of(COUNT_INPUT.format(each.game.players)) for each in encoders[1:]]
    features = _union(each.meanings for each in encoders) + counts
    return features, _union(each.game.schema.answers for each in encoders)


def _union(lists: Iterable[Sequence[Meaning]]) -> list[Meaning]:
    """Join by name, in order of first appearance. A repeated name is matched by its turn."""
    found: dict[tuple[str, int], Meaning] = {}
    for each in lists:
        turns: Counter[str] = Counter()
        for meaning in each:
            found.setdefault((meaning.name, turns[meaning.name]), meaning)
            turns[meaning.name] += 1
    return list(found.values())


def _for_every_count(first: Description, encoders: Sequence[Encoder]) -> Description:
    games = {str(each.game.players): each.game for each in encoders}
    features, answers = meanings(encoders)
    cards = {count: cards_of(game) for count, game in games.items()}
    return replace(
        first,
        players=max(game.players for game in games.values()),
        features=[each.name for each in features],
        answers=[each.name for each in answers],
        fingerprints={count: game.fingerprint for count, game in games.items()},
        count_numbers={count: numbers_of(game) for count, game in games.items()},
        count_cards={count: each for count, each in cards.items() if each != first.cards},
    )
