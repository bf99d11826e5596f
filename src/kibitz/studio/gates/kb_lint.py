"""Checks the project's knowledge-base entries, their index, and the notes' references to them."""

from __future__ import annotations

from collections.abc import Iterator

from kibitz.errors import suggest_or_list
from kibitz.studio import generated, kb
from kibitz.studio.faults import Fault
from kibitz.studio.kb import schema
from kibitz.studio.project import KB, Project


def faults(project: Project) -> Iterator[Fault]:
    base = kb.KnowledgeBase(project)
    fix = '"kibitz kb show" prints entries to copy the form from'
    seen = set()
    for entry in base.own:
        yield from (Fault.of(each, entry.path, fix) for each in schema.form_problems(entry, base))
        if entry.name in seen:
            yield Fault.at(entry.path, f'another entry is called "{entry.name}"', "rename one")
        seen.add(entry.name)
    for note in project.notes:
        references, problems = kb.references(note)
        fix = 'write each as "an_entry: {a_knob: its value}", or just as its name'
        yield from (Fault.of(problem, note.path, fix) for problem in problems)
        for reference in references:
            yield from _unresolved(reference, base)
    index = project.root / KB / kb.INDEX
    listing = kb.indexed(generated.read_normalised(index)) if index.is_file() else None
    if listing != kb.indexed(base.index()):
        said = "the index is out of date" if index.is_file() else "the index is missing"
        yield Fault.at(index, said, 'run "kibitz kb index"')


def _unresolved(reference: kb.EntryReference, base: kb.KnowledgeBase) -> Iterator[Fault]:
    name = reference.entry.value
    if name not in base.entries:
        fix = f'"kibitz kb search" finds entries, and {KB}/ is for your own'
        yield Fault.at(reference.entry.span, base.no_entry(name), fix)
        return
    knobs = kb.knobs(base.entries[name])
    for knob, _ in reference.knobs:
        if knob.value not in knobs:
            said = f'"{name}" has no knob "{knob.value}"{suggest_or_list(knob.value, knobs)}'
            yield Fault.at(knob.span, said, f'"kibitz kb show {name}" lists its knobs')
