"""Each check fires on a fault planted for it, in the rules or in the engine."""

import pytest

import kibitz
from kibitz.playtest import tracing
from kibitz.runtime.checks import checking
from kibitz.runtime.compiled.machine_code import MachineCode
from kibitz.runtime.compiled.notation import Notation
from kibitz.runtime.compiled.state import CompiledState, CompiledView
from support import after, shelf, written

EFFORT = checking.Effort(games=4, answers=200, positions=12)
COUNTING = """
variables:
  total: {max: 9}
actions:
  add:
    steps:
      - total += 1
      - if total == 4: win(me)
"""


def report(game):
    return checking.check([game], 0, EFFORT)


def only_failure(text):
    (failure,) = report(written(text)).failures
    return failure.test, failure.problems[0], str(failure.problems[-1])


def failed(name="kuhn_poker"):
    outcome = checking.play_randomly(shelf(name), 0, EFFORT)
    return {failure.test: failure.problems[0].message for failure in outcome.failures}


@pytest.mark.parametrize(
    ("card", "steps"),
    [
        ("each: {v: 1..4}, copies: 2", "deal: up to 2 from deck to pile"),
        ("each: {v: 1..3}", "reveal: deck"),
        ("each: {v: 1..2}, per: player", "deal: up to 1 from deck to row"),
        ("each: {v: 1..2, age: 1..2}, back: age", "shuffle: deck"),
    ],
)
def test_what_is_in_plain_sight_is_no_leak(card, steps):
    game = written(f"""
        components: {{card: {{{card}}}}}
        containers:
          deck: {{type: draw_pile, start: card}}
          pile: {{type: stack}}
          row: {{type: row}}
        actions: {{go: {{pass: true, steps: [{steps}]}}}}
        flow: [shuffle: deck, turns: {{actions: [go], limit: 4}}]
    """)
    assert not checking.check([game], 0, checking.Effort(games=20, positions=60)).failures


def test_a_dead_end_names_its_line_seed_and_moves():
    test, problem, route = only_failure("""
        variables:
          total: {max: 9}
        actions:
          add: {when: total < 2, steps: [total += 1]}
        flow:
          - turns: {actions: [add]}
    """)
    assert (test, problem.span.line) == ("play", 8)
    assert "stuck" in problem.message
    assert route == "reached from seed 0 by the moves add; add"


def test_the_moves_of_a_game_that_failed_are_counted():
    game = written(
        COUNTING.replace("if total == 4: win(me)", "total *= 2") + "flow: [turns: [add]]"
    )
    (outcome,) = report(game).outcomes
    assert (outcome.games, outcome.moves, len(outcome.failures)) == (1, 2, 1)


def test_a_runaway_rule_stops_at_its_line():
    test, problem, _ = only_failure("""
        variables:
          total: {max: 9}
        actions:
          add: [total += 1]
        flow:
          - turns: {actions: [add], limit: 1}
          - while total > 0:
              - total = 1
    """)
    assert (test, problem.span.text.strip()) == ("play", "- while total > 0:")


def test_a_broken_invariant_and_a_failed_scenario():
    found = report(
        written(
            COUNTING
            + "flow: [turns: {actions: [add]}]\ninvariants: [total < 3]\n"
            + "scenarios:\n  wrong: {play: add, expect: total == 2}\n  right: {play: add}\n"
        )
    )
    scenario, invariant = found.failures
    assert scenario.problems[0].message == 'in "wrong": "total == 2" does not hold'
    assert invariant.test == "invariants"
    assert invariant.problems[1].message.endswith("add; add; add")


def test_a_move_that_undoes_itself_is_found_but_a_pass_is_not():
    test, problem, _ = only_failure(
        COUNTING
        + "  wait: {pass: true}\n  dither: [total += 1, total -= 1]\n"
        + "flow: [turns: {actions: [add, wait, dither], times: any}]\n"
    )
    assert test == "do-nothing moves"
    assert problem.message.startswith('"dither" changes nothing')


def test_two_moves_with_one_text():
    test, problem, _ = only_failure(
        COUNTING
        + "  jump: {notation: add, steps: [total = 4, win(me)]}\n"
        + "flow: [turns: {actions: [add, jump]}]\n"
    )
    assert test == "notation"
    assert problem.message.startswith('2 different moves are written "add"')


def test_cut_offs_are_counted_and_idle_rules_are_listed(tmp_path):
    path = tmp_path / "idle.grim"
    path.write_text("""
grim: 1
game: {name: Idle, players: 1, move_cap: 5}
components:
  card: {effects: [gift], kinds: {held: {gift: total += 1}, spare: {gift: total += 2}}}
containers:
  mat: {type: row, start: held}
variables: {total: {}}
actions:
  use: [choose: one from mat, run: one.gift]
  never: {when: total < 0, steps: [total = 0]}
flow: [turns: {actions: [use, never]}]
""")
    found = report(kibitz.load(path))
    assert not found.failures
    assert found.outcomes[0].cut_off == found.outcomes[0].games == 4
    idle = [name for name, _ in found.never_fired]
    assert idle == ['the action "never"', 'the "gift" effect of spare']


def test_an_ability_that_never_fires_is_named():
    game = written("""
        components:
          card:
            abilities: ability
            active_in: mat
            kinds:
              Cooper: {ability: "after work: total += 1"}
              Miser: {ability: "after work if total < 0: total += 1; after work: total += 2"}
        containers: {mat: {type: row, start: card}}
        variables: {total: {}}
        actions: {work: [total += 1]}
        flow: [turns: {actions: work, limit: 2}]
    """)
    idle = [name for name, _ in report(game).never_fired]
    assert idle == ['the ability "after work if total < 0" of Miser']


@pytest.mark.parametrize(
    ("choice", "is_slow"),
    [("2 to 12 laid from hand", True), ("laid from hand as triple", False)],
)
def test_a_choice_that_is_very_slow_is_named(choice, is_slow):
    game = written(f"""
        components: {{card: {{each: {{rank: 1..13}}}}}}
        containers: {{hand: {{type: row, start: card}}, mat: row}}
        patterns: {{triple: {{run_of: rank, size: 3}}}}
        actions:
          lay:
            - choose: spare from hand
            - choose: {choice}
            - require: sum(laid.rank) == 0
            - move: laid to mat
          rest: {{pass: true}}
        flow: [turns: {{actions: [lay, rest], limit: 1}}]
    """)
    found = report(game)
    assert not found.failures
    named = [(w.message.split(":")[0], w.span.text.strip()) for w in found.warnings]
    assert named == [('the choice "laid" is very slow', f"- choose: {choice}")] * is_slow


def test_a_game_that_would_stick_without_its_deck_gets_a_warning():
    found = report(
        written("""
            components:
              card: {copies: 9}
            containers:
              deck: {type: draw_pile, start: card, refill_from: discard}
              discard: {type: row}
            actions:
              flip: [deal: 1 from deck to discard]
            flow:
              - turns: {actions: [flip], limit: 20}
        """)
    )
    assert not found.failures
    assert found.warnings[0].message.startswith("should deck and discard run out: nobody can")


def test_a_view_that_is_not_erased(monkeypatch):
    honest = CompiledState.view

    def careless(state, seat):
        view = honest(state, seat)
        view.block = state.block
        return view

    monkeypatch.setattr(CompiledState, "view", careless)
    assert "the bytes of its view" in failed()["secrets"]


@pytest.mark.parametrize(("entry", "leak"), [("view_key", "the key"), ("encode", "features")])
def test_native_code_that_looks_through_a_rivals_eyes(monkeypatch, entry, leak):
    honest = MachineCode.function

    def peeking(native, name):
        function = honest(native, name)
        return (lambda block, _, *rest: function(block, 0, *rest)) if name == entry else function

    monkeypatch.setattr(MachineCode, "function", peeking)
    assert leak in failed()["secrets"]


def test_a_score_that_counts_secrets(monkeypatch):
    honest = MachineCode.scores
    monkeypatch.setattr(MachineCode, "scores", lambda native, block, _: honest(native, block, -1))
    game = written("""
        components:
          card: {each: {value: [1, 2, 3, 4]}}
        containers:
          deck: {type: draw_pile, start: card}
          hand: {type: hand}
        actions:
          draw: [deal: 1 from deck to hand]
        flow: [shuffle: deck, turns: {actions: [draw], limit: 3}]
        scoring: {score: sum(hand.value)}
    """)
    (failure,) = report(game).failures
    assert "its scores" in failure.problems[0].message


def test_a_change_that_nobody_was_told_of(monkeypatch):
    monkeypatch.setattr(Notation, "happenings", lambda *_: ())
    assert failed("jaipur")["secrets"].startswith('after "')


def test_samples_that_never_vary(monkeypatch):
    honest = CompiledView.sample
    monkeypatch.setattr(CompiledView, "sample", lambda view, seed: honest(view, 1))
    assert "all alike" in failed()["sampling"]


def tampering(monkeypatch, field, index, value, unless=None):
    """After each answer, one number in the state is overwritten."""
    honest = MachineCode.answered

    def answered(native, *arguments):
        block, code, events = honest(native, *arguments)
        block = bytearray(block)
        if field.of(block)[index] != unless:
            field.of(block)[index] = value
        return bytes(block), code, events

    monkeypatch.setattr(MachineCode, "answered", answered)


def test_knowledge_that_rules_out_the_truth(monkeypatch):
    game = shelf("kuhn_poker")
    first_hand = next(spot for spot in game.schema.hidden_spots if spot.owner == 0)
    spectators_guess = game.players * game.rules.catalog.size
    # A shown card has no guess, and sampling relies on having one guess for each unknown card.
    tampering(monkeypatch, game.storage.guesses, spectators_guess, first_hand.secret_bit, unless=0)
    assert "a spectator's view rules out" in failed()["sampling"]


def test_a_piece_that_is_lost(monkeypatch):
    game = shelf("jaipur")
    words = len(game.storage.members.of(game.start(1).block)) // len(game.schema.spots)
    discard = next(spot for spot in game.schema.spots if spot.label == "discard")
    state = after(shelf("jaipur").start(seed=1), "sell leather")
    block = bytearray(state.block)
    game.storage.members.of(block)[discard.id * words] = 0
    damaged = state.altered(block)
    with pytest.raises(kibitz.RulesError, match="a leather is in 0 places"):
        checking.TESTS["conservation"](damaged, None)


def test_a_mask_that_leaves_out_a_legal_answer(monkeypatch):
    honest = MachineCode.listed

    def forgetful(native, block, entry="legal"):
        found, code = honest(native, block, entry)
        return (found[1:] if entry == "legal" and len(found) > 1 else found), code

    monkeypatch.setattr(MachineCode, "listed", forgetful)
    assert failed("tic_tac_toe")["masks"] == '"mark:a1" is legal, but is not offered'


def test_a_game_that_is_stuck_names_the_rule_that_refuses_its_moves():
    game = written("""
        variables: {total: 0}
        actions: {add: [require: {that: total < 2, else: The pot is full.}, total += 1]}
        flow: [turns: [add]]
    """)
    (failure,) = report(game).failures
    stuck, refusal, route = (each.message for each in failure.problems)
    assert stuck.startswith("nobody can answer") and route.endswith("add; add")
    assert refusal == '"add" is refused: The pot is full.'


WITH_A_STORY = """
variables: {total: {max: 9}}
actions: {add: [total += 1]}
flow: [turns: {actions: [add], limit: 4}]
scoring: {score: total}
story:
  """


@pytest.mark.parametrize(
    ("section", "reached"),
    [
        ('lines: {after add: "{6 / (total - 2)}"}', "add; add"),
        ("lines: {after add: {if: 6 / (total - 3) > 9, say: Big}}", "add; add; add"),
        ('endings: {end: "{6 / (total - 4)}"}', "add; add; add; add"),
    ],
)
def test_a_line_of_the_story_that_cannot_be_worked_out(section, reached):
    test, problem, route = only_failure(WITH_A_STORY + section)
    assert (test, route) == ("story", f"reached from seed 0 by the moves {reached}")
    assert "leave it unsaid" in problem.message
    assert problem.span.line == WITH_A_STORY.count("\n") + 2


def test_parts_of_a_score_that_fail_or_do_not_add_up():
    assert only_failure(WITH_A_STORY + "score: {odd: 6 / (total - 4)}")[0] == "story"
    found = report(
        written(WITH_A_STORY + 'score: {half: total / 2}\n  lines: {after add: "{total}"}')
    )
    assert not found.failures and "do not always add up" in found.warnings[0].message


def test_a_mask_that_offers_an_illegal_answer(monkeypatch):
    honest = MachineCode.listed

    def generous(native, block, entry="legal"):
        found, code = honest(native, block, "candidates")
        return sorted(found), code

    monkeypatch.setattr(MachineCode, "listed", generous)
    assert "play" in failed("quarry")


def test_a_trace_lists_the_steps_of_the_last_move():
    game = written(COUNTING + "flow: [turns: {actions: [add]}]\n")
    lines = [[span.line for span in tracing.trace(game, 0, ["add"] * n).steps] for n in (1, 4)]
    assert lines == [[6, 8, 9], [6, 8, 9, 9]]
