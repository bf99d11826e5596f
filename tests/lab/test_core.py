"""The pool, intervals and CSV files that every command of the lab shares."""

import csv
import functools
import os

import numpy as np
import pytest

from kibitz.errors import KibitzError
from kibitz.lab import csv_files, estimates
from kibitz.lab.estimates import Moments
from kibitz.lab.pool import LabPool
from kibitz.workers import process_pool
from support import shelf

JOBS = """
import os, pathlib, time

def meet(mark, parent, bench, deals):
    if os.getpid() != parent:
        mark.touch()
    for _ in range(6000):
        if mark.exists():
            return bench.game.name, list(deals), os.getpid()
        time.sleep(0.01)
"""


def test_a_helper_process_shares_the_batches_and_the_order_holds(tmp_path, monkeypatch):
    (tmp_path / "lab_jobs.py").write_text(JOBS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(process_pool, "_PATIENCE", 0)
    job = functools.partial(__import__("lab_jobs").meet, tmp_path / "met", os.getpid())
    with LabPool(2) as pool:
        names, deals, workers = zip(*pool.run(shelf("tic_tac_toe"), job, 10, batch=3), strict=True)
    assert deals == ([0, 1, 2], [3, 4, 5], [6, 7, 8], [9])
    assert set(names) == {"tic_tac_toe"} and len(set(workers)) == 2


@pytest.mark.parametrize("native", [False, True])
def test_only_a_few_batches_are_ever_under_way(native):
    begun, told = [], []
    with LabPool(1, lambda *news: told.append(news)) as pool:
        job = lambda _, deals: begun.append(deals) or deals.start  # noqa: E731
        results = pool.run(shelf("tic_tac_toe"), job, 10**12, batch=5, native=native)
        assert [next(results) for _ in range(3)] == [0, 5, 10]
    assert len(begun) < 50 and told[-1] == ("Playing", 15, 10**12)


def test_moments_of_batches_add_up():
    values = np.random.default_rng(0).normal(5, 2, 100)
    added = Moments() + Moments.of(values[:30]) + Moments.of(values[30:])
    assert added.mean == pytest.approx(values.mean())
    assert added.deviation == pytest.approx(values.std(ddof=1))


def test_a_sample_that_never_varied_is_not_taken_as_certain():
    assert estimates.share(0, 100).high == pytest.approx(0.037, abs=0.001)
    assert 0.02 < estimates.bounded(Moments.of([0] * 100), -1, 1).high < 0.04
    assert estimates.mean([3]).interval() == [None, None]


def test_names_never_become_formulas(tmp_path):
    names = ["=1+1", "+a", "-a", "@SUM(A1)", " =b", "\tc", "a;=b", "Épée"]
    csv_files.write_csv(tmp_path / "t.csv", ["=name", "n"], [[name, -2.5] for name in names])
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as stream:
        header, *rows = csv.reader(stream)
    assert header == ["'=name", "n"]
    assert rows == [[f"'{n}", "-2.5"] for n in names[:6]] + [[n, "-2.5"] for n in names[6:]]
    with pytest.raises(KibitzError, match="already exists"):
        csv_files.must_be_new(tmp_path / "t.csv")
    with pytest.raises(KibitzError, match="not a folder"):
        csv_files.must_be_new(tmp_path / "t.csv" / "inside.csv")
