"""Every damaged shelf file either runs safely or is refused with a position."""

import pytest

import kibitz
from language.mutation import try_mutant


@pytest.mark.parametrize("name", kibitz.games())
def test_mutants_run_or_are_refused(name, tmp_path):
    slow_to_compile = name in ("chess", "star_realms")
    seeds = range(3 if slow_to_compile else 10)
    ran = [try_mutant(name, seed, tmp_path, not slow_to_compile) for seed in seeds]
    assert not all(ran)
