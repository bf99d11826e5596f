"""What a step or an expression is handed: the names in scope, who is acting, and the referee."""

from dataclasses import dataclass, field

from reference.interpreter import abilities, conversions, expressions, registry
from reference.interpreter.values import Piece, Player


@dataclass
class Glance:
    """What was met by an expression that only reads, such as a choice's options or a score."""

    hidden: bool = False  # a container that not everyone sees
    unseen: bool = False  # one that the acting player may not see


@dataclass
class Context:
    rules: object
    referee: object
    scope: dict = field(default_factory=dict)
    me: Player | None = None
    this: Piece | None = None
    glance: Glance | None = None  # set where looking at pieces does not end the move
    action_scope: dict | None = None  # inside an action, the names that it began with
    in_turn: bool = False
    can_end_turn: bool = False
    in_loop: bool = False  # one that an action with `ends_turn` would leave
    effect_depth: int = 0
    changing: tuple = ()  # the names whose ongoing changes are being worked out
    least: int | None = None  # what the `most` step of the action under way has to reach
    outer_locals: int = 0  # how many names from `var` are older than the action under way
    claims: tuple = ()  # of the choices whose names have not ended

    @property
    def world(self):
        return self.referee.world

    def but(self, **changes):
        """A context of its own: names that are bound in it end with it."""
        return Context(**{**vars(self), "scope": dict(self.scope), **changes})

    def naming(self, name, value):
        return self.but(scope={**self.scope, name: value})

    def reading(self):
        return self.but(glance=Glance())

    def run(self, steps):
        self.but().continue_with(steps)

    def continue_with(self, steps):
        for step in steps:
            if "when" not in step or step.part == "if":
                registry.STEPS[step.part](self, step)
            elif self.truth(step["when"]):
                registry.STEPS[step.part](self.but(), step)
            if self.world.moved:
                abilities.after_moving(self)

    def value(self, expr):
        return expressions.evaluate(self, expr)

    def single(self, expr):
        return conversions.single(self.value(expr))

    def truth(self, expr):
        return conversions.truth(self, self.value(expr), expr)

    def number(self, expr):
        return conversions.number(self.value(expr))

    def items(self, expr):
        return conversions.items(self, self.value(expr))

    def present(self, expr):
        """A player, a container or a cell that has to be there."""
        return conversions.present(self.single(expr), expr)

    def seats(self, expr):
        return [player.n for player in conversions.players(self, self.value(expr))]

    def pieces(self, expr):
        return conversions.pieces(self, self.value(expr))

    def cell(self, expr, on=None):
        return conversions.cell(self, self.value(expr), on)

    def cells(self, expr, on=None):
        return conversions.cells(self, self.value(expr), on)

    @property
    def directed_board(self):
        """The board that a direction is for: that of the cell at hand, or the first with any."""
        return self.scope.get("on board") or next(b for b in self.rules.boards.values() if b.steps)
