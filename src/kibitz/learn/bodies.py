"""Which network to train, and its description."""

from __future__ import annotations

from dataclasses import dataclass, replace

from kibitz.agents import own_code
from kibitz.agents.description import OWN, Description
from kibitz.agents.encoders import Encoder
from kibitz.agents.grids import Grid, cells_of, turned_of, whole_planes
from kibitz.errors import KibitzError, suggest_or_list
from kibitz.learn.hardware import Hardware
from kibitz.runtime.game import Game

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
    depth = layers if description.network.endswith("mlp") else layers // 2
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


def describe(learner: str, encoder: Encoder, body: Body) -> Description:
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
    if body.kind != "conv":
        return description
    if not (cells := cells_of(game)):
        raise KibitzError(f'the body "conv" needs a square or hex board, and {game.name} has none')
    if not (planes := whole_planes(encoder.meanings, cells)):
        raise KibitzError(f'the body "conv" needs features on cells, and "{encoder.name}" has none')
    answers = whole_planes(game.schema.answers, cells)
    return replace(
        description,
        cells=cells,
        turned=turned_of(game),
        feature_planes=planes,
        answer_planes=answers,
    )
