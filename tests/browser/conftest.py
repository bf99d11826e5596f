"""One Chromium and one server for all of these tests."""

import contextlib
import os
import warnings
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import kibitz
from browser.driver import DESKTOP, PHONE, Person, find_chromium, launch
from kibitz.agents.description import Description
from kibitz.agents.files import save_agent
from kibitz.server.settings import Limits, ServerSettings
from server.background import in_background
from server.clients import Host

HERE = Path(__file__).parent
EXAMPLES = sorted((HERE.parents[1] / "examples/games").glob("*/*.grim"))
OWN_GAMES = [HERE / "boards.grim", HERE / "caravan.grim", HERE / "signals.grim"]
OWN_GAMES += [HERE / "stall.grim", HERE.parent / "from_the_docs/cant_stop.grim"]
OWN_GAMES += [HERE / "streets.grim"]
LAPTOP = {"width": 1024, "height": 640}
TABLET = {"viewport": {"width": 1024, "height": 768}}
CHEAPLY = {"reduced_motion": "reduce", "device_scale_factor": 0.5}  # painting is most of the cost
NO_CHROMIUM = (
    "THE BROWSER TESTS DID NOT RUN: there is no Chromium. "
    "Install it (apt-get install chromium), or set KIBITZ_CHROMIUM to its path."
)


@pytest.fixture(scope="package")
def browser():
    if not find_chromium():
        if os.environ.get("KIBITZ_NO_SKIPS"):
            pytest.fail(NO_CHROMIUM)
        warnings.warn(NO_CHROMIUM, stacklevel=1)
        pytest.skip(NO_CHROMIUM)
    with sync_playwright() as playwright, contextlib.closing(launch(playwright)) as chromium:
        yield chromium


@pytest.fixture(scope="package")
def draft_rules(tmp_path_factory):
    """A designer's file with no hints and awkward text, and an agent with random weights."""
    path = tmp_path_factory.mktemp("draft") / "raid.grim"
    path.write_bytes((HERE / "raid.grim").read_bytes())
    game = kibitz.load(path)
    features = list(game.entry_points.features())
    description = Description.of(
        game, learner="ppo", encoder="rules", network="mlp", hidden=[16], features=features
    )
    generator = np.random.default_rng(0)
    weights = {
        name: generator.normal(0, 0.3, shape).astype(np.float32)
        for name, shape in description.shapes().items()
    }
    save_agent(path.parent / "agent", description, weights)
    return path


@pytest.fixture(scope="package")
def host(browser, draft_rules, tmp_path_factory):
    module = tmp_path_factory.mktemp("python") / "stonework.py"
    module.write_bytes((HERE.parents[1] / "examples/quarry.py").read_bytes())
    settings = ServerSettings(
        [*kibitz.games(), *map(str, [draft_rules, module, *OWN_GAMES, *EXAMPLES])],
        port=0,
        pace=0,
        seed=1,
        data=tmp_path_factory.mktemp("tables"),
        limits=Limits(messages_a_second=1000),
    )
    with in_background(settings) as server:
        with contextlib.closing(Host(server.url, server.host_token)) as made:
            yield made


@pytest.fixture(scope="package")
def screens(browser):
    """Each is a browser of its own, as far as a page can tell. Opening one is slow."""
    sizes = {"desktop": DESKTOP, "phone": PHONE, "laptop": {"viewport": LAPTOP}, "tablet": TABLET}
    return {name: Person(browser.new_context(**size, **CHEAPLY)) for name, size in sizes.items()}


@pytest.fixture
def visit(screens, host):
    """Opens a link. Any error in a page fails the test."""
    yield lambda link, screen="desktop": screens[screen].open(host.url + link)
    problems = [problem for person in screens.values() for problem in person.problems]
    for person in screens.values():
        person.problems.clear()
    assert problems == []


@pytest.fixture
def sit(visit, screens):
    """Everybody at a table, in seat order, each on the next screen."""

    def seated(table):
        links = [seat["link"] for seat in table["seats"] if seat["link"]]
        return [visit(link, screen) for link, screen in zip(links, screens, strict=False)]

    return seated
