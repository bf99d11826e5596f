// The host's dialog for one table: its links, who has each seat, the timer, and closing it.

/** @import { TableListing } from "./types.js" */

import { call } from "./api.js";
import { closing } from "./closing.js";
import { button, el, fill } from "./dom.js";
import { capital } from "./happenings.js";
import { reach, shareable, tokenOf } from "./links.js";
import { openDialog, reasonOf } from "./overlays.js";
import { distinct } from "./people.js";
import { timerChoice } from "./timers.js";

/**
 * @param {TableListing} table
 * @param {string | null} url by which friends reach this server
 */
export function showLinks(table, url) {
  const path = `/api/tables/${tokenOf(table.observer)}`;
  const playing = table.status === "playing";
  const seats = el("div", "stacked");
  const refusal = el("p", { class: "error", role: "alert" });

  /** @type {(name: string, about: string, to: string, verb: string) => HTMLElement} */
  const row = (name, about, to, verb) =>
    el(
      "div",
      "invitation",
      el("span", "", el("b", "", name), el("small", "hint", about)),
      shareable(url, to, `Link for ${name}`),
      el("a", { class: "button", href: to }, verb),
    );

  /**
   * @param {TableListing} now
   * @param {string} [given] the seat that has just got a new link
   */
  function drawSeats(now, given) {
    const rows = distinct(now.seats).map(({ seat, name }, n) => {
      const about = seat === given ? "Plays, by this new link" : "Plays";
      const { link } = now.seats[n];
      return link && row(name, about, link, "Sit down");
    });
    fill(seats, rows).hidden = !rows.some(Boolean);
    seats.querySelector("a")?.classList.add("primary");
  }

  const timer = timerChoice(table.timer);
  timer.addEventListener("change", () =>
    call(`${path}/timer`, { seconds: Number(timer.value) || null }).then(
      () => fill(refusal),
      (error) => fill(refusal, reasonOf(error)),
    ),
  );
  drawSeats(table);
  return openDialog(
    `${table.title}: the links`,
    table.rematch
      ? el("p", "lead", "The players' links now lead to the rematch.")
      : !seats.hidden &&
          el("p", "lead", "Send each person their own link. Whoever has it holds that seat."),
    reach(url),
    seats,
    table.review && row("Review", "Shows every hand", table.review, "Open"),
    !table.rematch && [
      row("Spectators", "See what is public", table.spectator, "Watch"),
      row("Observer", "Sees chances and notes; keep it from players", table.observer, "Observe"),
    ],
    playing && [
      el("label", "inline", "Time for a move", timer),
      refusal,
      giving(path, drawSeats),
      closing(tokenOf(table.observer)),
    ],
  );
}

/**
 * The part that gives a seat to a bot or to somebody else.
 * @param {string} path of the table
 * @param {(table: TableListing, seat: string) => void} given
 */
function giving(path, given) {
  const seat = el("select", { "aria-label": "Whose seat" });
  const to = el("select", { "aria-label": "Who gets it" });
  const said = el("p", { role: "status" });
  const give = button({ class: "danger", disabled: true }, () => attempt(send), "Give the seat");

  /** @param {TableListing} table */
  function listSeats(table) {
    const sitters = distinct(table.seats);
    /** @type {(sitter: {seat: string, bot: string | null}) => boolean} */
    const isAway = ({ seat, bot }) => !bot && !table.connected.includes(seat);
    const chosen = seat.value || sitters.find(isAway)?.seat || "p1";
    const option = (/** @type {(typeof sitters)[number]} */ each) =>
      el("option", { value: each.seat }, each.name, isAway(each) && " (not connected)");
    fill(seat, sitters.map(option)).value = chosen;
  }

  async function load() {
    /** @type {TableListing & {bots: {name: string}[]}} */
    const table = await call(path);
    const bots = table.bots.map(({ name }) =>
      el("option", { value: name }, `Bot: ${capital(name)}`),
    );
    fill(to, el("option", { value: "" }, "Somebody else"), bots);
    listSeats(table);
    return "";
  }

  async function send() {
    const table = await call(`${path}/seats/${seat.value}`, to.value ? { bot: to.value } : {});
    given(table, seat.value);
    listSeats(table);
    return to.value ? "The bot has the seat." : "The seat has a new link, above. Send them that.";
  }

  /** @param {() => Promise<string>} job */
  async function attempt(job) {
    give.disabled = true;
    await job().then(
      (text) => (fill(said, text).className = ""),
      (error) => (fill(said, reasonOf(error)).className = "error"),
    );
    give.disabled = !seat.value;
  }

  const details = el(
    "details",
    "giving",
    el("summary", "", "Give a seat to a bot or to somebody else"),
    el(
      "div",
      "stacked",
      el("p", "", "The seat keeps its cards and its score. Its old link stops working."),
      el("div", "inline", seat, "to", to),
      said,
      give,
    ),
  );
  details.addEventListener("toggle", () => details.open && attempt(load));
  return details;
}
