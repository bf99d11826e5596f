// The page of a player, a spectator or an observer.

/** @import { Company, Frame, GameEvent, Panels, Welcome } from "../common/types.js" */

import { linkToken } from "../common/api.js";
import { Connection } from "../common/connection.js";
import { all, button, fill, part, set } from "../common/dom.js";
import { worded } from "../common/happenings.js";
import { addIcons } from "../common/icons.js";
import { deadEnd, reasonOf, toast } from "../common/overlays.js";
import { distinct, nameOf } from "../common/people.js";
import { drawSheet, showRound, withNames } from "../common/story.js";
import { Tabletop } from "../draw/tabletop.js";
import { setUpDrawer } from "../side/drawer.js";
import { Log } from "../side/log.js";
import { drawPanels } from "../side/panels.js";
import { showRules } from "../side/rules.js";
import { askForName } from "./arrival.js";
import { showClock } from "./clock.js";
import { drawProposal } from "./consent.js";
import { askForNote, rematch, showOptions } from "./dialogs.js";
import { ignoreDoubleClicks } from "./double_clicks.js";
import { passSoon } from "./forced_pass.js";
import { drawLastMoves } from "./last_moves.js";
import { Laying } from "./laying.js";
import { Mover } from "./mover.js";
import { drawOdds } from "./odds.js";
import { drawPrompt } from "./prompt.js";

/** @type {Welcome} */
let welcome;
/** @type {Frame} */
let frame;
/** @type {Panels | undefined} */
let panels;
/** What each part last drew, so that a frame which changes nothing there disturbs nothing. */
const drawn = new Map();
let byKeyboard = false;
/**
 * The moves that are not drawn yet, because a round's result is being read.
 * @type {GameEvent[] | null}
 */
let held = null;

/** After a drop the page comes back to its own game, even if the link has gone on to a rematch. */
const path = () => `/ws/${linkToken()}?scene=1&rematches=${welcome?.rematches ?? ""}`;
/** @type {import("./dialogs.js").Send} */
const send = (message) => connection.send(message);
const connection = new Connection(path, {
  message(message) {
    if (message.type === "welcome") greet(message);
    if (message.type === "table") update(message);
    if (message.type === "panels") observe(message);
  },
  online: (online) => set(part("offline"), { hidden: online }),
  refused: (reason, forGood) => (forGood ? deadEnd(reason) : toast(reason)),
});
const mover = new Mover(connection, rest);
const tabletop = new Tabletop(part("room"), pick);
const laying = new Laying(part("room"), part("prompt"), (more) =>
  mover.draft((picks) => [...picks, ...more]),
);
const heatSwitch = /** @type {HTMLInputElement} */ (part("heat"));
/** @type {Log} */
let log;

/** @type {import("./prompt.js").Controls} */
const controls = {
  press: ({ id, move }) => (move === undefined ? pick(id) : mover.play(move)),
  back: () => mover.draft((picks) => picks.slice(0, -1)),
  putBack: (pick, end) => mover.draft((picks) => picks.filter((_, n) => n !== pick && n <= end)),
  cancel: () => mover.draft(() => []),
  unseal: undo,
  rematch: () => rematch(frame, send),
};

/** @returns {Company} */
function company() {
  return { kit: welcome.kit, seats: frame.seats, me: welcome.seat };
}

/**
 * @param {string} name
 * @param {unknown} content
 */
function changed(name, content) {
  const [before, now] = [drawn.get(name), JSON.stringify(content)];
  drawn.set(name, now);
  return before !== now;
}

/** @param {object} message */
function tell(message) {
  connection.send(message).catch((error) => toast(reasonOf(error)));
}

/**
 * @param {string} id
 * @param {boolean} [mayBeReading] a finger has tapped a card with small print
 */
function pick(id, mayBeReading = false) {
  if (laying.takes(id)) return;
  tabletop.thing(id)?.classList.add("pressed");
  mover.draft((picks) => [...picks, id], { waits: mayBeReading });
}

function undo() {
  tell({ type: "undo", move_count: frame.move_count });
}

/** @param {number} number */
function pin(number) {
  askForNote(number, frame.undo.undos, send);
}

/** @param {Welcome} message */
function greet(message) {
  welcome = message;
  const writes = welcome.role !== "spectator";
  log ??= new Log(part("log"), writes ? { pin } : {});
  document.body.dataset.role = welcome.role;
  fill(part("title"), welcome.game.title);
  fill(part("role"), { observer: "Observing", spectator: "Watching" }[welcome.role]);
  set(part("note"), { hidden: !writes });
  set(part("undo"), { hidden: welcome.role !== "player" });
}

/** @param {Frame} message */
function update(message) {
  const known = log.events.length;
  frame = { ...message, seats: distinct(message.seats) };
  mover.saw(frame);
  log.update(company(), frame.events.from, frame.events.items, frame.notes, frame.asides);
  const fresh = known ? log.events.slice(known) : [];
  pauseOnResult(fresh);
  // Picks that make a move are played at once, and the next frame shows it made.
  if (!frame.scene.ask?.move || mover.isWaiting) {
    drawTable(fresh);
    drawBar();
  }
  if (changed("last moves", [log.events.length, log.events.at(-1), frame.seats])) {
    const moves = drawLastMoves(company(), log.events);
    const read = () => showRules(welcome.game, welcome.kit);
    const help = button({ class: "quiet", tabindex: -1 }, read, "How do I play?");
    fill(part("last-moves"), moves.length ? moves : help);
  }
  passSoon(frame, (move) => mover.play(move));
  drawNotices();
  refocus();
  const said = fresh.flatMap(({ seat, said: move, story }) => [
    `${nameOf(company(), seat ?? "")}: ${worded(company(), move)}`,
    ...story
      .filter(({ sort }) => sort !== "fact" && sort !== "detail")
      .map(({ text }) => withNames(company(), text)),
  ]);
  if (said.length)
    fill(part("announcer"), [...said, frame.scene.ask && "Your turn"].filter(Boolean).join(". "));
  document.title = `${frame.scene.ask ? "Your turn · " : ""}${welcome.game.title} · Kibitz`;
  document.body.dataset.moves = String(frame.move_count);
}

/**
 * Shows a player how a round has ended, and leaves the table as it was until they have read it.
 * @param {GameEvent[]} fresh
 */
function pauseOnResult(fresh) {
  const round = fresh.flatMap(({ story }) => story).findLast(({ result }) => result);
  if (!round || held || !welcome.seat || frame.status !== "playing") return;
  held = [];
  showRound(company(), round).addEventListener("close", () => {
    const missed = held ?? [];
    held = null;
    drawTable(missed);
  });
}

/** @param {GameEvent[]} fresh */
function drawTable(fresh = []) {
  if (held) {
    held.push(...fresh);
    return;
  }
  const { scene, seats, view } = frame;
  const shown = {
    scene,
    seats,
    waiting: frame.status === "playing" ? frame.waiting : [],
    returns: view.returns,
    heat: heatSwitch.checked ? (panels?.heat ?? null) : null,
  };
  const ask = scene.ask && { ...scene.ask, refusal: null };
  const latest = log.events.at(-1);
  if (changed("table", { ...shown, scene: { ...scene, ask }, latest }) || fresh.length) {
    tabletop.show({ ...company(), ...shown, events: log.events }, fresh);
    laying.update(company(), scene.ask?.laying);
  }
}

function drawBar() {
  const { scene, request, status, waiting, sealed, seats } = frame;
  const waits = [status, waiting, sealed, seats, frame.rematch];
  if (!changed("bar", scene.ask ? [request?.turn, { ...scene.ask, refusal: null }] : waits)) return;
  const { state, parts } = drawPrompt(company(), frame, controls, log.events);
  fill(set(part("prompt"), { "data-state": state, "data-held": Boolean(scene.ask?.move) }), parts);
  laying.update(company(), scene.ask?.laying);
  fill(part("odds"));
  const bar = drawn.get("bar");
  for (const { move } of scene.ask?.buttons.filter(({ rolls }) => rolls) ?? []) {
    connection.send({ type: "odds", turn: request?.turn, move }).then(
      ({ odds }) =>
        odds && bar === drawn.get("bar") && part("odds").append(drawOdds(company(), odds)),
      (error) => bar === drawn.get("bar") && toast(reasonOf(error)),
    );
  }
}

function drawNotices() {
  const { proposal, possible, why_not: whyNot } = frame.undo;
  set(part("undo"), {
    "aria-disabled": String(!possible),
    title: whyNot ?? "Ask to take back your last move",
  });
  if (changed("proposal", proposal)) {
    /** @type {(agree: boolean) => void} */
    const vote = (agree) => tell({ type: "vote", proposal: proposal?.id, agree });
    fill(part("proposal"), proposal && drawProposal(company(), proposal, frame.move_count, vote));
  }
  const sheet = frame.result?.sheet;
  if (changed("result", [sheet, frame.seats.map(({ name }) => name)])) {
    fill(part("result"), sheet && drawSheet(company(), sheet));
  }
  if (changed("notice", frame.notice)) fill(part("notice"), frame.notice);
  showClock(part("clock"), company(), frame.timer);
  askForName(part("arrival"), company(), (name) => send({ type: "name", name }));
}

/** @param {Panels} message */
function observe(message) {
  panels = message;
  fill(part("panels"), drawPanels(company(), panels));
  set(part("heat-switch"), { hidden: !panels.heat });
  drawTable();
}

function rest() {
  for (const thing of all(part("room"), ".pressed")) thing.classList.remove("pressed");
}

/** Somebody on the keyboard must not be left with nothing in focus. */
function refocus() {
  if (!byKeyboard || document.activeElement !== document.body) return;
  const next = [...all(part("room"), ".can"), ...all(part("prompt"), "[data-answer]")];
  next.at(0)?.focus({ preventScroll: true });
}

addIcons(document);
setUpDrawer();
ignoreDoubleClicks(() => frame?.request?.turn);
heatSwitch.addEventListener("change", () => drawTable());
part("undo").addEventListener("click", undo);
part("note").addEventListener("click", () => pin(frame.move_count));
part("rules").addEventListener("click", () => showRules(welcome.game, welcome.kit));
part("options").addEventListener("click", () => showOptions(welcome, frame, send));
addEventListener("pointerdown", () => (byKeyboard = false));
addEventListener("keydown", ({ key }) => {
  byKeyboard = true;
  if (!frame?.scene.ask?.picks.length || document.querySelector("dialog, #arrival :focus")) return;
  if (key === "Escape") controls.cancel();
  if (key === "Backspace") controls.back();
});
