"""Each recipe in the cookbook is a game that passes its scenario and the general checks."""

import re
from pathlib import Path

import pytest

import kibitz
from support import check_failures

PAGE = (Path(__file__).parents[2] / "docs/language/cookbook.md").read_text(encoding="utf-8")
RECIPES = dict(re.findall(r"^## (.+?)\n.*?^```yaml\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))


@pytest.mark.parametrize("title", RECIPES)
def test_a_recipe_works(title, tmp_path):
    (tmp_path / "try.grim").write_text(RECIPES[title], encoding="utf-8")
    game = kibitz.load(tmp_path / "try.grim")
    assert game.rules.scenarios
    assert [str(problem) for each in check_failures(game) for problem in each.problems] == []
