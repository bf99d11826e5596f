"""A piece's effects and abilities, in few enough words to print on it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from kibitz.language.components import Kind
from kibitz.language.display import BLANK
from kibitz.language.model import Rules, Step, Steps
from kibitz.language.numbers import show_number
from kibitz.text.looks.naming import Json, badge, present
from kibitz.wording.abilities import effect_sentences
from kibitz.wording.english import capital, spaced
from kibitz.wording.steps import Wording


def abilities(rules: Rules, kind: Kind, formulas: Collection[str] = ()) -> list[Json]:
    """A line for each effect, each ability and each of these formulas.

    The component's main effect needs no heading.
    """
    siblings = [each for each in rules.catalog.kinds if each.component is kind.component]
    names = sorted({name for each in siblings for name in each.effects})
    main = max(names, key=lambda name: sum(name in each.effects for each in siblings), default="")
    words = Wording(rules)
    if kind.component.abilities:
        said = effect_sentences(words, kind)
        lines = [{"label": "Ability", "main": True, "phrases": [{"text": each}]} for each in said]
    else:
        lines = [
            {**badge(rules, name), "main": name == main, "phrases": list(_phrases(rules, steps))}
            for name, (_, steps) in kind.effects.items()
        ]
    lines += [
        {**badge(rules, name), "main": False, "phrases": [{"text": words.amount(formula)}]}
        for name, formula in kind.formulas.items()
        if name in formulas
    ]
    return lines


def option(rules: Rules, written: str) -> Json | None:
    """The label of one of a `one_of`'s options, if it is a call of a procedure."""
    found = re.fullmatch(r"(\w+)(?:\((.*)\))?", written)
    if not found or found[1] not in rules.procedures:
        return None
    phrase = _call(rules, found[1], [each.strip() for each in (found[2] or "").split(",") if each])
    return {"label": phrase["text"], **present(icon=phrase.get("icon"))}


def _phrases(rules: Rules, steps: Steps) -> Iterator[Json]:
    for lead, step in zip(Wording(rules).lead_ins(steps), steps, strict=True):
        if lead:
            yield {"text": f"{capital(lead)}:"}
        yield from _phrases_of(rules, step, is_alone=len(steps) == 1)


def _is_plain(steps: Steps) -> bool:
    """Whether these are just one step, with no others under it."""
    return len(steps) == 1 and not any(key in steps[0] for key in ("when", "steps", "options"))


def _phrases_of(rules: Rules, step: Step, *, is_alone: bool) -> Iterator[Json]:
    """A step as phrases. They cannot nest, so whatever needs brackets stays in one."""
    words = Wording(rules)
    if step.part == "do" and "when" not in step:
        call = step["procedure"]
        yield _call(rules, call.name, [each.text for each in getattr(call, "arguments", ())])
    elif (
        step.part == "one_of"
        and "when" not in step
        and is_alone
        and all(_is_plain(steps) for _, steps in step["options"])
    ):
        for position, (_, steps) in enumerate(step["options"]):
            yield from [{"text": "or"}] * bool(position)
            yield from _phrases(rules, steps)
    elif step.part == "if" and "else" not in step and not any(words.lead_ins(step["steps"])):
        yield {"text": f"If {words.condition(step['when'])}:"}
        yield from _phrases(rules, step["steps"])
    else:
        yield {"text": capital(words.step(step))}


def _call(rules: Rules, name: str, arguments: Sequence[str]) -> Json:
    """A call's phrase. With an icon and one number, that number is the `short` form."""
    style, procedure = rules.display.styling(name), rules.procedures.get(name)
    values = {key: show_number(each.value) for key, each in rules.numbers.items()}
    said = [values.get(each) or spaced(each).replace(" + ", " or ") for each in arguments]
    parameters = [each.name for each in procedure.parameters] if procedure else []
    given = dict(zip(parameters, said, strict=False))
    text = BLANK.sub(lambda blank: given.get(blank[1], blank[0]), style.label)
    short = said[0] if style.icon and len(said) == 1 and said[0].isdecimal() else ""
    return {
        "text": text or capital(" ".join([spaced(name), ", ".join(said)]).strip()),
        **present(icon=style.icon, colour=style.colour, short=short),
    }
