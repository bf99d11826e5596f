"""How tiles look: which of their words are areas, paths or things, and their faces in words."""

from __future__ import annotations

from collections import Counter

from kibitz.bitsets import members_of
from kibitz.language.components import Catalog
from kibitz.language.tiles import PORT_NAMES, PORTS, Face, Segment
from kibitz.wording.english import listed, spaced

_PATH_WORDS = {
    "road",
    "river",
    "path",
    "track",
    "rail",
    "railway",
    "canal",
    "street",
    "pipe",
    "line",
}


def forms(catalog: Catalog) -> dict[str, str]:
    """Each word on the tiles, in lower case, as an "area", a "path" or a "thing".

    A thing reaches no side. A path has two ends at most on every tile, or is called like one.
    """
    most_ends: dict[str, int] = {}
    faces = [kind.face for kind in catalog.kinds if kind.face]
    for face in faces:
        for segment in face.segments:
            word = segment.word
            most_ends[word] = max(most_ends.get(word, 0), len(ends(segment)))
    found = {
        word: "thing" if not most else "path" if most <= 2 or word in _PATH_WORDS else "area"
        for word, most in most_ends.items()
    }
    return found | {side: "area" for face in faces for side in face.sides if side not in found}


def ground(catalog: Catalog) -> str:
    """The area that the rest is drawn on: the one that reaches furthest round the tiles, if any."""
    reach, form = Counter[str](), forms(catalog)
    for face in (kind.face for kind in catalog.kinds if kind.face and kind.face.segments):
        reach.update(face.sides * PORTS)
        for segment in face.segments:
            reach[segment.word] += segment.ports.bit_count()
    return max((word for word in reach if form[word] == "area"), key=reach.__getitem__, default="")


def face_text(face: Face) -> str:
    """Such as "city n with shield; field e s w, touching city"."""
    return "; ".join(_segment_text(face, number) for number in range(len(face.segments)))


def _segment_text(face: Face, number: int) -> str:
    segment = face.segments[number]
    text = " ".join([spaced(segment.word), *(PORT_NAMES[face.corners][n] for n in ends(segment))])
    if marks := [f"{n} {name}" if n != 1 else name for name, n in segment.properties.items()]:
        text += f" with {listed(marks)}"
    earlier = [spaced(face.segment_name(n, 0)) for n in members_of(segment.touches) if n < number]
    return text + f", touching {listed(earlier)}" * bool(earlier)


def ends(segment: Segment) -> list[int]:
    """The middles of the sides that a segment reaches, and the halves of other sides."""
    ports = list(members_of(segment.ports))
    return [port for port in ports if port % PORTS == 1 or port - port % PORTS + 1 not in ports]
