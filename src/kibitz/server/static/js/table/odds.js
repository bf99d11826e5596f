/** @import { Chance, Company, Odds } from "../common/types.js" */

import { el, vary } from "../common/dom.js";
import { capital, worded } from "../common/happenings.js";
import { icon } from "../common/icons.js";

/**
 * What a roll can lead to, or where that is not known, what it can total.
 * @param {Company} company
 * @param {Odds} odds
 */
export function drawOdds(company, { dice, outcomes }) {
  const rolled = dice.map(({ count, sides }) => `${count}d${sides}`).join(" + ");
  const rows = outcomes
    ? outcomes.map((each) => chance(capital(worded(company, each.text)), each))
    : dice.flatMap(({ totals, sides }) =>
        totals.map((each) =>
          chance(`Total ${each.total}${dice.length > 1 ? ` on d${sides}` : ""}`, each),
        ),
      );
  return el("div", "odds", el("strong", "", icon("die"), `Odds of ${rolled}`), el("ul", "", rows));
}

/**
 * @param {string} text
 * @param {Chance} odds
 */
function chance(text, { exact, p }) {
  const rounded = `${Number((p * 100).toPrecision(p < 0.1 ? 2 : 3))}%`;
  const row = el("li", "", el("span", "bar", text), el("b", "", rounded), el("small", "", exact));
  return vary(row, { share: p });
}
