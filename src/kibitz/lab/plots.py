"""The lab's one style of plot, as SVG or PNG."""

from __future__ import annotations

import contextlib
import io
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from kibitz.writing import write_new

# Okabe and Ito's colours, which stay apart for the colour-blind. There is one for each seat.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c6d31", "#000000")
GREY = "#777777"

_STYLE: Any = {
    "text.parse_math": False,  # a name with dollar signs stays text
    "svg.fonttype": "none",
    "svg.hashsalt": "kibitz",  # the same figures give the same bytes
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "legend.frameon": False,
    "font.size": 10,
}


@contextlib.contextmanager
def figure(width: float = 8, height: float = 4.8) -> Iterator[Figure]:
    """Make a figure, sized in inches. Draw inside the block, where the style holds."""
    with matplotlib.rc_context(_STYLE):
        yield Figure(figsize=(width, height), dpi=120, layout="constrained")


def _rendered(drawn: Figure, form: str) -> bytes:
    picture = io.BytesIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        unsigned = dict.fromkeys(("Date", "Creator", "Format", "Type")) if form == "svg" else None
        drawn.savefig(picture, format=form, metadata=unsigned)
    return picture.getvalue()


def svg(drawn: Figure) -> str:
    """An `<svg>` element, with its text escaped, to put in a page."""
    text = _rendered(drawn, "svg").decode()
    return text[text.index("<svg") :]


def save(drawn: Figure, path: Path) -> None:
    """Write a figure as SVG, or as PNG if that is how the name ends."""
    write_new(path, _rendered(drawn, "png" if path.suffix.lower() == ".png" else "svg"))
