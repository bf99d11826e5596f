import random
import unicodedata
from unittest.mock import Mock

import pytest

from kibitz.errors import RulesError
from kibitz.language import reader
from kibitz.language.nodes import Items, Text
from kibitz.language.reader import parse_rules, read_rules

RULES = """\
grim: 1
game: {name: Café Race, players: [2, 3]}  # a comment
actions:
  move:
    text: >
      Move one
      piece.
    notation: "{origin}\\t{target}"
    steps:
      - choose: piece from board
          where it.owner == me
      - if full(board): 'it''s a tie'
"""


def plain(node):
    if isinstance(node, Text):
        return node.value
    if isinstance(node, Items):
        return [plain(item) for item in node.items]
    return {key: plain(value) for key, value in node.values.items()}


def texts(node):
    if isinstance(node, Text):
        yield node
    else:
        for child in node.items if isinstance(node, Items) else node.values.values():
            yield from texts(child)


def problems(text):
    with pytest.raises(RulesError) as caught:
        parse_rules(text, "game.grim")
    return caught.value.problems


def assert_positions_are_true(root):
    for text in texts(root):
        for offset, character in enumerate(text.value):
            span = text.at(offset)
            assert character.isspace() or span.text[span.column - 1] in (character, "\\")


def test_scalars_stay_as_written():
    root = parse_rules("on: [no, 08, 2:1, 1.10, ~, null]\nempty:\n", "game.grim")
    assert plain(root) == {"on": ["no", "08", "2:1", "1.10", "~", "null"], "empty": ""}
    assert root.values["empty"].span.line == 2


def test_every_character_knows_where_it_was_written():
    root = parse_rules(RULES, "game.grim")
    assert_positions_are_true(root)
    choice = next(text for text in texts(root) if "where" in text.value)
    assert str(choice.at(choice.value.index("owner"))) == "game.grim:11:20"


@pytest.mark.parametrize(
    "saved",
    [
        RULES.encode("utf-8-sig"),
        RULES.encode("utf-16"),
        ("\ufeff" + RULES).encode("utf-16-be"),
        RULES.encode("cp1252"),
        RULES.replace("\n", "\r\n").encode(),
        RULES.replace("\n", "\r").encode(),
        RULES.replace(" ", "\xa0").encode(),
        RULES.replace("grim: ", "grim:\t").encode(),
        RULES.rstrip().encode(),
        f"---\n{RULES}---\n".encode(),
        unicodedata.normalize("NFD", RULES).encode(),
    ],
    ids=range(11),
)
def test_encodings_and_line_ends_read_the_same(tmp_path, saved):
    (tmp_path / "game.grim").write_bytes(saved)
    assert plain(read_rules(tmp_path / "game.grim")) == plain(parse_rules(RULES, "game.grim"))


# The ‸ marks where the caret belongs.
TRAPS = [
    ("colour: ‸#ff0000", '"#" starts a comment'),
    ("text: Take card ‸#3", '"#" starts a comment'),
    ("text: ‸#1 fan\n  of the game", '"#" starts a comment'),
    ("a: {colour: ‸#ff0000, b: 1}", '"#" starts a comment'),
    ("a: {when: f(1‸, 2)}", "a comma cuts"),
    ("a: {text: Hello‸, world}", "a comma cuts"),
    ("a: {when: hand‸[0]}", "a bracket cuts"),
    ("a: {text: Note‸: this}", "a colon cuts"),
    ("text: Note‸: this", "a colon followed by a space"),
    ("text: ‸{n} cards", 'starts with "{"'),
    ("text: ‸{n}", 'starts with "{"'),
    ("when: ‸!done", 'write "not"'),
    ("when: ‸!tag &anchor [x]", 'write "not"'),
    ('text: ‸"Hi" he said', "starts with a quote"),
    ("text: ‸'tis so", "never closed"),
    ("text: ‸*bold* text", 'starts with "*"'),
    ("text: ‸&more text", 'starts with "&"'),
    ("text: ‸? what", 'starts with "?"'),
    ("a: ‸[1, 2", "never closed"),
    ("a‸:1\nb: 2", "space after the colon"),
    ("a: 1\n‸b\nc: 2", "needs a colon"),
    ("a:\n  - ‸if x\n      - y: 1", "needs a colon"),
    ("a:\n‸\tb: 1", "tab"),
    ("a:\n  b: 1\n   ‸c: 2", "line it up"),
    ("a:\n  - x\n    ‸- y", "line it up"),
    ("a: 1\n‸---\nb: 2", "one game"),
    ('a: "C:‸\\users"', "backslash"),
    ('a: "‸\\UFFFFFFFF"', "backslash"),
    ("a: b‸\x1b", "control character"),
    ("a: 1\nb: 2\n‸a: 3", "already given on line 1"),
    ("a: {x: 1, ‸x: 2}", "already given"),
    ("a: &loop [‸*loop]", "never end"),
    ("a: &ship [1]\nb: ‸*shop", 'did you mean "ship"'),
    ("a: &ship {b: 1}\nc:\n  ‸<<: *ship", "does not copy"),
    ("‸```yaml\na: 1\n```", "Markdown"),
    ("‸", "empty"),
    ("‸- a", "sections"),
]


@pytest.mark.parametrize(("marked", "advice"), TRAPS)
def test_each_trap_has_its_own_message_and_caret(marked, advice):
    [problem] = problems(marked.replace("‸", "") + "\n")
    before = marked.partition("‸")[0].split("\n")
    assert advice in problem.message
    assert (problem.span.line, problem.span.column) == (len(before), len(before[-1]) + 1)


def test_a_message_shows_the_line_and_a_caret():
    [problem] = problems("a: 1\ncolour: #ff0000\n")
    first, line, caret = str(problem).split("\n")
    assert first.startswith("game.grim:2:9: ")
    assert line.index("#") == caret.index("^")


def test_comments_that_eat_nothing_are_allowed():
    root = parse_rules('#top\na: #note\n  b: "x" #note\n  c: y # note\n', "game.grim")
    assert plain(root) == {"a": {"b": "x", "c": "y"}}


def test_independent_mistakes_are_reported_together():
    found = problems("a: x: y\nb: fine\nc: {n} cards\nd: #fff\nb: again\n")
    assert [problem.span.line for problem in found] == [1, 3, 4, 5]


def test_aliases_repeat_a_value():
    assert plain(parse_rules("a: &x [1]\nb: *x\n", "game.grim")) == {"a": ["1"], "b": ["1"]}


def chained_aliases(uses, links):
    lines = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * uses)}]" for n in range(links)]
    return "\n".join(["a0: &a0 [x]", *lines])


TOO_MUCH = {
    "size": "a: " + "x" * reader.MAX_FILE_BYTES,
    "brackets": "a: " + "[" * 500,
    "dashes": "a:\n" + "- " * 500,
    "entries": "a: [" + "x," * reader.MAX_NODES + "x]",
    "empty items": "a:\n" + "-\n" * reader.MAX_NODES,
    "wide aliases": chained_aliases(9, 30),
    "deep aliases": chained_aliases(1, 100),
    "long aliases": f"a: &a {'x' * 50_000}\nb: [{'*a, ' * 1000}]",
}


@pytest.mark.parametrize("case", TOO_MUCH)
def test_limits_refuse(case):
    assert "limit" in problems(TOO_MUCH[case])[0].message


def test_a_long_run_of_accents_is_sorted_in_short_stretches(monkeypatch):
    """Unicode's sort of them takes quadratic time."""
    normalize = Mock(wraps=unicodedata.normalize)
    monkeypatch.setattr(unicodedata, "normalize", normalize)
    parse_rules("a: x" + "\u0301" * 4_000 + "\u0316" * 4_000, "game.grim")
    assert 0 < max(len(call.args[1]) for call in normalize.call_args_list) < 300


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    with pytest.raises(RulesError, match="there is no file"):
        read_rules(tmp_path / "game.grim")
    with pytest.raises(RulesError, match="is a folder"):
        read_rules(tmp_path)


def test_a_blank_first_line_of_folded_text_is_no_crash():
    assert problems("a: >\n \n  b\n")[0].span.line <= 3


def test_every_mutant_is_read_or_refused_with_a_position():
    rng = random.Random(0)
    marks = [*"{}[]:,#&*!|>'\"%-?\\\n\t ", ": ", "- ", "&a ", "*a", "---\n", ""]
    for _ in range(400):
        text = RULES
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(marks) + text[at + rng.randint(0, 2) :]
        try:
            assert_positions_are_true(parse_rules(text, "game.grim"))
        except RulesError as error:
            assert error.problems, text
            assert all(p.span.line >= 1 and p.span.column >= 1 for p in error.problems), text
