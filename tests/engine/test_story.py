"""The log's sentences: they tell every change, and nothing that a seat cannot know."""

import random
import re
from collections import Counter
from pathlib import Path

import pytest

import kibitz
from kibitz.language.reader import read_rules
from kibitz.runtime.compiled.history import History, Replayed
from kibitz.runtime.compiled.state import CompiledState
from kibitz.runtime.game import Source
from kibitz.runtime.loading import rules_of
from kibitz.server import story
from kibitz.text.looks.values import shown_variables
from kibitz.text.story.moves import story_of
from support import after, refusal, shelf, written

EXAMPLES = Path(__file__).parents[2] / "examples/games"
DICE = """
components:
  card: {each: {rank: 1..6}}
containers:
  deck: {type: draw_pile, start: card}
  hand: {type: hand}
  table: {type: row}
variables:
  lives: {per: player, start: 2}
  pot: {max: 99}
procedures:
  brag: [pot += 1]
actions:
  play:
    - choose: c from hand
    - move: c to table
    - let thrown = roll(6)
    - pot += thrown
    - lives -= 1
    - if lives == 0: eliminate(me)
  bluff:
    - choose: kept from hand
    - if kept.rank > 3: brag
    - pot += 2
flow:
  - shuffle: deck
  - deal: 2 from deck to hand
  - turns: {actions: [play, bluff], until: pot >= 20 or lives == 0}
scoring:
  score: sum(hand.rank)
"""


def game_called(name):
    return shelf(name) if name in kibitz.games() else kibitz.load(EXAMPLES / name / f"{name}.grim")


def moved_at_random(state, chooser):
    answers = []
    while not answers or state.mid_move:
        answers.append(chooser.choice(state.answers()))
        state = state.answer(answers[-1])
    return state, answers


def random_game(game, seed, most):
    chooser, states = random.Random(seed), [game.start(seed)]
    while not states[-1].over and len(states) <= most:
        states.append(moved_at_random(states[-1], chooser)[0])
    return states


def told(state, move, observer=None, sorts=("words", "fact", "roll", "round", "end")):
    lines = story_of(state.play(move), state.seat, observer)
    return [each.text for each in lines if each.sort in sorts]


def on_show(view):
    """All that the table draws for a seat, by label. Hidden pieces count, whatever is deduced."""
    rules, seen = view.game.rules, view.standing()
    found = {"eliminated players": seen["variables"].get("eliminated players")}
    for variable in shown_variables(rules, seen["variables"]):
        if not rules.display.styling(variable.name).show:
            labels = map(variable.label, range(variable.instances))
            found |= {label: seen["variables"][label] for label in labels}
    unshown = [name for name in view.game.piece_states if rules.display.styling(name).show]

    def drawn(value):
        if isinstance(value, dict):
            skipped = ("may_be", "public_may_be", "face_down", *unshown)
            return {key: drawn(each) for key, each in value.items() if key not in skipped}
        return sorted(map(repr, map(drawn, value))) if isinstance(value, list) else value

    for spot in view.game.schema.spots[1:]:
        container = seen["containers"][spot.label]
        found[spot.label] = drawn(container) if not spot.secret_bit else container["count"]
    if view.game.has_scores and not rules.display.styling("score").show:
        scores = zip(view.scores, view.score_parts, strict=True)
        found |= {f"score[p{n + 1}]": each for n, each in enumerate(scores)}
    return found


@pytest.mark.parametrize("name", [*kibitz.games(), "coup", "liars_dice", "harbour"])
def test_every_change_in_a_view_has_a_sentence(name):
    states, changes = random_game(game_called(name), 1, 70), 0
    for seat in (0, None):
        shown = [on_show(state.view(seat)) for state in states]
        for n, state in enumerate(states[1:], 1):
            lines = story_of(state, states[n - 1].seat, seat)
            changed = {k for k, value in shown[n].items() if shown[n - 1].get(k, value) != value}
            assert changed <= {label for each in lines for label in each.about}, state.last_move
            assert not any(re.search(r"[_\[\]]|\bNone\b", each.text) for each in lines)
            assert [each.sort for each in lines].count("end") == state.over
            changes += len(changed)
        # The build that tells the story has played the very same game.
        replayed = states[-1].passages(seat)[-1].after.contents
        assert states[-1].past.replayed
        assert replayed.variables() == states[-1].view(seat).to_json()["variables"]
        assert replayed.containers() == states[-1].view(seat).to_json()["containers"]
    assert changes


@pytest.mark.parametrize("name", ["cheat", "jaipur", "hanabi", "dominion", "coup", "liars_dice"])
def test_games_that_a_seat_cannot_tell_apart_give_it_the_same_sentences(name):
    game, compared = game_called(name), 0
    narrated = game.narrated
    for state in random_game(game, 2, 25)[:-1]:
        state.passages(0)
        by_view = {}
        for seed in range(12):
            world = narrated.entry_points.sampled(state.past.replayed.block, 0, seed)
            ended, answers = moved_at_random(narrated.state_of(world), random.Random(seed % 2))
            before = History(None, None, (), replayed=Replayed(world, Counter()))
            past = History(before, state.seat, (), answers=tuple(answers))
            lines = story_of(CompiledState(game, state.block, past, state.origin), state.seat, 0)
            assert past.replayed.block == ended.block
            first = by_view.setdefault(ended.view(0), (ended.block, lines))
            assert first[1] == lines
            compared += first[0] != ended.block and bool(lines)
    assert compared >= 10


@pytest.mark.parametrize("name", kibitz.games())
def test_a_story_is_no_part_of_the_fingerprint(name):
    source = Source(shelf(name).source.path, None, {})
    document = read_rules(source.path)
    whole = rules_of(document, source)
    document.values.pop("story", None)
    assert rules_of(document, source).fingerprint == whole.fingerprint


def test_a_story_changes_no_answer_feature_or_state():
    lines = 'story: {lines: {after play: "{c} and {thrown}", end turn: "{lives}"}, score: {a: pot}}'
    plain, worded = written(DICE), written(DICE + lines)
    assert (plain.fingerprint, plain.answer_names) == (worded.fingerprint, worded.answer_names)
    assert list(plain.entry_points.features()) == list(worded.entry_points.features())
    blocks = ([state.block for state in random_game(game, 3, 20)] for game in (plain, worded))
    assert next(blocks) == next(blocks)


def test_a_file_with_no_story_is_told_in_sentences():
    state = written(DICE).start(1)
    for _ in range(2):
        state = state.play(state.moves()[0])
    move, pot = state.moves()[0], state.to_json()["variables"]["pot"]
    face = state.play(move).to_json()["variables"]["pot"] - pot
    rank = move.removeprefix("play card_")
    assert told(state, move, 0) == [
        f"{{p1}} moves a card {rank} from their hand to the table.",
        f"{{p1}} rolls {face}.",
        "{p1} loses 1 life, and now has 0.",
        f"The pot goes up by {face}, to {pot + face}.",
        "{p1} is out of the game.",
        f"{{p1}}’s score goes down by {rank}, to 0.",
        "The game ends because {p1} has 0 lives.",
    ]


def test_a_score_says_whether_it_has_hidden_parts():
    state = written(DICE + "story: {score: {cards: sum(hand.rank), pot: pot}}").start(1)
    own, rival = state.view(0).score_sheet
    assert (own.is_partial, own.partial_parts, own.total) == (False, set(), state.scores[0])
    assert (rival.is_partial, rival.partial_parts, rival.total) == (True, {"cards"}, 0)
    assert not any(each.is_partial for each in shelf("cheat").start(1).view(0).score_sheet)


def test_a_private_line_is_told_to_its_player_alone():
    line = '{after bluff: {to: me, say: "You hold {in_words(hand.count)} card[s], with {kept}."}}'
    state = written(f"{DICE}story:\n  lines: {line}").start(1)
    move = state.moves()[-1]
    card = move.removeprefix("bluff ").replace("_", " ")
    assert told(state, move, 0, ["words"]) == [f"You hold two cards, with {card}."]
    assert told(state, move, 1, ["words"]) == told(state, move, None, ["words"]) == []


def test_a_line_that_fails_is_left_unsaid():
    lines = 'story: {lines: {after play: "{6 / (lives - 1)}", end turn: Next.}}'
    state = written(DICE + lines).start(1)
    assert told(state, state.moves()[0], 0, ["words"]) == ["Next."]


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ('lines: {after bluff: "{kept}"}', "reads hand, which not everyone can see; say it after"),
        ("lines: {after bluff: {if: kept.rank > 1, say: Ha}}", 'or add "to: me"'),
        ('lines: {after play: {to: me, say: "{deck.top}"}}', "reads deck, which that player"),
        ('endings: {end: "{p1.hand.pieces}"}', "this line reads hand"),
        ("lines: {after brag: A high card.}", "whether it happens rests on hand"),
        ("rounds: {brag: round}", "whether it happens rests on hand"),
        ('lines: {after play: "{reveal(sum(hand.rank))}"}', 'it cannot "reveal"'),
        ('lines: {after play: "{roll(6)}"}', "chance can be used only in a step"),
        ('lines: {after play: "{throne}"}', '"thrown"'),
        ("lines: {after plya: Hello}", 'no event "after plya"; did you mean "after play"'),
        ("lines: {after play: {if: pot > 1}}", 'needs "say:"'),
        ("endings: {victory: Hello}", 'no ending "victory"'),
        ("rounds: {hand: deal}", 'no round or procedure "hand"'),
        ("score: {all: pott}", '"pot"'),
    ],
)
def test_a_mistake_or_a_leak_is_refused_at_its_line(section, message):
    (problem, *_) = refusal(f"{DICE}story:\n  {section}").problems
    assert message in problem.message
    assert "rounds: {brag" in section or problem.span.line == DICE.count("\n") + 3


@pytest.mark.parametrize(
    ("position", "move", "words"),
    [
        ("7k/8/6K1/8/8/8/8/1R6 w - - 0 1", "b1b8", ["{p2} is in check.", "Checkmate."]),
        ("r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1", "e1c1", ["{p1} castles on the queen’s side."]),
        (
            "7k/8/6K1/8/8/8/8/5Q2 w - - 0 1",
            "f1f7",
            ["Stalemate: {p2} has no move, and is not in check."],
        ),
    ],
)
def test_chess_has_its_words(position, move, words):
    assert told(shelf("chess").start(1, position=position), move, None, ["words", "end"]) == words


def test_a_capture_and_a_promotion_are_named():
    state = shelf("chess").start(1, position="1r6/P6k/8/8/8/8/7p/K7 w - - 0 1")
    assert told(state, "a7b8n") == [
        "{p1} captures {p2}’s rook on b8.",
        "{p1}’s pawn moves from a7 to b8.",
        "{p1}’s pawn on b8 becomes a knight.",
    ]


def test_cheat_tells_the_claim_and_then_the_lie():
    state = shelf("cheat").start(1)
    liar, move = state.seat, next(m for m in state.moves() if re.fullmatch(r"play \d \d", m))
    assert told(state, move, None, ["words"]) == [f"{{p{liar + 1}}} claims two As."]
    assert told(after(state, move), "challenge", None, ["words"])[-1] == (
        f"It was a lie! {{p{liar + 1}}} takes the pile."
    )


def test_a_round_that_the_rules_do_not_name_ends_when_the_pieces_are_put_back(tmp_path):
    text = shelf("jaipur").source.path.read_text(encoding="utf-8")
    (tmp_path / "plain.grim").write_text(re.sub(r"\nstory:\n(  .*\n)+", "", text), encoding="utf-8")
    states = random_game(kibitz.load(tmp_path / "plain.grim", numbers={"turn_limit": 4}), 1, 4)
    (ended,) = (each for each in story.of_move(states, 4, 0) if each["sort"] == "round")
    assert ended["text"] == "Round 1 is over"
    assert any(line.endswith("gains 1 seal, and now has 1.") for line in ended["result"]["lines"])
    assert any(row["total"] for row in ended["result"]["sheet"]["seats"])
    assert states[-1].scores[0] in (0, 5)  # the next round has been dealt


def test_the_final_sheet_counts_everything_and_its_parts_add_up():
    states = random_game(shelf("for_sale"), 1, 500)
    result = story.result(states)
    assert result["reason"] == "Every house has been sold."
    assert result["sheet"]["parts"] == ["Cheques", "Coins"]
    assert [sum(row["parts"]) for row in result["sheet"]["seats"]] == states[-1].scores
    assert story.result(states[:-1]) is None
