"""A typed grammar of templates, and the writer that expands it at random.

In a template:

| Written | Becomes |
|---|---|
| `{cells}` | Something of that type: another template's expansion, or a name in scope |
| `$cell` | A new name of that type. A step's lasts to the end of its list, unless `local` |
| `{truth+}` | As `{truth}`, with the template's new names in scope |
| `{truth it=cell}` | With `it` in scope |
| `{steps me -turn}` | With the flag `me` set and `turn` cleared |
| `{a|b|}` | One of these texts |

A type without templates, such as `{tally}`, is always a name in scope.

A template is used only where all of its `needs` are flags, and none of those with a minus is:

| Flag | Means |
|---|---|
| `open`, `secret` | Everyone sees every container, or not |
| `board`, `lines`, `grid` | There is a board; it is a grid or hexes; it is a grid |
| `layers`, `track` | The board has edges and corners; there is a track too |
| `patches` | There are pieces with shapes, and a board for them |
| `tiles` | There are tiles with segments, and a board that grows |
| `two`, `repetition`, `luck` | Two players; that section; the turn has a name `luck` |
| `me`, `this`, `turn` | A player is acting; in an effect; there is a turn to end |
| `early` | In an action, while the move can still be refused |
| `chance` | In a step's own values, where dice may be rolled |
| `calls` | Procedures and effects may be run |
| `offers` | The actions written so far may be offered or tried |
| `defined` | The definitions may be used |
| `goods`, `abilities`, `sides`, `melds`, `rounds` | The game has those |
| `racks` | Each player has a hand with an order |
| `returning` | In a procedure that gives a number |
| `reactions` | The actions that are only for `offer` may be offered |
| `short` | Lists of steps are kept short |
"""

import math
import re
import textwrap
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, cached_property

RULES = defaultdict(list)  # by type

_HOLE = re.compile(r"\{([^{}]*)\}")
_NAME = re.compile(r"\$([a-z]+)(2?)")
_MOST_NESTED_STEPS = 2


@dataclass(frozen=True, eq=False)
class Rule:
    template: str
    needs: tuple
    weight: float
    ends_move: bool
    local: bool

    @cached_property
    def holes(self):
        """The types that it needs."""
        found = _HOLE.findall(self.template)
        return {hole.split()[0].rstrip("+") for hole in found if "|" not in hole}

    def uses(self, part):
        """Whether its own text has this step, function or name."""
        sort, name = part
        text = _HOLE.sub(lambda hole: hole[0] if "|" in hole[1] else "", self.template)
        text = re.sub(r"\.\{[^{}]*\}", "", text)  # what follows a dot is no part of its own
        after = r"[\w|]*\}?\(" if sort == "function" else ""
        before = r"(- |: )(\{[\w|]*)?" if sort == "step" else r"(?<![$.])"
        return bool(re.search(rf"{before}\b{name}\b{after}", text))


def add(type_, *templates, needs="", weight=1, ends_move=False, local=False):
    for template in templates:
        text = textwrap.dedent(template).strip("\n").rstrip()
        RULES[type_].append(Rule(text, tuple(needs.split()), weight, ends_move, local))


@cache
def _distances(part):
    """For the templates that can lead to a part, how many more it takes to get there."""
    found = {rule: 0 for rules in RULES.values() for rule in rules if rule.uses(part)}
    for distance in (1, 2, 3):
        types = {type_ for type_, rules in RULES.items() if found.keys() & set(rules)}
        leading = (rule for rules in RULES.values() for rule in rules if rule.holes & types)
        found = dict.fromkeys(leading, distance) | found
    return found


@dataclass(frozen=True)
class Scope:
    flags: frozenset
    names: tuple = ()  # of (name, type), the latest last
    depth: int = 0  # of expressions
    nesting: int = 0  # of steps

    def with_flags(self, words):
        cleared = {word[1:] for word in words if word.startswith("-")}
        return replace(self, flags=self.flags - cleared | {w for w in words if w[0] != "-"})

    def with_names(self, names):
        kept = tuple(each for each in self.names if each[0] not in dict(names))
        return replace(self, names=(*kept, *names))


class Writer:
    def __init__(self, rng, featured):
        self.rng, self.count = rng, 0
        self.featured, self.distances = featured, _distances(featured)
        self.to_go = 0  # templates to the featured part, while it is being steered towards
        self.has_featured = False
        self.actions = []  # those that are written
        self.move_has_ended = False  # by the steps written so far
        # Each game favours a few templates, so that rare ones meet each other.
        self.liking = {r: rng.choice((0.3, 1, 1, 4)) for rules in RULES.values() for r in rules}

    def expand(self, template, scope):
        """The template's text, and the names that it made."""
        made = {}

        def name(found):
            if found[0] not in made:
                self.count += 1
                made[found[0]] = f"{found[1]}_{self.count}", found[1]
            return made[found[0]][0]

        def fill(found):
            if "|" in found[1]:
                texts = found[1].split("|")
                return self.featured[1] if self.featured[1] in texts else self.rng.choice(texts)
            type_, *words = found[1].split()
            inner = scope.with_flags([word for word in words if "=" not in word])
            inner = inner.with_names([*made.values()] if type_.endswith("+") else [])
            inner = inner.with_names([tuple(word.split("=")) for word in words if "=" in word])
            line = found.string[: found.start()].rpartition("\n")[2]
            indent = " " * (len(line) - len(line.lstrip()))
            return self.write(type_.rstrip("+"), inner).replace("\n", "\n" + indent)

        return _HOLE.sub(fill, _NAME.sub(name, template)), list(made.values())

    def write(self, type_, scope):
        if type_ == "steps":
            return self._steps(scope)
        if type_ == "action":
            return self.rng.choice(self.actions)
        names = [name for name, sort in scope.names if sort == type_]
        if type_ not in RULES or (names and not self.to_go and self.rng.random() < 0.7):
            return self.rng.choice(names[-2:])
        rule = self._pick(type_, scope)
        is_expression = type_ not in ("power", "ability", "ongoing", "clauses", "change")
        text = self.expand(rule.template, replace(scope, depth=scope.depth + is_expression))[0]
        self.move_has_ended |= rule.ends_move
        return text

    def _steps(self, scope):
        nesting = max(scope.nesting + 1, 2 * ("short" in scope.flags))
        scope, written = replace(scope, depth=0, nesting=nesting), []
        for _ in range(self.rng.randint(1, 4 if scope.nesting == 1 else 2)):
            rule = self._pick("step", scope)
            self.move_has_ended |= rule.ends_move
            text, made = self.expand(rule.template, scope)
            written.append(text)
            scope = scope if rule.local else scope.with_names(made)
        return "\n".join(written)

    def _pick(self, type_, scope):
        flags = scope.flags - ({"early"} if self.move_has_ended else set())
        flags -= set() if self.actions else {"offers"}
        in_scope = {sort for _, sort in scope.names}

        def weight(rule):
            if not all((need.lstrip("-") in flags) != (need[0] == "-") for need in rule.needs):
                return 0
            if rule.holes - {*RULES, *in_scope, "steps", "action"}:
                return 0
            if "{steps" in rule.template and scope.nesting > _MOST_NESTED_STEPS:
                return 0
            # Expressions thin out with depth, but for those that use a name in scope.
            thinning = (3 if rule.holes & in_scope else 1) * 0.25**scope.depth if rule.holes else 1
            return rule.weight * self.liking[rule] * thinning

        rules = [rule for rule in RULES[type_] if weight(rule)]
        nearest = min(self.distances.get(rule, math.inf) for rule in rules)
        if nearest < self.to_go:
            rules = [rule for rule in rules if self.distances.get(rule) == nearest]
            self.to_go = nearest
            self.has_featured |= nearest == 0
        return self.rng.choices(rules, list(map(weight, rules)))[0]
