// What an observer sees and the players do not.

/** @import { Company, DiceTally, Panels, Search } from "../common/types.js" */

import { el, vary } from "../common/dom.js";
import { worded } from "../common/happenings.js";
import { emblem, nameOf } from "../common/people.js";
import { drawCaution, drawChances, percent } from "./chances.js";

const MOST_CONSIDERED = 4;
const MOST_LABELLED = 20; // faces of a die

/** @type {(title: string, ...content: (Node | Node[])[]) => HTMLElement} */
export const panel = (title, ...content) =>
  el("section", { class: "panel", "aria-label": title }, el("h2", "", title), ...content);

/**
 * @param {Company} company
 * @param {Panels} panels
 */
export function drawPanels(company, { win_chances: chances, search, dice }) {
  // A forced move says nothing of how a bot thinks, so its last real choice is shown.
  const latest = company.seats.flatMap(({ seat }) => {
    const own = search.filter((each) => each.seat === seat);
    return own.find(({ considered }) => considered.length) ?? own.slice(0, 1);
  });
  return [
    panel("Chance of winning", drawChances(company, chances), drawCaution(chances.caution)),
    latest.length > 0 &&
      panel(
        "What the bots weighed",
        latest.map((each) => drawSearch(company, each)),
      ),
    dice.length > 0 && panel("Dice against expectation", dice.map(drawTally)),
  ];
}

/**
 * @param {Company} company
 * @param {Search} search
 */
function drawSearch(company, { number, seat, move, seconds, considered }) {
  const rows = considered
    .slice(0, MOST_CONSIDERED)
    .map(({ name, move: whole, share, value, visits }) =>
      el(
        "tr",
        "",
        vary(el("td", "bar", worded(company, whole ?? `${name.replace(":", " ")} …`)), { share }),
        el("td", "", percent(share)),
        el("td", "", visits ?? "–"),
        el("td", "", value === null ? "–" : value.toFixed(2)),
      ),
    );
  const heads = ["Move", "Share", "Visits", "Value"].map((text) =>
    el("th", { scope: "col" }, text),
  );
  return el(
    "div",
    "search",
    el(
      "p",
      "",
      emblem(company, seat),
      el("span", "", el("b", "", nameOf(company, seat)), ` ${worded(company, move)}`),
      el("small", "", `move ${number}, ${seconds.toFixed(2)} s`),
    ),
    rows.length
      ? el("table", "", el("tr", "", heads), rows)
      : el("p", "hint", "It weighed no options."),
  );
}

/** @param {DiceTally} tally */
export function drawTally({ sides, rolls, counts, expected, mean, expected_mean: fair }) {
  const most = Math.max(...counts, expected, 1);
  const labelled = sides <= MOST_LABELLED;
  const bars = counts.map((count, n) =>
    vary(el("span", "", labelled && [el("b", "", count), el("small", "", n + 1)]), {
      share: count / most,
    }),
  );
  const described = `Faces from 1 came up ${counts.join(", ")} times`;
  const chart = el("div", { class: "tally", role: "img", "aria-label": described }, bars);
  const averages = rolls ? ` They average ${mean.toFixed(2)}, against ${fair.toFixed(2)}.` : "";
  return el(
    "div",
    "",
    vary(chart, { expected: expected / most }),
    el(
      "p",
      "hint",
      `${rolls} roll${rolls === 1 ? "" : "s"} of a d${sides}; the line is the ${expected.toFixed(1)} expected of each face.${averages}`,
    ),
  );
}
