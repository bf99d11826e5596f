"""The expression grammar, compiled and run, against a simple evaluator."""

import operator

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kibitz
from kibitz.errors import Span
from kibitz.language.nodes import Text
from kibitz.language.parser import parse_expression, parse_line
from kibitz.runtime.entry_points import callable_at
from support import written

VALUES = {"a": 7, "b": -3, "c": 0, "d": 12}
COSTS = [1, 2, 2, 5]

RULES = """
components:
  card:
    kinds:
      cheap: {cost: 1, colour: red}
      fair: {cost: 2, copies: 2, colour: blue, tags: common}
      dear: {cost: 5, colour: red}
numbers:
  bonus: [1, 3, 6]
containers:
  table: {type: row, start: card}
variables: {a: 7, b: -3, c: 0, d: 12}
actions:
  wait: {pass: true}
flow:
  - turns: wait
"""


@pytest.fixture(scope="module")
def evaluate():
    state = written(RULES).start(seed=0)
    native = state.game.entry_points

    def run(text):
        expr = parse_expression(Text(text, Span("test", 1, 1, text)))
        evaluator = callable_at(state.game.program.evaluator([expr]), like="evaluate")
        return native.evaluate(state.block, 0, 0, evaluator)

    return run


# A tree is (text, how tightly it binds, value), with brackets only where the grammar needs them.
ARITHMETIC = {
    **{"+": (6, operator.add), "-": (6, operator.sub), "*": (7, operator.mul)},
    **{"/": (7, operator.floordiv), "%": (7, operator.mod)},
}
COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


def inside(tree, tightness):
    return tree[0] if tree[1] >= tightness else f"({tree[0]})"


def calculated(left, sign, right):
    tightness, apply = ARITHMETIC[sign]
    if (sign in "/%" and not right[2]) or abs(left[2] * right[2]) > 10**5:
        return left
    text = f"{inside(left, tightness)} {sign} {inside(right, tightness + 1)}"
    return text, tightness, apply(left[2], right[2])


def compared(left, sign, right):
    value = getattr(operator, COMPARISONS[sign])(left[2], right[2])
    return f"{inside(left, 6)} {sign} {inside(right, 6)}", 4, value


def joined(left, word, right):
    tightness, value = (2, left[2] and right[2]) if word == "and" else (1, left[2] or right[2])
    return f"{inside(left, tightness)} {word} {inside(right, tightness + 1)}", tightness, value


def truths(numbers):
    return st.recursive(
        st.builds(compared, numbers, st.sampled_from(list(COMPARISONS)), numbers),
        lambda inner: (
            st.builds(joined, inner, st.sampled_from(["and", "or"]), inner)
            | inner.map(lambda x: (f"not {inside(x, 3)}", 3, not x[2]))
        ),
        max_leaves=3,
    )


def chosen(yes, test, no):
    return f"{inside(yes, 1)} if {inside(test, 1)} else {no[0]}", 0, yes[2] if test[2] else no[2]


def grown(numbers):
    return st.one_of(
        st.builds(calculated, numbers, st.sampled_from(list(ARITHMETIC)), numbers),
        st.builds(chosen, numbers, truths(numbers), numbers),
        numbers.map(lambda x: (f"-{inside(x, 8)}", 8, -x[2])),
        numbers.map(lambda x: (f"abs({x[0]})", 9, abs(x[2]))),
        st.builds(lambda x, y: (f"min({x[0]}, {y[0]})", 9, min(x[2], y[2])), numbers, numbers),
        numbers.map(
            lambda x: (
                f"sum((table where it.cost > {inside(x, 6)}).cost)",
                9,
                sum(cost for cost in COSTS if cost > x[2]),
            )
        ),
    )


LEAVES = st.integers(0, 20).map(lambda n: (str(n), 9, n)) | st.sampled_from(
    [(name, 9, value) for name, value in VALUES.items()]
)
NUMBERS = st.recursive(LEAVES, grown, max_leaves=8)


@pytest.mark.filterwarnings("ignore:Generating overly large repr")
@settings(max_examples=150)
@given(tree=NUMBERS | truths(NUMBERS))
def test_an_expression_has_the_value_of_its_tree(evaluate, tree):
    assert evaluate(tree[0]) == tree[2]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a / 2.0", 3.5),
        ("b * 0.5 + 1", -0.5),
        ("floor(b * 0.5)", -2),
        ("1.5 * 1.5", 2.25),
        ("bonus[c] + 10 * bonus[2] + 100 * bonus[a]", 630),
        ("count(table where common)", 2),
        ("count(table where it.colour == red and it.cost > c + 1)", 1),
        ("count(table - fair)", 2),
        ("max(x.cost for x in table if x.cost > 9)", 0),
        ("best(x.cost for x in table).cost", 5),
        ("worst([x.colour == red, -x.cost] for x in table).cost", 2),
        ("all_best(x.colour == red for x in table).count", 2),
        ("first(n for n in 1..a if n * n > d)", 4),
        ("last(n for n in [a, b, d] if n < 10)", -3),
        ("sum(x.cost * n for x in table for n in 1..2)", 30),
        ("count_distinct(table.cost) * 10 + most_alike(table.colour)", 32),
        ("all(x.cost < a for x in table) and not any(x.cost > a for x in table)", True),
        ("dear in table and a in 1..7 and b not in [1, 2]", True),
        ("after(first(table).colour) == blue", True),
        ("first(table where it.cost > 9).cost", 0),
        ("first(table where it.cost > 9) == none", True),
        ("me.next == opponent and others == opponent and opponent.seat == 2", True),
        ("sum(table.cost, table.cost, 1) * 10 + max(table.cost, 0)", 215),
        ("after(red) == blue and after(blue) == red", True),
        ("sum(players.seat) * 10 + max(others.seat)", 32),
        ("c != 0 and a / c > 1", False),
    ],
)
def test_a_known_value(evaluate, text, value):
    assert evaluate(text) == value


@pytest.mark.parametrize(
    ("text", "cause"), [("a / c", "divides by zero"), ("d * 900000 * 900000", "goes past")]
)
def test_arithmetic_never_goes_wrong_silently(evaluate, text, cause):
    with pytest.raises(kibitz.RulesError, match=cause):
        evaluate(text)


TOKENS = [
    *"a1.,;:()[]=<!+-*/\"' #{",
    "if ",
    "else ",
    "for ",
    " in ",
    "not ",
    " where ",
    "let ",
    "é",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(TOKENS), max_size=10).map("".join))
def test_any_text_parses_or_is_refused_at_a_position(text):
    try:
        assert parse_line(Text(text, Span("test", 1, 1, text))).text
    except kibitz.RulesError as error:
        assert 1 <= error.problems[0].span.column <= len(text) + 1
        assert "Token" not in str(error)
