/** @import { GameFacts, Kit } from "../common/types.js" */

import { el, vary } from "../common/dom.js";
import { openDialog } from "../common/overlays.js";

const [WRAPPED_AT, HANGING] = [96, 4]; // columns, as in text/rules_text.py
const CONTROLS = [
  "Click or tap whatever is outlined in gold, and again to put it back.",
  "Hover over a card, or tap it, to read it. Click a pile to look through it.",
  "Keys: Tab and the arrows move, Enter picks, Backspace goes back a step, Escape starts again.",
];

/**
 * @param {GameFacts} game
 * @param {Kit} kit
 */
export function showRules(game, kit) {
  const actions = kit.actions.flatMap(({ label, text }) => [
    el("dt", "", label),
    el("dd", "", text),
  ]);
  openDialog(
    game.title,
    kit.text && el("p", "lead", kit.text),
    kit.scoring && el("p", "", kit.scoring),
    actions.length > 0 && el("dl", "actions", actions),
    el(
      "details",
      { open: !kit.text && !actions.length },
      el("summary", "", "The rules in full"),
      el("div", "rules-text", paragraphs(game.rules)),
    ),
    el(
      "details",
      {},
      el("summary", "", "How to use the table"),
      CONTROLS.map((t) => el("p", "", t)),
    ),
    kit.credit && el("p", "hint", kit.credit),
  );
}

/**
 * Text that was wrapped for a terminal, as paragraphs that wrap to fit the screen.
 * @param {string} text
 */
function paragraphs(text) {
  /** @type {{indent: number, words: string}[]} */
  const found = [];
  let before = "";
  for (const line of text.split("\n")) {
    const [words, last] = [line.trim(), found.at(-1)];
    const indent = line.length - line.trimStart().length;
    const didNotFit = words && before.length + words.split(/(?<=-)| /)[0].length >= WRAPPED_AT;
    if (last && didNotFit && indent === (last.indent && last.indent + HANGING)) {
      last.words += /\w-$/.test(before) ? words : ` ${words}`;
    } else found.push({ indent, words });
    before = line;
  }
  return found.map(({ indent, words }) => vary(el("p", "", words), { indent }));
}
