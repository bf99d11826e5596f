"""Which learner, encoder and network suit a game and a budget, and why."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from kibitz.agents import own_code
from kibitz.agents.description import MODELS, OWN, Description
from kibitz.agents.encoders import Encoder, make_encoder
from kibitz.engine.game import Game
from kibitz.engine.guests.game import GuestGame
from kibitz.errors import KibitzError, suggest_or_list
from kibitz.learn import alphazero, bodies, efficientzero, muzero, ppo, sb3
from kibitz.learn.bodies import Body
from kibitz.learn.hardware import Crew, Hardware
from kibitz.learn.learner import Learner
from kibitz.learn.plan import DEFAULT_MINUTES, Plan
from kibitz.learn.remote import Troupe

_SIMULATIONS_IN_PLAY = 400
_MODELLERS = {
    "muzero": (muzero.MuZero, muzero.DEFAULTS, muzero.BODY),
    "efficientzero": (efficientzero.EfficientZero, efficientzero.DEFAULTS, efficientzero.BODY),
}


@dataclass(frozen=True)
class Method:
    learner: str
    why: str
    encoder: Encoder
    body: Body
    opponent: str | None
    leaves: int
    priorities: bool
    troupe: Troupe | None = None  # who plays, if this process does not


def _ppo(method: Method, hardware: Hardware, crew: Crew, seed: int) -> Learner:
    encoder, body, opponent = method.encoder, method.body, method.opponent
    return ppo.PPO(
        encoder.game,
        hardware,
        crew,
        seed,
        ppo.DEFAULTS,
        encoder=encoder,
        opponent=opponent,
        body=body,
        troupe=method.troupe,
    )


def _by_search(method: Method, hardware: Hardware, crew: Crew, seed: int) -> Learner:
    encoder, body, opponent = method.encoder, method.body, method.opponent
    kind: type[alphazero.AlphaZero] = alphazero.AlphaZero
    settings = alphazero.settings_for(body, puct=method.learner == "alphazero-puct")
    if method.learner in _MODELLERS:
        kind, settings, _ = _MODELLERS[method.learner]
    settings = replace(settings, leaves=method.leaves, priorities=method.priorities)
    return kind(
        encoder.game,
        hardware,
        crew,
        seed,
        settings,
        encoder=encoder,
        opponent=opponent,
        body=body,
        troupe=method.troupe,
    )


def _sb3(method: Method, hardware: Hardware, crew: Crew, seed: int) -> Learner:
    game, encoder = method.encoder.game, method.encoder.name
    return sb3.StockPPO(game, hardware, crew, seed, encoder=encoder, opponent=method.opponent)


LEARNERS: dict[str, Callable[[Method, Hardware, Crew, int], Learner]] = {
    "ppo": _ppo,
    **dict.fromkeys(("alphazero", "alphazero-puct", *_MODELLERS), _by_search),
    "sb3": _sb3,
}


def choose_method(
    game: Game, plan: Plan, hardware: Hardware, model: Description | None, opponent: str | None
) -> Method:
    """`model` is the agent that the run goes on from."""
    if plan.learner is not None:
        learner, why = plan.learner, "--learner asks for it"
    elif model:
        why = "the run began with it" if plan.resume else "it trained the agent in --from"
        learner = model.learner
    else:
        learner, why = from_the_rules(game, opponent)
    _check(learner, plan)
    body = _body(game, learner, plan, hardware, model)
    if plan.size:
        body = bodies.resized(body, plan.size)
    encoder = _encoder(game, plan.encoder, model)
    return Method(learner, why, encoder, body, opponent, plan.leaves, plan.priorities)


def _body(
    game: Game, learner: str, plan: Plan, hardware: Hardware, model: Description | None
) -> Body:
    if plan.body:
        return bodies.named(plan.body)
    if model:
        wanted = _MODELLERS[learner][2].kind if learner in _MODELLERS else None
        if wanted != (model.network if model.network in MODELS else None):
            raise KibitzError(
                f"{learner} cannot go on from a network that {model.learner} trained; "
                "leave --learner out, or start afresh"
            )
        return bodies.of_agent(model)
    if learner in _MODELLERS:
        return _MODELLERS[learner][2]
    if LEARNERS[learner] is _by_search:
        return bodies.for_search(game, hardware, (plan.minutes or DEFAULT_MINUTES) * 60)
    return ppo.BODY


def played_by(troupe: Troupe, method: Method, hardware: Hardware) -> Method:
    if hardware.games_on_gpu:
        raise KibitzError("--device cuda plays the games itself, so --cluster needs --device auto")
    if method.learner == "sb3":
        raise KibitzError("sb3 plays its own games, so it takes no --cluster")
    if method.opponent is not None:
        raise KibitzError(
            f'--cluster is for self-play, and this run is against "{method.opponent}"'
        )
    return replace(method, troupe=troupe)


def from_the_rules(game: Game, opponent: str | None = None) -> tuple[str, str]:
    """A learner, and why."""
    if opponent is not None:
        return "ppo", "it can learn against a fixed opponent"
    if game.has_secrets:
        return "ppo", "some things are hidden, and it learns from each seat's own view"
    if isinstance(game, GuestGame):
        return "ppo", "a game written in Python is too slow to search in training"
    return "alphazero", "nothing is hidden, so it can learn by looking ahead"


def _check(learner: str, plan: Plan) -> None:
    if learner not in LEARNERS:
        raise KibitzError(f'there is no learner "{learner}"{suggest_or_list(learner, LEARNERS)}')
    if learner == "sb3" and (plan.size or plan.body):
        raise KibitzError("sb3 keeps its stock network, so it takes no --size or --body")
    if learner == "sb3" and own_code.is_named_by(plan.encoder or ""):
        raise KibitzError("sb3 takes a built-in encoder; give your own to kibitz.envs.gym_env")
    if learner in _MODELLERS and plan.body:
        raise KibitzError(
            f"{learner} has a network of its own kind, so it takes --size but no --body"
        )
    if plan.leaves > 1 and LEARNERS[learner] is not _by_search:
        raise KibitzError(f"{learner} does not search, so it takes no --leaves")
    if plan.priorities and LEARNERS[learner] is not _by_search:
        raise KibitzError(f"{learner} replays nothing, so it takes no --priorities")
    is_puct = learner in ("alphazero-puct", "muzero")
    if plan.leaves > 1 and is_puct and not plan.unsafe_parallel_puct:
        raise KibitzError(
            "several simulations at once in one PUCT tree push each other off the best line, which "
            "distorts the visit counts that are learned; use --learner alphazero, where it is "
            "safe, or add --unsafe-parallel-puct"
        )


def _encoder(game: Game, option: str | None, model: Description | None) -> Encoder:
    if option and own_code.is_named_by(option):
        name, source = own_code.adopt(option)
        return make_encoder(OWN + name, game, source)
    if model and not option:
        return make_encoder(model.encoder, game, model.code.get("encoder", ""))
    if option == "planes" and game._program('the encoder "planes"').move_types:
        raise KibitzError(
            f"the planes of {game.name} are for whole moves, but an agent answers one question "
            'at a time; use the encoder "terms", or train through kibitz.envs'
        )
    has_terms = not isinstance(game, GuestGame) and game._rules.board and not game.has_secrets
    return make_encoder(option or ("terms" if has_terms else "rules"), game)


def simulations_in_play(game: Game) -> int:
    """For an opponent that is strong and still answers a person at once."""
    return 0 if game.has_secrets or isinstance(game, GuestGame) else _SIMULATIONS_IN_PLAY
