import itertools
import shutil

import pytest

import kibitz
from kibitz.runtime.shelf import locate


@pytest.fixture
def edited(tmp_path):
    """A copy of a game from the shelf, with some of its text replaced."""
    numbers = itertools.count()

    def copy(name, *replacements):
        folder = shutil.copytree(locate(name).parent, tmp_path / f"edit{next(numbers)}")
        path = folder / f"{name}.grim"
        text = path.read_text(encoding="utf-8")
        for old, new in replacements:
            assert old in text
            text = text.replace(old, new, 1)
        path.write_text(text, encoding="utf-8")
        return kibitz.load(path)

    return copy
