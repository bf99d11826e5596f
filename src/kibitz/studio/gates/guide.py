"""Checks that the guide for assistants says where decisions are kept, and names what exists."""

from __future__ import annotations

import glob
import itertools
import re
import shlex
from collections.abc import Iterator

from kibitz.errors import Span, suggest
from kibitz.studio.faults import Fault
from kibitz.studio.pages import Page
from kibitz.studio.project import RULINGS, Project

_PATH = re.compile(r"[\w.*-]*/[\w.*/-]*|[\w.*-]+\.(?:md|py|grim|csv|xlsx|toml|jsonl?|ya?ml|html)")
_WRITING = ("--out", "--csv", "--data", ">", "init")
_STAND_IN = re.compile(r"\b(?:NAME|FILE|DIR|DATE)\b")


def faults(project: Project) -> Iterator[Fault]:
    path = project.manifest.guide
    if not path.is_file():
        yield Fault.at(path, "the guide for assistants is missing", 'run "kibitz upgrade"')
        return
    page = Page.read(path)
    if not re.search(rf"\b{RULINGS}/", page.body):
        fix = f"say that they are kept in `{RULINGS}/`"
        yield Fault.at(path, "the guide does not say where decisions are remembered", fix)
    for text, span in _quoted(page):
        if text.startswith("kibitz "):
            yield from _in_a_command(project, text, span)
        for named in _paths_read(text):
            if not glob.glob(named, root_dir=project.root, recursive=True):
                fix = 'run "kibitz upgrade"; or correct it, with NAME for what the reader chooses'
                yield Fault.at(span, f'there is no "{named}" in the project', fix)


def _paths_read(text: str) -> Iterator[str]:
    words = text.partition(" #")[0].split()
    is_command = words[:1] in (["kibitz"], ["pytest"], ["python"])
    for before, word in itertools.pairwise(["", *(words if is_command else [text])]):
        if before not in _WRITING and _PATH.fullmatch(word) and not _STAND_IN.search(word):
            yield word


def _quoted(page: Page) -> Iterator[tuple[str, Span]]:
    """Code within a line, the lines of a block of code, and where links lead."""
    for paragraph in page.paragraphs():
        for found in re.finditer(r"`([^`]+)`|\]\(([^)#\s]+)", paragraph.value):
            yield " ".join((found[1] or found[2]).split()), paragraph.at(found.start())
    for block in page.code():
        for found in re.finditer(r"(?m)^ *(?:\$ )?((?:kibitz|pytest|python) .*)", block.value):
            yield found[1], block.at(found.start())


def _in_a_command(project: Project, text: str, span: Span) -> Iterator[Fault]:
    try:
        words = shlex.split(re.split(r" (?:\|\|?|&&|>) |; ", text)[0], comments=True)[1:]
    except ValueError:
        words = text.split()[1:]
    if not words or words[0].isupper() or words[0].startswith("-"):
        return
    name = " ".join(words[:2]) if " ".join(words[:2]) in project.commands else words[0]
    is_group = any(each.startswith(f"{name} ") for each in project.commands)
    if name not in project.commands or (is_group and words[1:] and words[1].isalpha()):
        name = " ".join(words[: 1 + is_group])
        said = f'there is no command "kibitz {name}"{suggest(name, project.commands)}'
        yield Fault.at(span, said, '"kibitz --help" lists the commands')
        return
    for flag in (word.partition("=")[0] for word in words if word.startswith("--")):
        if flag not in project.commands[name]:
            said = f'"kibitz {name}" has no option {flag}{suggest(flag, project.commands[name])}'
            yield Fault.at(span, said, f'"kibitz {name} --help" lists its options')
