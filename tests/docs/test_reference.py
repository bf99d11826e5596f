"""The reference names every part of the language, and the docs' links lead somewhere."""

import re
from pathlib import Path

import pytest

from kibitz.lowering import registry
from kibitz.lowering.properties import ATTRIBUTES
from kibitz.parts import choose

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = re.compile(r"^```.*?^```$", re.MULTILINE | re.DOTALL)


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def code_words(text):
    return {word for span in re.findall(r"`([^`]+)`", text) for word in re.findall(r"\w+", span)}


def sections(name):
    return prose(ROOT / "docs/language" / name).split("\n## ")


def section(name, title):
    return next(text for text in sections(name) if text.startswith(f"{title}\n"))


@pytest.mark.parametrize("step", registry.STEPS)
def test_each_step_is_listed_with_its_keys(step):
    """The keys are in the step's own row, or in a table headed with its name."""
    text = "\n".join([*sections("steps.md"), *sections("goods.md"), *sections("boards.md")])
    row, line = (rf"^\| `{step}` \|(?:.*\|){{2}}", rf"^`{step}` .*")
    found = re.search(row, text, re.MULTILINE) or re.search(line, text, re.MULTILINE)
    assert found
    tables = re.findall(rf"^\| Key of `{step}` \|.*\n(?:\|.*\n)+", text, re.MULTILINE)
    listed = code_words("\n".join([found.group(), *tables]))
    assert set(registry.SYNTAX[step].keys) <= listed


def test_the_keys_of_choose_are_listed():
    """It reads its own form, so its keys are not in the registry."""
    keys = {*choose._SORTS, *choose._KEYS, *choose._AMOUNTS, "what", "constraints"}
    assert keys <= code_words(section("steps.md", "Choosing"))


def test_each_function_is_listed():
    assert registry.FUNCTIONS
    text = section("expressions.md", "Functions") + section("boards.md", "Functions")
    text += section("tiles.md", "Functions")
    listed = re.findall(r"`(\w+)\(", text)
    assert set(listed) == set(registry.FUNCTIONS)


def test_each_built_in_name_is_listed():
    assert registry.NAMES
    assert set(registry.NAMES) <= code_words(section("expressions.md", "Values"))


def test_each_attribute_is_listed():
    attributes = set().union(*ATTRIBUTES.values())
    assert attributes
    assert attributes <= code_words(
        section("expressions.md", "After a dot") + section("boards.md", "What a cell has")
    )


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title).lower().replace(" ", "-") for title in titles}


def broken_links(page):
    for link in re.findall(r"\]\(([^)\s]+)", re.sub(r"`[^`]*`", "", prose(page))):
        if re.match(r"https?:|mailto:", link):
            continue
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_relative_links_resolve(page):
    assert list(broken_links(page)) == []


def test_broken_links_are_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `b` c\n[1](#a-b-c) [2](page.md) [3](gone.md) [4](page.md#gone)\n")
    assert list(broken_links(page)) == ["gone.md", "page.md#gone"]
