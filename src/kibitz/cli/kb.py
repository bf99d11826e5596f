"""`kb`: mechanics, patterns, pitfalls and teardowns."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kibitz.cli import options
from kibitz.cli.options import AsJson, argument, option, say
from kibitz.errors import KibitzError, suggest_or_list
from kibitz.writing import write_new

if TYPE_CHECKING:
    from kibitz.studio.kb import KnowledgeBase
    from kibitz.studio.pages import Page

app = typer.Typer(
    help="Look up mechanics, patterns, pitfalls and teardowns.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

_LINKS = {"pitfalls": "Prone to", "see": "See also", "games": "On the shelf"}
_WIDTH = 100


def _base() -> KnowledgeBase:
    from kibitz.runtime import manifest
    from kibitz.studio.kb import KnowledgeBase
    from kibitz.studio.project import Project

    found = manifest.around()
    return KnowledgeBase(Project(found) if found else None)


@app.command("list")
def list_entries(
    kind: Annotated[
        str | None, option("--kind KIND", "mechanic, pattern, pitfall or teardown.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the entries, with the project's own."""
    from kibitz.studio.kb import KINDS

    if kind is not None and kind.removesuffix("s") not in KINDS:
        raise KibitzError(f'there is no kind "{kind}"{suggest_or_list(kind, KINDS)}')
    _list(_base().listed(kind and kind.removesuffix("s")), as_json=as_json)


@app.command()
def show(
    name: Annotated[str, argument("ENTRY", 'As "kb list" names it.')],
    out: Annotated[
        Path | None, option("--out FILE", "Write its fragment as a rules file instead.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print one entry."""
    from kibitz.studio import kb

    entry = _base().entry(name)
    knobs, fragment = kb.knobs(entry), kb.fragment(entry)
    links = {key: [word.value for word in entry.words(key)] for key in _LINKS}
    if out:
        from kibitz.lab import csv_files

        if not fragment:
            raise KibitzError(f'"{entry.name}" has no fragment to write; mechanics have one')
        csv_files.must_be_new(out)
        write_new(out, fragment.value.encode())
    if as_json:
        more = {"knobs": knobs, "text": entry.body.strip(), "fragment": fragment and fragment.value}
        options.print_json(_summary(entry) | links | more)
    elif out:
        say(f"Wrote {out}")
    else:
        say(f"{entry.text('title')} ({entry.text('kind')})\n{entry.text('summary')}\n")
        say(f"{entry.body.strip()}\n")
        for knob, effect in knobs.items():
            say(textwrap.fill(f"Knob {knob}: {effect}", _WIDTH, subsequent_indent="  "))
        if detector := entry.text("detector"):
            say(f"Detector: kibitz analyze GAME --only {detector}")
        say(
            "\n".join(f"{_LINKS[key]}: {', '.join(names)}" for key, names in links.items() if names)
        )


@app.command()
def search(
    words: Annotated[list[str], argument("WORD...", "What to look for.")],
    as_json: AsJson = False,
) -> None:
    """Find entries by their words, the best first."""
    found = _base().search(" ".join(words))
    _list(found, as_json=as_json)
    if not found and not as_json:
        say('No entry has any of those words; "kibitz kb list" shows them all.')


@app.command()
def index(as_json: AsJson = False) -> None:
    """Bring the index of the project's own entries up to date."""
    from kibitz.studio.kb import KnowledgeBase
    from kibitz.studio.project import Project

    base = KnowledgeBase(Project.around())
    path = base.write_index()
    if as_json:
        options.print_json({"index": str(path), "entries": list(map(_summary, base.own))})
    else:
        say(f"Wrote {path}")


def _summary(entry: Page) -> dict[str, Any]:
    keys = ("kind", "title", "summary", "detector")
    return {"id": entry.name, **{key: entry.text(key) or None for key in keys}}


def _list(entries: Sequence[Page], *, as_json: bool) -> None:
    if as_json:
        options.print_json({"entries": list(map(_summary, entries))})
        return
    width = max((len(entry.name) for entry in entries), default=0)
    for entry in entries:
        say(f"{entry.name:<{width}}  {entry.text('kind'):<8}  {entry.text('summary')}")
