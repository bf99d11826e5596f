import doctest
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/environments.md"


def test_the_examples_give_what_the_page_says():
    outcome = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert outcome.attempted and not outcome.failed
