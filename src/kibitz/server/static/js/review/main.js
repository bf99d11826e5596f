// Steps through a finished game, from any seat's chair.

/** @import { Judgement, Review, Step } from "../common/types.js" */

import { call, linkToken } from "../common/api.js";
import { aimedAt, el, fill, part, set } from "../common/dom.js";
import { capital, worded } from "../common/happenings.js";
import { addIcons } from "../common/icons.js";
import { deadEnd, reasonOf, toast } from "../common/overlays.js";
import { distinct, nameOf, outcome } from "../common/people.js";
import { Tabletop } from "../draw/tabletop.js";
import { drawChances } from "../side/chances.js";
import { setUpDrawer, showDrawer } from "../side/drawer.js";
import { Log } from "../side/log.js";
import { drawTally, panel } from "../side/panels.js";
import { showRules } from "../side/rules.js";
import { Judgements } from "./judgements.js";
import { keepPlace, keptPlace } from "./place.js";
import { drawSwings } from "./swings.js";
import { drawVerdict, markLog } from "./verdict.js";

const path = `/api/reviews/${linkToken()}`;
const slider = /** @type {HTMLInputElement} */ (part("slider"));
const chair = /** @type {HTMLSelectElement} */ (part("chair"));
const heatSwitch = /** @type {HTMLInputElement} */ (part("heat"));

/** @param {string} remark which keeps its case if it begins with a name from the rules */
function sentence(remark) {
  const text = /^(the|under|cards|it|line) /.test(remark) ? capital(remark) : remark;
  return /[.?!]$/.test(text) ? text : `${text}.`;
}

/** @param {Review} review */
function open(review) {
  const seats = distinct(review.seats).map(({ connected: _, ...sitter }) => sitter);
  const company = { kit: review.kit, seats, me: null };
  const last = review.events.length - 1;
  const tabletop = new Tabletop(part("room"));
  const log = new Log(part("log"), { visit });
  const [chances, swings] = [el("div"), el("div")];
  const judgements = new Judgements(path, () => wanted, judged);
  let [wanted, shown, fetching] = [0, -1, false];
  /** @type {string | null} the move that is on the table in place of the one that was played */
  let instead = null;
  let verdictShown = "";

  /** @param {number} number */
  function visit(number) {
    showDrawer(false);
    go(number);
  }

  /**
   * Shows a move from the chair of whoever made it, since it was judged by what they knew.
   * @param {{number: number, seat: string}} move
   */
  function study({ number, seat }) {
    chair.value = seat;
    visit(number);
  }

  /** @param {Judgement[]} fresh */
  function judged(fresh) {
    markLog(part("log"), company, fresh);
    drawSwings(swings, company, judgements, last, study);
    drawJudged();
    set(document.body, { "data-judged": judgements.latest?.done });
  }

  /** Draws what depends on both the move and the judgements. */
  function drawJudged() {
    const mistakes = judgements.latest?.swings.map(({ number }) => number);
    const marks = { at: Math.max(shown, 0), swings: mistakes, visit: go };
    fill(chances, drawChances(company, review.win_chances, marks));
    // Left alone while it says the same, so that a click or the focus on its button is not lost.
    const state = [shown, instead, judgements.byNumber.has(shown), judgements.unavailable].join();
    if (state === verdictShown) return;
    verdictShown = state;
    drawVerdict(part("verdict"), company, judgements, shown, instead, (move) => go(shown, move));
  }

  /**
   * One step is fetched at a time, and those that were passed meanwhile are skipped.
   * @param {number} number
   * @param {string | null} [other] a move to show in its place
   */
  async function go(number, other = null) {
    [wanted, instead] = [Math.max(0, Math.min(last, number)), other];
    slider.value = String(wanted);
    if (fetching) return;
    fetching = true;
    const seat = chair.value;
    const asked = wanted;
    const query = new URLSearchParams({ seat, ...(other === null ? {} : { instead: other }) });
    await call(`${path}/steps/${asked}?${query}`).then(
      (step) => draw(step, other),
      (error) => toast(reasonOf(error)),
    );
    fetching = false;
    if (wanted !== asked || seat !== chair.value || other !== instead) await go(wanted, instead);
    else keepPlace({ move: asked, seat, heat: heatSwitch.checked });
  }

  /**
   * @param {Step} step
   * @param {string | null} other
   */
  function draw({ number, view, scene, heat }, other) {
    const played = review.events[number];
    const latest = other === null ? played : { ...played, move: other, said: other, happened: [] };
    const waiting = view.to_move ? [view.to_move] : [];
    const picture = {
      scene,
      waiting,
      events: [...review.events.slice(0, number), latest],
      returns: view.returns,
      heat: heatSwitch.checked ? heat : null,
    };
    tabletop.show({ ...company, ...picture }, number === shown + 1 ? [latest] : []);
    shown = number;
    const said = latest.seat
      ? `${nameOf(company, latest.seat)}: ${worded(company, latest.said)}`
      : "Set-up";
    fill(part("step"), view.over ? outcome(company, view) : `Move ${number} of ${last}`);
    fill(part("said"), said, other !== null && " (not played)");
    drawJudged();
    set(part("heat-switch"), { hidden: !Object.keys(review.kit.boards).length });
    log.mark(number);
    document.body.dataset.moves = String(number);
  }

  document.title = `Review · ${review.game.title} · Kibitz`;
  fill(part("title"), review.game.title);
  /** @param {string[]} changes */
  function drawNotice(changes) {
    const said = [...changes, ...review.remarks, review.win_chances.caution ?? ""];
    fill(part("notice"), said.filter(Boolean).map(sentence).join(" "));
  }
  drawNotice([]);
  call(`${path}/changes`).then(
    ({ changes }) => drawNotice(changes),
    (error) => toast(reasonOf(error)),
  );
  fill(
    part("panels"),
    review.win_chances.series && panel("Chance of winning", chances),
    swings,
    review.dice.length > 0 && panel("Dice against expectation", review.dice.map(drawTally)),
  );
  log.update(company, 0, review.events, review.notes);
  chair.prepend(
    ...company.seats.map(({ seat, name }) => el("option", { value: seat }, `As ${name}`)),
  );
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
  chair.addEventListener("change", () => go(wanted, instead));
  heatSwitch.addEventListener("change", () => go(wanted, instead));
  part("rules").addEventListener("click", () => showRules(review.game, review.kit));

  function goToKeptPlace() {
    const { move, seat, heat } = keptPlace();
    chair.value = seat ?? "p1";
    if (chair.selectedIndex < 0) chair.selectedIndex = 0;
    heatSwitch.checked = heat;
    go(move);
  }
  addEventListener("hashchange", goToKeptPlace);
  goToKeptPlace();
  judged([]);
  judgements.fetchAll();
}

addIcons(document);
setUpDrawer();
call(`${path}?wait=0`).then(open, (error) => deadEnd(reasonOf(error)));
