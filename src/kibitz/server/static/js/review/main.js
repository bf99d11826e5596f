// Steps through a finished game, from any seat's chair.

/** @import { Review, Step } from "../common/types.js" */

import { call, linkToken } from "../common/api.js";
import { aimedAt, el, fill, part, set } from "../common/dom.js";
import { worded } from "../common/happenings.js";
import { addIcons } from "../common/icons.js";
import { deadEnd, reasonOf, toast } from "../common/overlays.js";
import { distinct, nameOf, outcome } from "../common/people.js";
import { Tabletop } from "../draw/tabletop.js";
import { drawChances } from "../side/chances.js";
import { setUpDrawer, showDrawer } from "../side/drawer.js";
import { Log } from "../side/log.js";
import { drawTally, panel } from "../side/panels.js";
import { showRules } from "../side/rules.js";
import { drawSwing } from "./swings.js";

const MOST_SWINGS = 5;

const path = `/api/reviews/${linkToken()}`;
const slider = /** @type {HTMLInputElement} */ (part("slider"));
const chair = /** @type {HTMLSelectElement} */ (part("chair"));
const heatSwitch = /** @type {HTMLInputElement} */ (part("heat"));

/** @param {Review} review */
function open(review) {
  const seats = distinct(review.seats).map(({ seat, name, bot }) => ({ seat, name, bot }));
  const company = { kit: review.kit, seats, me: null };
  const last = review.events.length - 1;
  const swings = review.swings.slice(0, MOST_SWINGS);
  const tabletop = new Tabletop(part("room"));
  const log = new Log(part("log"), { visit });
  const chances = el("div");
  let [wanted, shown, fetching] = [0, -1, false];

  /** @param {number} number */
  function visit(number) {
    showDrawer(false);
    go(number);
  }

  /**
   * One step is fetched at a time, and those that were passed meanwhile are skipped.
   * @param {number} number
   */
  async function go(number) {
    wanted = Math.max(0, Math.min(last, number));
    slider.value = String(wanted);
    if (fetching) return;
    fetching = true;
    const seat = chair.value;
    const asked = wanted;
    await call(`${path}/steps/${asked}${seat && `?seat=${seat}`}`).then(draw, (e) =>
      toast(reasonOf(e)),
    );
    fetching = false;
    if (wanted !== asked || seat !== chair.value) await go(wanted);
  }

  /** @param {Step} step */
  function draw({ number, view, scene, heat }) {
    const latest = review.events[number];
    const waiting = view.to_move ? [view.to_move] : [];
    const picture = {
      scene,
      waiting,
      events: review.events.slice(0, number + 1),
      returns: view.returns,
      heat: heatSwitch.checked ? heat : null,
    };
    tabletop.show({ ...company, ...picture }, number === shown + 1 ? [latest] : []);
    shown = number;
    const said = latest.seat
      ? `${nameOf(company, latest.seat)}: ${worded(company, latest.move)}`
      : "Set-up";
    fill(part("step"), view.over ? outcome(company, view) : `Move ${number} of ${last}`);
    fill(part("said"), said);
    const marks = { at: number, swings: swings.map((swing) => swing.number), visit: go };
    fill(chances, drawChances(company, review.win_chances, marks));
    set(part("heat-switch"), { hidden: !Object.keys(review.kit.boards).length });
    log.mark(number);
    document.body.dataset.moves = String(number);
  }

  document.title = `Review · ${review.game.title} · Kibitz`;
  fill(part("title"), review.game.title);
  fill(part("notice"), review.remarks.join(" "));
  fill(
    part("panels"),
    panel("Chance of winning", chances),
    swings.length > 0 &&
      panel(
        "Biggest swings",
        swings.map((swing) => drawSwing(company, swing, visit)),
      ),
    review.dice.length > 0 && panel("Dice against expectation", review.dice.map(drawTally)),
  );
  log.update(company, 0, review.events, review.notes);
  chair.prepend(
    ...company.seats.map(({ seat, name }) => el("option", { value: seat }, `As ${name}`)),
  );
  chair.selectedIndex = 0;
  slider.max = String(last);

  /** @type {Record<string, () => unknown>} */
  const steps = {
    Home: () => go(0),
    ArrowLeft: () => go(wanted - 1),
    ArrowRight: () => go(wanted + 1),
    End: () => go(last),
  };
  part("prompt").addEventListener("click", (event) =>
    steps[aimedAt(event, "[data-key]")?.dataset.key ?? ""]?.(),
  );
  addEventListener("keydown", (event) => {
    if (!event.altKey && !aimedAt(event, "input, select, dialog, [data-id]")) steps[event.key]?.();
  });
  slider.addEventListener("input", () => go(slider.valueAsNumber));
  chair.addEventListener("change", () => go(wanted));
  heatSwitch.addEventListener("change", () => go(wanted));
  part("rules").addEventListener("click", () => showRules(review.game, review.kit));
  go(0);
}

addIcons(document);
setUpDrawer();
call(path).then(open, (error) => deadEnd(reasonOf(error)));
