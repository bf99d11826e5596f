"""`init`: start a project, or add one to an existing folder. It overwrites nothing."""

from __future__ import annotations

import contextlib
import datetime
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kibitz.errors import KibitzError
from kibitz.language.table_summary import summaries
from kibitz.playtest import live_games, runner
from kibitz.runtime import loading, manifest, shelf
from kibitz.runtime.manifest import Manifest
from kibitz.studio import kb, number_table
from kibitz.studio.design import Design, ModuleDesign
from kibitz.studio.gates import attribution
from kibitz.studio.project import KB, MECHANICS, PLAYTESTS, REPORTS, RULEBOOK, RULINGS, Project
from kibitz.studio.rulebook import files
from kibitz.studio.rulebook.book import Rulebook
from kibitz.studio.scaffold import owned, starters, templates
from kibitz.writing import write_new

UNLICENSED = "LicenseRef-All-Rights-Reserved"

_IGNORED = {".git", ".DS_Store", ".venv"}  # in a folder that still counts as empty
_SETTINGS = (".gitattributes", ".editorconfig")
_OTHER_GUIDE = "AGENTS.kibitz.md"
_FOLDERS = tuple(f"{name}/" for name in (MECHANICS, RULEBOOK, RULINGS, PLAYTESTS, KB, REPORTS))
_MOST_DEPTH = 3  # of folders, in looking for a repository's game


@dataclass
class Scaffold:
    root: Path
    written: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # existing files that Kibitz would have written
    remarks: list[str] = field(default_factory=list)  # what was read from a sheet, and guessed

    def add(self, contents: Mapping[str, str | bytes]) -> None:
        for name, content in contents.items():
            if self.is_free(name):
                write_new(
                    self.root / name, content.encode() if isinstance(content, str) else content
                )
                self.written.append(name)

    def roll_back(self) -> None:
        """Remove what was written, so that the same command can be tried again."""
        for name in self.written:
            (self.root / name).unlink(missing_ok=True)
        for name in set(os.listdir(self.root) if self.root.is_dir() else ()) - _IGNORED:
            for folder, _, _ in os.walk(self.root / name, topdown=False):
                with contextlib.suppress(OSError):
                    os.rmdir(folder)

    def is_free(self, name: str) -> bool:
        if os.path.lexists(self.root / name):
            self.kept.append(name)
        return name not in self.kept


def init(
    root: Path,
    *,
    source: str | None = None,
    python: bool = False,
    blank: bool = False,
    cards: Path | None = None,
    adopt: bool = False,
    licence: str = UNLICENSED,
) -> Scaffold:
    asked = {"--from": source, "--python": python, "--cards": cards, "--blank": blank and not cards}
    starts = [option for option, value in asked.items() if value]
    _check(root, starts, adopt, licence, cards)
    existing = _existing_game(root) if adopt else None
    if existing and starts:
        raise KibitzError(f"{existing} is already a game, so leave out {starts[0]}")
    starter = None
    if blank or cards:
        starter = starters.blank_starter(root, cards)
    elif not existing:
        starter = starters.starter(source, python, root, licence)
    for name in starter.files if starter else ():
        if os.path.lexists(root / name):
            raise KibitzError(f"the starter game needs the name {root / name}, which is taken")
    # A repository's own game is loaded first, so that nothing is written if it is broken.
    design = Design.load(existing) if existing else None
    made, is_resumed = Scaffold(root), os.path.lexists(root / owned.RECORD)
    has_guide = os.path.lexists(root / (_OTHER_GUIDE if is_resumed else manifest.GUIDE))
    try:
        made.add(starter.files if starter else {})
        game = existing or root / made.written[0]
        project = Project(
            Manifest(root, game, root / (_OTHER_GUIDE if has_guide else manifest.GUIDE))
        )
        project.design = design or project.design
        if starter and cards:
            read = summaries([game.rules for game in project.design.games])
            made.remarks = [*(line for each in read for line in each.lines()), *starter.remarks]
        _write_project_files(made, project, starter, licence)
        # Last, so that after a kill --adopt can finish the job.
        made.add({manifest.FILE: project.manifest.text()})
    except (KibitzError, OSError):
        if not adopt:
            made.roll_back()
        raise
    return made


def _check(root: Path, starts: list[str], adopt: bool, licence: str, cards: Path | None) -> None:
    if len(starts) > 1:
        raise KibitzError(
            f"{starts[0]} gives the game to start from, so it does not go with {starts[1]}"
        )
    if not re.fullmatch(r"\(*[\w.+-]+\)*(?: (?:AND|OR|WITH) \(*[\w.+-]+\)*)*", licence):
        raise KibitzError(
            f'--licence takes an SPDX name, such as MIT or CC-BY-4.0, not "{licence}"'
        )
    if os.path.lexists(root) and not root.is_dir():
        raise KibitzError(f"{root} is a file; name a folder")
    if os.path.lexists(root / manifest.FILE):
        raise KibitzError(f'{root} is already a project; "kibitz upgrade" refreshes it')
    sheet = {cards.name} if cards and cards.resolve().parent == root.resolve() else set()
    if not adopt and root.is_dir() and set(os.listdir(root)) - _IGNORED - sheet:
        raise KibitzError(f"{root} is not empty; --adopt fits a project round what is there")


def _existing_game(root: Path) -> Path | None:
    """The game that a folder already has: the one nearest the top, which must be alone there."""
    folders = [root] * root.is_dir()
    for _ in range(_MOST_DEPTH):
        found = [game for folder in folders for game in shelf.games_in(folder)]
        if len(found) > 1:
            names = ", ".join(map(str, found))
            raise KibitzError(f"a project has one game, but here are {names}; give each a folder")
        if found:
            return found[0]
        inside = (each for folder in folders for each in sorted(folder.iterdir()))
        folders = [each for each in inside if each.is_dir() and not each.name.startswith(".")]
    return None


def _write_project_files(
    made: Scaffold, project: Project, starter: starters.Starter | None, licence: str
) -> None:
    design, root = project.design, project.root
    context = templates.context(project.manifest)
    context |= {"design": design, "licence": licence, "today": datetime.date.today().isoformat()}
    context["source"] = starter and starter.source
    context["entries"] = kb.KnowledgeBase(None).listed("mechanic")
    made.add(templates.folder("common", context))
    if not os.path.lexists(root / owned.RECORD):  # else this is finishing an earlier try
        made.add(templates.folder(starter.notes if starter else "adopted", context))
    policies = project.manifest.inside(project.game.with_name("policies.py"))
    made.add({policies: templates.render("policies.py", context)})
    if isinstance(design, ModuleDesign):
        table = number_table.written(design, starter.reasons if starter else {})
        made.add(
            {f"{MECHANICS}/numbers.md": templates.render("numbers.md", context | {"table": table})}
        )
    texts = owned.current(project.manifest)
    made.add(texts)
    made.add({owned.RECORD: owned.record({n: texts[n] for n in texts if n in made.written})})
    if made.is_free(index := f"{KB}/{kb.INDEX}"):
        kb.KnowledgeBase(project).write_index()
        made.written.append(index)
    book = Rulebook(design, root / RULEBOOK)
    outputs = [] if book.problems else files.outputs(book, root / RULEBOOK)
    made.add({project.manifest.inside(each.path): each.stamped() for each in outputs})
    _record_a_game(made, project)
    made.add({attribution.MAP: _licence_map(made, project, starter, context)})


def _licence_map(
    made: Scaffold, project: Project, starter: starters.Starter | None, context: dict[str, Any]
) -> str:
    """The text of `REUSE.toml`, which claims nothing for the files that were there before."""
    existing = [name for name in project.tracked if name not in made.written]
    loose = [
        name for name in made.written if not name.startswith((*_FOLDERS, ".kibitz/", ".github/"))
    ]
    is_borrowed = starter and starter.source not in (None, starters.USUAL)
    paths = {
        "earlier": _globs(existing),
        "new": sorted({*(loose if existing else _globs(loose)), manifest.FILE, *_SETTINGS}),
        "borrowed": list(starter.files) if starter and is_borrowed else [],
    }
    return templates.render(attribution.MAP, context | paths)


def _globs(names: list[str]) -> list[str]:
    """Patterns for these files by folder and ending, so that a new sort of file matches none."""
    globs = set()
    for path in map(Path, names):
        folder = re.sub(r"[*\\]", r"\\\g<0>", path.parent.as_posix() + "/").removeprefix("./")
        globs.add(folder + (f"*{path.suffix}" if path.suffix else path.name))
    return sorted(globs)


def _record_a_game(made: Scaffold, project: Project) -> None:
    name = f"{PLAYTESTS}/bots.jsonl"
    if not made.is_free(name):
        return
    # From there, so that the record names its rules by a path that holds in any copy.
    inside = project.manifest.inside(project.game)
    with contextlib.chdir(project.root):
        game = loading.load(Path(inside))
        bot = runner.default_bot(game)
        specs = [bot if bot.startswith("policy:") else "random"] * game.players
        try:
            live_games.record_game(game, specs, 1, Path(name))
        except KibitzError:  # the gates will say what is wrong with the game
            Path(name).unlink(missing_ok=True)
            return
    made.written.append(name)
