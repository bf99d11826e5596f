/** @import { GameFacts, Kit } from "../common/types.js" */

import { el } from "../common/dom.js";
import { openDialog } from "../common/overlays.js";

const CONTROLS = [
  "Click or tap whatever is outlined in gold, and again to put it back.",
  "Hover over a card, or hold it, to read it. Click a pile to look through it.",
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
    actions.length > 0 && el("dl", "actions", actions),
    el(
      "details",
      { open: !kit.text && !actions.length },
      el("summary", "", "The rules in full"),
      el("pre", "", game.rules),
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
