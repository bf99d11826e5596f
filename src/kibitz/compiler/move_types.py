"""The declared `moves` of a file's planes, matched with what its rules really ask and write."""

from __future__ import annotations

from kibitz.errors import RulesError, suggest_or_list
from kibitz.language.nodes import Text
from kibitz.language.planes import Moves, Variant
from kibitz.language.syntax import Name
from kibitz.lowering.context import Context
from kibitz.schema import Mention, Role, WholeMoveTypes


class MoveTypes:
    def __init__(self, cx: Context, moves: Moves) -> None:
        self.moves = moves
        self._answers: dict[str, list[tuple[int, str]]] = {}  # by the question or action
        for number, answer in enumerate(cx.questions.answers):
            self._answers.setdefault(answer.subject, []).append((number, answer.option))
        # By the action that is under way, counted from 1, and then by mention.
        notations = [(), *(action.notation or () for action in cx.rules.actions.values())]
        cells = [[_cell_name(each, parts) for each in cx.mentions.all] for parts in notations]
        roles = {moves.origin.name: Role.ORIGIN, moves.target.name: Role.TARGET}
        self.roles = [[roles.get(name, Role.NOTHING) for name in row] for row in cells]
        known = sorted({name for row in cells for name in row if name})
        for end in (moves.origin, moves.target):
            with cx.problems.caught():
                if end.name not in known:
                    hint = suggest_or_list(end.name, known)
                    raise end.error(f'no move chooses or writes a cell called "{end.name}"{hint}')
        self.variants: dict[int, int] = {}  # by answer, counted from 1
        self._numbers: dict[tuple[str, str], int] = {}
        for variant in dict.fromkeys(variant for _, variant in moves.types if variant):
            with cx.problems.caught():
                self._add(variant)
        self.also: list[int] = []
        for listed in moves.also:
            with cx.problems.caught():
                self.also += [n for n, _ in self._answers_to(listed) if n not in self.also]

    def described(self) -> WholeMoveTypes:
        numbers = [
            self._numbers[v.choice.value, v.option.value] if v else 0 for _, v in self.moves.types
        ]
        return WholeMoveTypes(self.moves, numbers, self.variants, self.roles, self.also)

    def _add(self, variant: Variant) -> None:
        choice, wanted = variant.choice.value, variant.option.value
        answers = self._answers_to(variant.choice)
        options = list(dict.fromkeys(option for _, option in answers))
        if wanted not in options:
            message = f'"{choice}" has no option "{wanted}"{suggest_or_list(wanted, options)}'
            raise RulesError(message, variant.option.span)
        number = self._numbers.setdefault((choice, wanted), len(self._numbers) + 1)
        self.variants.update({answer: number for answer, option in answers if option == wanted})

    def _answers_to(self, title: Text) -> list[tuple[int, str]]:
        if title.value not in self._answers:
            hint = suggest_or_list(title.value, self._answers)
            raise RulesError(f'no action or choice "{title.value}"{hint}', title.span)
        return self._answers[title.value]


def _cell_name(mention: Mention, notation: tuple[object, ...]) -> str:
    if mention.form != "cell":
        return ""
    if mention.blank is None:
        return mention.name
    part = notation[mention.blank] if mention.blank < len(notation) else None
    return part.name if isinstance(part, Name) else ""
