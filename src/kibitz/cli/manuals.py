"""`rulebook` and `transcribe`: from rules to a manual, and from a manual to rules."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from kibitz.cli import options
from kibitz.cli.options import AsJson, argument, option, say, tell
from kibitz.plurals import many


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
    from kibitz.studio.rulebook.files import write_rulebook

    loaded = options.load_game(game, players, settings)
    written = list(map(str, write_rulebook(loaded, out)))
    if as_json:
        options.print_json(options.about(loaded) | {"files": written})
    else:
        say("\n".join(f"Wrote {path}" for path in written))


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
    from kibitz.studio.transcribe.transcription import Transcription

    job = Transcription(manual, box)
    if prompt_only:
        options.print_json({"prompt": job.prompt}) if as_json else say(job.prompt)
        return
    draft, file = job.run(model, out, rounds, tell)
    if as_json:
        options.print_json(draft.to_json(file))
    else:
        tried = many(draft.rounds, "round")
        failure = f"No draft passed in {tried}. The last one's errors:\n{draft.errors}"
        say(failure if draft.errors else f"{file} passes its checks, after {tried}.")
        for title, items in (("To confirm", draft.assumptions), ("To look into", draft.doubts)):
            if items:
                say("\n".join([f"{title}:", *(f"  - {item}" for item in items)]))
    if draft.errors:
        raise typer.Exit(options.FAILED)
