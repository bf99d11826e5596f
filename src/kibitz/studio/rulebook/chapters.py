"""The rulebook's chapters for one player count, from a game's texts, numbers and components."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence

from kibitz.errors import Problem, RulesError
from kibitz.language import syntax
from kibitz.language.components import Kind
from kibitz.language.nodes import Fields, Node, Text
from kibitz.runtime.game import Game
from kibitz.studio import pages
from kibitz.studio.citing import Citation, CitationFiller
from kibitz.studio.design import Design, ModuleDesign, RulesDesign, parsed
from kibitz.studio.pages import Page, escaped
from kibitz.studio.rulebook.outline import outline
from kibitz.text import declarations, rules_text
from kibitz.text.looks.abilities import abilities
from kibitz.text.looks.naming import label
from kibitz.wording.abilities import effect_sentences, property_text
from kibitz.wording.english import capital, spaced, worded
from kibitz.wording.expressions import EVERYONES
from kibitz.wording.steps import Wording, whose_in

# A page with one of these names takes the place of that chapter.
TITLES = {
    "overview": "",
    "components": "In the box",
    "table": "On the table",
    "flow": "How it goes",
    "actions": "Actions",
    "result": "Winning",
    "terms": "Terms",
    "strategies": "Ways to play",
}

Lines = list[str]


class Chapters:
    """Writes the chapters, and records which numbers and actions they explain."""

    def __init__(self, design: Design, game: Game, written: Sequence[Page]) -> None:
        self._design, self._game, self._citer = design, game, CitationFiller(game)
        self.passages: list[tuple[Text, list[Citation]]] = []  # each paragraph that a person wrote
        self.problems: list[Problem] = []
        self.told: set[str] = set()  # numbers
        self.explained: set[str] = set()  # actions
        own = {page.name.lower(): page for page in written if page.name.lower() in TITLES}
        # These come last, since they explain the names that the others have used.
        order = sorted(TITLES, key=lambda name: name in ("table", "terms", "strategies"))
        made = {
            name: self._page(own[name], TITLES[name]) if name in own else self._made(name)
            for name in order
        }
        others = (page for page in written if page not in own.values())
        self.lines: list[Lines] = [
            *(made[name] for name in TITLES),
            *(self._page(page, capital(spaced(page.name))) for page in others),
        ]

    def _made(self, name: str) -> Lines:
        lines = list(getattr(self, f"_{name}", list)())
        return [f"## {TITLES[name]}", "", *lines] if lines and TITLES[name] else lines

    def _filled(self, text: Text) -> str:
        try:
            filled, cited = self._citer.filled(text)
        except RulesError as error:
            self.problems += error.problems
            return text.value
        self.passages.append((text, cited))
        self.told.update(*(each.names for each in cited))
        return filled

    def _prose(self, text: Text | None) -> str:
        return escaped(self._filled(text)) if text else ""

    def _page(self, page: Page, title: str) -> Lines:
        """A designer's page, with its citations filled in and its headings one level down."""
        lines = page.body.split("\n")
        for paragraph in page.paragraphs():
            self.explained.update(re.findall(r"`(\w+)[^`]*`", paragraph.value))
            self._filled(paragraph)
        tokens = pages.MARKDOWN.parse(page.body)
        # On the lines as they were typed, so that all else in them stays as it is.
        for start, end in {tuple(t.map) for t in tokens if t.type == "inline" and t.map}:
            with contextlib.suppress(RulesError):
                typed = pages.located(page.path, "\n".join(lines[start:end]))
                filled = self._citer.filled(typed)[0].split("\n")
                lines[start:end] = filled + [""] * (end - start - len(filled))
        headings = [each.map[0] for each in tokens if each.markup.startswith("#") and each.map]
        if any(lines[number].startswith("# ") for number in headings):
            for number in headings:
                lines[number] = lines[number].replace("#", "##", 1)
        text = "\n".join(lines).strip()
        heading = [f"## {escaped(title)}", ""] * bool(title and not text.startswith("## "))
        return [*heading, *text.split("\n")] if text else []


class ModuleChapters(Chapters):
    _design: ModuleDesign

    def _overview(self) -> Iterator[str]:
        for statement in parsed(self._design.path).body[:1]:
            about = getattr(getattr(statement, "value", None), "value", None)
            # A line with aligned columns is a paragraph of its own.
            for found in re.finditer(
                r".*\S  .*|(?:.+\n?)+", about if isinstance(about, str) else ""
            ):
                line = statement.lineno + found.string.count("\n", 0, found.start())
                yield from (self._prose(pages.located(self._design.path, found[0], line)), "")

    def _components(self) -> Iterator[str]:
        for name, rows in self._design.tables.items():
            self.told.add(name)
            keys = list(dict.fromkeys(key for row in rows.values() for key in row))
            header = [escaped(capital(spaced(key.lower()))) for key in (name, *keys)]
            cells = ([title, *(row.get(key, "") for key in keys)] for title, row in rows.items())
            yield from (*pages.table(header, [[escaped(str(c)) for c in row] for row in cells]), "")


class RulesChapters(Chapters):
    _design: RulesDesign

    def __init__(self, design: RulesDesign, game: Game, written: Sequence[Page]) -> None:
        self._rules, self._words = game.rules, Wording(game.rules)
        super().__init__(design, game, written)
        self.told |= self._words.cited.keys()

    def _text(self, *keys: str) -> Text | None:
        node: Node | None = self._design.document
        for key in keys:
            node = node.values.get(key) if isinstance(node, Fields) else None
        return node if isinstance(node, Text) and node.value.strip() else None

    def _item(self, name: str, line: str, *section: str) -> str:
        """A list item for a container or a variable, from its `line` of facts and its text."""
        said = self._prose(self._text(*section, name, "text"))
        facts = escaped(line.partition(": ")[2])
        shown, plain = label(self._rules, name), capital(worded(name))
        # The other chapters call it by the name that it has in the file.
        both = f"**{escaped(plain)}**" + f" ({escaped(shown)})" * (shown != plain)
        return f"- {both}: {facts} {said}".strip()

    def _overview(self) -> Iterator[str]:
        sides = escaped(" ".join(declarations.sides_text(self._game)))
        for paragraph in filter(None, [self._prose(self._text("game", "text")), sides]):
            yield from (paragraph, "")

    def _components(self) -> Iterator[str]:
        self.told |= self._design.constants("components")
        for name, component in self._rules.catalog.components.items():
            kinds = [k for k in self._rules.catalog.kinds if k.component is component and k.copies]
            total = f"{sum(kind.copies for kind in kinds)}{' for each player' * component.owned}"
            back = f", with the {spaced(component.back)} on the back" * bool(component.back)
            said = " ".join([f"{back}.", *declarations.component_notes(component, self._words)])
            yield from (f"**{escaped(capital(spaced(name)))}**: {total}{escaped(said)}", "")
            yield from self._kinds(kinds)

    def _kinds(self, kinds: Sequence[Kind]) -> Iterator[str]:
        def cell(kind: Kind, key: str) -> str:
            return spaced(property_text(self._words, kind, key)) if key in kind.properties else ""

        keys = dict.fromkeys(key for kind in kinds for key in kind.properties)
        columns = {
            label(self._rules, key): [cell(kind, key) for kind in kinds]
            for key in keys
            if rules_text.is_printed(self._rules, key, kinds)
        }
        columns["Tags"] = [spaced(", ".join(sorted(kind.tags))) for kind in kinds]
        columns["Text"] = [self._printed(kind) for kind in kinds]
        columns = {title: cells for title, cells in columns.items() if any(cells)}
        names = [capital(spaced(kind.name)) for kind in kinds]
        if columns:
            rows = zip(names, (str(kind.copies) for kind in kinds), *columns.values(), strict=True)
            header = [escaped(title) for title in ("Name", "Copies", *columns)]
            yield from (*pages.table(header, [list(map(escaped, row)) for row in rows]), "")
        elif len(kinds) > 1:
            counts = (f" \u00d7{kind.copies}" * (kind.copies > 1) for kind in kinds)
            yield from (escaped(", ".join(map(str.__add__, names, counts))) + ".", "")

    def _printed(self, kind: Kind) -> str:
        if text := self._rules.display.look(kind.name).text or kind.text:
            return self._filled(Text(text, kind.span, locate=lambda _: kind.span))
        if kind.component.abilities:
            return " ".join(effect_sentences(self._words, kind))
        for each in syntax.within(kind.effects):
            if isinstance(each, syntax.Name | syntax.Call):
                self._words.cited[each.name] = None
        return " ".join(map(ability_text, abilities(self._rules, kind)))

    def _table(self) -> Iterator[str]:
        rules, words = self._rules, self._words
        self.told |= self._design.constants("containers")
        for each in declarations.containers(rules):
            line = rules_text.container_text(each, words, is_in_sight=True)
            yield self._item(each.name, line, "containers")
        self.told |= self._design.constants("goods")
        shown = [
            self._item(each.name, rules_text.variable_text(each, words), section)
            for each in declarations.kept_by_players(rules)
            for section in ["goods" if each in rules.holdings else "variables"]
            if each.name in words.cited or not rules.display.styling(each.name).show
        ]
        yield from ["", "Keep track of:", "", *shown] if shown else ()

    def _flow(self) -> Lines:
        return outline(self._words, self._rules.flow, EVERYONES, inlines=True)

    def _actions(self) -> Iterator[str]:
        for name in self._design.actions:
            action, text = self._rules.actions[name], self._text("actions", name, "text")
            yield from (f"### {escaped(capital(spaced(name)))}", "")
            if text:
                self.explained.add(name)
                yield from (self._prose(text), "")
                continue
            if action.when:
                yield from (escaped(f"Only if {self._words.condition(action.when)}."), "")
            yield from (*(outline(self._words, action.steps) or ["Do nothing."]), "")

    def _result(self) -> Iterator[str]:
        if text := self._text("scoring", "text"):
            yield self._prose(text)
        elif worded := " ".join(rules_text.result_text(self._words)):
            self.told |= self._design.constants("scoring")
            yield escaped(worded)
        if self._text("game", "move_cap"):
            self.told |= self._design.constants("game")
            yield from ("", rules_text.cap_text(self._rules))

    def _terms(self) -> Iterator[str]:
        self.told |= self._design.constants("patterns") | self._design.constants("sides")
        for name, line in rules_text.terms(self._words):
            procedure = self._rules.procedures.get(name)
            title, _, meaning = line.partition(": ")
            if procedure and len(procedure.steps) > 1:
                yield f"- **{escaped(capital(title))}**:"
                steps = outline(self._words, procedure.steps, whose_in(self._rules, name))
                yield from (f"  {each}" for each in steps)
            else:
                yield f"- **{escaped(capital(title))}**: {escaped(meaning)}"

    def _strategies(self) -> Iterator[str]:
        for line in rules_text.strategies_text(self._words):
            title, _, meaning = line.partition(": ")
            yield f"- **{escaped(capital(title))}**: {escaped(meaning)}"


def ability_text(ability: dict[str, object]) -> str:
    phrases = ability["phrases"]
    assert isinstance(phrases, list)
    # A phrase that ends in a colon governs those after it, so it starts a sentence.
    said = "".join(f"{'.' if p['text'].endswith(':') else ','} {p['text']}" for p in phrases)
    said = re.sub(r"(?<=:)[,.]|,(?= or,)|(?<= or),", "", said[2:])
    return f"{said}." if ability["main"] else f"{ability['label']}: {said}."


def chapters(design: Design, game: Game, written: Sequence[Page]) -> Chapters:
    if isinstance(design, RulesDesign):
        return RulesChapters(design, game, written)
    return ModuleChapters(design, game, written)
