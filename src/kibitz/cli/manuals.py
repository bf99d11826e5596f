"""`rulebook` and `transcribe`: from rules to a manual, and from a manual to rules."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kibitz.cli import options
from kibitz.cli.options import AsJson, argument, option, say, tell
from kibitz.errors import KibitzError
from kibitz.plurals import many

if TYPE_CHECKING:
    from kibitz.studio.transcribe.drafting import RulesDraft

_TO_WRITE_A_GAME = 900  # seconds


def rulebook(
    game: options.GameName,
    players: Annotated[
        int | None, option("--players N", "One player count; by default, every one.")
    ] = None,
    settings: options.Settings = None,
    out: Annotated[
        Path | None, option("--out DIR", "By default, rulebook/ or GAME-rulebook/.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write the rulebook as Markdown and HTML, and sheets of cards to print."""
    from kibitz.runtime.loading import at_every_count
    from kibitz.studio.design import Design
    from kibitz.studio.project import RULEBOOK, Project
    from kibitz.studio.rulebook import files
    from kibitz.studio.rulebook.book import Rulebook

    loaded = options.load_game(game, players, settings)
    project = Project.of(loaded)
    own = project.root / RULEBOOK if project else None
    if own and (players or settings) and not out:
        raise KibitzError(f"{own} is for the rules as they stand; give a variant its own --out")
    book = Rulebook(Design.of([loaded] if players else at_every_count(loaded)), own)
    outputs = files.outputs(book, out or own or Path(f"{loaded.name}-{RULEBOOK}"))
    files.write(outputs)
    if as_json:
        options.print_json(options.about(loaded) | {"files": [str(each.path) for each in outputs]})
    else:
        say("\n".join(f"Wrote {each.path}" for each in outputs))


def transcribe(
    manual: Annotated[Path, argument("MANUAL", "Text, Markdown or PDF.")],
    box: Annotated[
        Path | None, option("--box CARDS", "What is in the box: a card table or a list.")
    ] = None,
    model: Annotated[
        str | None, option("--model MODEL", "With options, as in NAME,url=ADDRESS.")
    ] = None,
    rounds: Annotated[int, option("--rounds N", "The most drafts to ask for.", min=1, max=20)] = 5,
    out: Annotated[Path | None, option("--out FILE", "By default, MANUAL.grim.")] = None,
    prompt_only: Annotated[
        bool, typer.Option("--prompt-only", help="Print the prompt, and ask no model.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Have a language model turn a game's manual into a rules file that passes its checks."""
    from kibitz.seats.chat import connect
    from kibitz.studio.transcribe import drafting, prompt, sources
    from kibitz.studio.transcribe.destination import Destination

    text, contents = sources.read_manual(manual), sources.read_components(box) if box else None
    opening = prompt.first(text, contents)
    if prompt_only:
        options.print_json({"prompt": opening}) if as_json else say(opening)
        return
    if not (model := model or os.environ.get("KIBITZ_LLM_MODEL")):
        raise KibitzError("name a model with --model, or print the prompt with --prompt-only")
    chat = connect(model.removeprefix("llm:"), timeout=_TO_WRITE_A_GAME)[0]
    place, made = Destination(manual, contents, out), list["RulesDraft"]()
    try:
        for draft in drafting.drafts(chat, opening, place.rules.name, contents, rounds):
            made.append(draft)
            first_error = draft.errors.partition("\n")[0]
            tell(f"Round {len(made)}: {first_error or 'it passes'}")
    finally:  # a draft is kept even if the server then fails, or Ctrl-C comes
        if last := next((each for each in reversed(made) if each.rules), None):
            place.write(last)
            tell(f"Wrote {place.rules} and {place.notes}")
    _conclude(last or made[-1], len(made), place.rules if last else None, as_json=as_json)


def _conclude(draft: RulesDraft, rounds: int, out: Path | None, *, as_json: bool) -> None:
    if as_json:
        options.print_json(
            {"ok": not draft.errors, "file": out and str(out), "rounds": rounds}
            | {"assumptions": draft.assumptions, "doubts": draft.doubts, "errors": draft.errors}
        )
    else:
        tried = many(rounds, "round")
        failure = f"No draft passed in {tried}. The last one's errors:\n{draft.errors}"
        say(failure if draft.errors else f"{out} passes its checks, after {tried}.")
        for title, items in (("To confirm", draft.assumptions), ("To look into", draft.doubts)):
            if items:
                say("\n".join([f"{title}:", *(f"  - {item}" for item in items)]))
    if draft.errors:
        raise typer.Exit(options.FAILED)
