"""Replacing a file that another program has open, which Windows refuses."""

import os

import pytest

from kibitz import writing


def test_a_file_in_use_is_waited_for_but_not_for_ever(tmp_path, monkeypatch):
    path, replace, refusals = tmp_path / "kept", os.replace, iter([True, True, False])

    def replace_unless_in_use(*paths):
        if next(refusals, True):
            raise PermissionError(13, "Access is denied")
        replace(*paths)

    monkeypatch.setattr(writing, "_PAUSES", (0, 0))
    monkeypatch.setattr(os, "replace", replace_unless_in_use)
    writing.write_atomically(path, b"first")
    with pytest.raises(PermissionError, match="kept"):
        writing.write_atomically(path, b"second")
    assert (os.listdir(tmp_path), path.read_bytes()) == (["kept"], b"first")
