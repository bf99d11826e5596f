"""Text without the differences that a person may not type."""

import re
import unicodedata

_AS_TYPED = str.maketrans(",_\u2018\u2019\u201c\u201d", "  ''\"\"")
_ACCENT = re.compile("[\u0300-\u036f]")


def words(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).casefold().translate(_AS_TYPED).split()


def folded(text: str) -> str:
    """The text without the capitals, accents and punctuation that a person may not type."""
    return " ".join(words(_ACCENT.sub("", unicodedata.normalize("NFD", text))))
