"""The prompts for transcribing a manual."""

from __future__ import annotations

import re
from collections.abc import Iterator
from importlib import resources

from kibitz.studio import bundled, kb
from kibitz.studio.transcribe.sources import ComponentList

_AGAIN = "Reply as before: the whole file in one fenced yaml block, and then all the assumptions."


def first(manual: str, box: ComponentList | None) -> str:
    task = resources.files(__package__).joinpath("task.md").read_text("utf-8")
    parts = [task.strip(), _tagged("reference", bundled.language_reference())]
    parts += (_tagged("example", example) for example in _examples())
    parts.append(_tagged("manual", manual))
    if box:
        parts.append(_tagged("box", box.text))
    if box and box.table:
        parts.append(
            f'The box is a card table beside the rules file. Use "table: {box.table.name}" '
            "if its columns serve; you cannot change it. Otherwise write the kinds out."
        )
    else:
        parts.append('There is no card table, so write the kinds out and do not use "table:".')
    return "\n\n".join([*parts, "Now write the rules file, and then the assumptions."])


def corrections(errors: str) -> str:
    return f"Kibitz checked that file, and found:\n\n{_tagged('errors', errors)}\n\n{_AGAIN}"


def _tagged(tag: str, text: str) -> str:
    inside = re.sub(rf"(?i)<(?=/{tag}\s*>)", "&lt;", text.strip())
    return f"<{tag}>\n{inside}\n</{tag}>"


def _examples() -> Iterator[str]:
    """The knowledge base's fragments, which show a mechanic each and are all checked."""
    for entry in kb.KnowledgeBase(None).listed("mechanic"):
        if fragment := kb.fragment(entry):
            yield f"# {entry.text('summary')}\n{fragment.value}"
