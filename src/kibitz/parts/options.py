"""Choosing what happens: `may` and `one_of`."""

from __future__ import annotations

from collections.abc import Sequence

from kibitz import ir
from kibitz.language.model import Step, Steps
from kibitz.language.steps import Form, Syntax
from kibitz.lowering import registry
from kibitz.lowering.context import Context
from kibitz.lowering.questions import Offer
from kibitz.semantics.checker import Checker
from kibitz.semantics.meanings import Does, StepMeaning
from kibitz.wording.phrases import Phrase
from kibitz.wording.steps import Wording


class BranchChoice:
    never_empty = True
    needs_preparing = False

    def __init__(
        self, cx: Context, name: str, prompt: str, branches: Sequence[tuple[str, Steps]]
    ) -> None:
        self.cx, self.name, self.prompt, self.branches = cx, name, prompt, branches
        self.labels = [label for label, _ in branches]

    def prepare(self, skip: ir.Block) -> None:
        """Do nothing, since the question is always put."""

    def offer(self, offer: Offer) -> None:
        for option in range(len(self.branches)):
            offer(option, 1)

    def take(self, option: ir.Num, skipped: ir.Block | None) -> None:
        self.cx.mentions.option("", self.labels, option)
        blocks, after = [ir.Block() for _ in self.branches], ir.Block()
        ir.dispatch(option, dict(enumerate(blocks[1:], 1)), blocks[0])
        with self.cx.secrecy.alternatives(is_written_out=True) as branch:
            for block, (_, steps) in zip(blocks, self.branches, strict=True):
                ir.begin(block)
                with branch():
                    self.cx.run(steps)
                ir.jump(after)
        ir.begin(after)


@registry.choice(
    "may",
    Syntax({"steps": Form.STEPS, "text": Form.TEXT}, ("steps",), "steps"),
    StepMeaning(does=Does.ASK),
    Phrase("you may {steps}"),
)
def may(cx: Context, step: Step) -> BranchChoice:
    if not step["steps"]:
        raise step.error('"may" needs at least one step')
    first = step["steps"][0]
    written = first["procedure"].text if first.part == "do" else Wording(cx.rules).step(first)
    prompt = step.get("text") or f"Do you want to {written.replace('_', ' ').strip()}?"
    return BranchChoice(cx, "may", prompt, [("yes", step["steps"]), ("no", ())])


_ONE_OF = {"options": Form.BRANCHES, "text": Form.TEXT}


def _check_options(checker: Checker, step: Step) -> None:
    for _, steps in step["options"]:
        checker.steps(steps)


def _options_in_words(words: Wording, step: Step) -> str:
    return "either " + ", or ".join(words.steps(steps) for _, steps in step["options"])


@registry.choice(
    "one_of",
    Syntax(_ONE_OF, ("options",), "options"),
    StepMeaning(does=Does.ASK, check=_check_options),
    _options_in_words,
)
def one_of(cx: Context, step: Step) -> BranchChoice:
    labels = [label for label, _ in step["options"]]
    if len(labels) < 2 or len(set(labels)) < len(labels):
        raise step.error('"one_of" needs two or more different options')
    return BranchChoice(cx, "one_of", step.get("text") or "Choose one", step["options"])
