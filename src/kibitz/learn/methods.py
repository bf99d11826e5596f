"""Which learner, encoder and network suit a game and a budget, and why."""

from __future__ import annotations

from dataclasses import replace

from kibitz.agents import own_code
from kibitz.agents.description import OWN, Description
from kibitz.agents.encoders import Encoder, make_encoder
from kibitz.errors import KibitzError
from kibitz.learn import bodies, learners
from kibitz.learn.bodies import Body
from kibitz.learn.counts import with_counts
from kibitz.learn.hardware import Hardware
from kibitz.learn.learner import Method
from kibitz.learn.plan import TrainingPlan
from kibitz.learn.playing.remote import RemotePlayers
from kibitz.runtime.game import Game

SPECIAL_FLAGS = "--size", "--body", "--from", "--opponent", "--leaves", "--priorities", "--cluster"
_LEAST_SECONDS_FOR_A_RACE = 60
_LEAST_ANSWERS_A_SEAT = 16  # PPO nearly solves a shorter game, bluffs and all


def choose_method(
    game: Game,
    plan: TrainingPlan,
    hardware: Hardware,
    model: Description | None = None,
    remote: RemotePlayers | None = None,
) -> Method:
    """Decide all that a plan leaves open. `model` is the agent that the run goes on from."""
    if plan.learner is not None:
        learner, why = plan.learner, "--learner asks for it"
    elif model:
        why = "the run began with it" if plan.resume else "it trained the agent in --from"
        learner = model.learner
    else:
        learner, why = from_the_rules(game, plan.opponent)
        if learner == "td" and not _leaves_td_free(plan, hardware, remote):
            learner, why = _by_policy(game)
    given = {**plan.options(), "--cluster": remote}
    for flag in SPECIAL_FLAGS:
        if given[flag] is not None:
            learners.check_takes(learner, flag)
    if remote and hardware.games_on_gpu:
        raise KibitzError("--device cuda plays the games itself, so --cluster needs --device auto")
    if remote and plan.opponent is not None:
        raise KibitzError(f'--cluster is for self-play, and this run is against "{plan.opponent}"')
    body = _body(game, learner, plan, hardware, model)
    if plan.size:
        body = bodies.resized(body, plan.size)
    needed = getattr(learners.named(learner), "ENCODER", None)
    if needed and plan.encoder not in (None, needed):
        raise KibitzError(f'{learner} has an encoder of its own, "{needed}", so it takes no other')
    if not (needed or plan.encoder or model or hardware.games_on_gpu) and _has_blind_hands(game):
        needed = "relations"
    encoder = _encoder(game, needed or plan.encoder, model)
    method = Method(plan, learner, why, encoder, body, remote, model=model)
    return with_counts(method, hardware, model)


def _body(
    game: Game, learner: str, plan: TrainingPlan, hardware: Hardware, model: Description | None
) -> Body:
    if plan.body:
        return bodies.named(plan.body)
    module = learners.named(learner)
    default = module.default_body(game, hardware, plan.nominal_seconds(hardware))
    if not model:
        return default
    is_common = model.network in bodies.SIZES or model.network.startswith(OWN)
    if model.network != default.kind and not (is_common and "--body" in module.TAKES):
        raise KibitzError(
            f"{learner} cannot go on from a network that {model.learner} trained; "
            "leave --learner out, or start afresh"
        )
    return bodies.of_agent(model)


def from_the_rules(game: Game, opponent: str | None = None) -> tuple[str, str]:
    """Choose the learner that suits the rules, and say why."""
    if opponent is not None:
        return "ppo", "it can learn against a fixed opponent"
    if game.is_native and not game.is_foreseeable and not _has_private_knowledge(game):
        return "td", "chance is the only unknown, so it can value what each answer leads to"
    return _by_policy(game)


def _by_policy(game: Game) -> tuple[str, str]:
    if game.has_secrets:
        return "ppo", "some things are hidden, and it learns from each seat's own view"
    if not game.is_native:
        return "ppo", "a game written in Python is too slow to search in training"
    return "alphazero", "nothing is hidden, so it can learn by looking ahead"


def _has_private_knowledge(game: Game) -> bool:
    """Whether one seat can know what another does not, as far as the declarations say."""
    rules, open_or_closed = game.rules, ("everyone", "nobody")
    boards = [each.board for each in rules.containers.values() if each.board]
    seers = [container.seen_by for container in rules.containers.values()]
    seers += [variable.seen_by for variable in rules.variables.values()]
    seers += [board.seen_by for board in boards]
    is_private = any(each not in open_or_closed for each in seers)
    return max(game.player_counts) > 1 and (is_private or game.schema.has_sealed_choices)


def _has_blind_hands(game: Game) -> bool:
    """Whether players pick among pieces that they cannot see, going by what they were told."""
    containers = game.rules.containers.values() if game.has_rules else ()
    return any(each.is_chosen_by_position and each.seen_by == "others" for each in containers)


def _leaves_td_free(plan: TrainingPlan, hardware: Hardware, remote: RemotePlayers | None) -> bool:
    """Whether nothing was asked for that only the other learners have."""
    asked = plan.body, plan.encoder, plan.size, plan.opponent, plan.leaves, plan.priorities, remote
    return not any(asked) and not hardware.games_on_gpu


def challenger(method: Method, hardware: Hardware) -> Method | None:
    """The method to race against this one, where the rules do not settle which is better.

    td learns what cards do far sooner than PPO, but it cannot bluff, and it sees fewer games.
    """
    plan, game = method.plan, method.encoder.game
    is_open = not (plan.learner or plan.settings or method.model) and method.learner == "ppo"
    if not (is_open and game.is_native and _leaves_td_free(plan, hardware, method.remote)):
        return None
    is_long = game.playouts(8).mean_answers >= _LEAST_ANSWERS_A_SEAT * game.players
    if not is_long or plan.nominal_seconds(hardware) < _LEAST_SECONDS_FOR_A_RACE:
        return None
    return choose_method(game, replace(plan, learner="td"), hardware)


def _encoder(game: Game, option: str | None, model: Description | None) -> Encoder:
    if option and own_code.is_named_by(option):
        name, source = own_code.adopt(option)
        return make_encoder(OWN + name, game, source)
    if model and not option:
        return make_encoder(model.encoder, game, model.code.get("encoder", ""))
    if option == "planes" and game.need_rules('the encoder "planes"').whole_move_types:
        raise KibitzError(
            f"the planes of {game.name} are for whole moves, but an agent answers one question "
            'at a time; use the encoder "terms", or train through kibitz.envs'
        )
    has_terms = game.board and not game.has_secrets
    return make_encoder(option or ("terms" if has_terms else "rules"), game)
