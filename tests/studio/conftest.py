import functools
import shutil
from pathlib import Path

import pytest

from kibitz.runtime.checks import checking, verdict
from kibitz.runtime.files import files_of
from kibitz.studio import scaffold
from kibitz.studio.design import Design

_load, _check = Design.load, verdict.check


@functools.cache
def _design(path, contents):
    return _load(path)


@functools.cache
def _report(games):
    return _check(games[:1], effort=checking.Effort(games=2, positions=0))


@pytest.fixture(autouse=True)
def briefly(monkeypatch):
    """The same rules are loaded and played once, and only a little."""

    def load(path):
        files = files_of(path.resolve())
        return _design(path, tuple(each.read_bytes() for each in files if each.is_file()))

    monkeypatch.setattr(Design, "load", load)
    monkeypatch.setattr(verdict, "check", lambda games, *_: _report(tuple(games)))


@pytest.fixture(scope="session")
def originals(tmp_path_factory):
    @functools.cache
    def original(python):
        root = tmp_path_factory.mktemp("original") / "town"
        scaffold.init(root, python=python)
        return root

    return original


@pytest.fixture
def enter(originals, run, monkeypatch, tmp_path_factory):
    """Goes into a fresh project. It is always in one place, so that a loaded game can be reused."""

    def fresh(python=False):
        root = tmp_path_factory.getbasetemp() / "project"
        shutil.rmtree(root, ignore_errors=True)
        shutil.copytree(originals(python), root)
        monkeypatch.chdir(root)
        return Path()

    return fresh
