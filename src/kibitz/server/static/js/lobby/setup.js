// The form that makes a table.

/** @import { GameDetails, Listing, TableListing } from "../common/types.js" */

import { call } from "../common/api.js";
import { el, fill } from "../common/dom.js";
import { capital, spaced } from "../common/happenings.js";
import { openDialog, reasonOf } from "../common/overlays.js";

const NAME_KEY = "kibitz-name";

/** @typedef {{bot: string, name: string}} Plan a person's seat has no bot */

/**
 * @param {Listing} game
 * @param {(table: TableListing) => void} made
 */
export function setUp(game, made) {
  /** @type {Plan[]} */
  const plans = [{ bot: "", name: localStorage.getItem(NAME_KEY) ?? "" }];
  /** @type {Record<string, string>} only those that were changed */
  const numbers = {};
  const count = el(
    "select",
    { name: "players" },
    game.players.map((n) => el("option", {}, n)),
  );
  const seats = el("div", "seating", el("p", "hint", "Reading the rules…"));
  const tunables = el("details", { hidden: true });
  const refusal = el("pre", { class: "error", role: "alert" });
  const start = el("button", { class: "primary", disabled: true }, "Make the table");
  const form = el(
    "form",
    "stacked",
    game.text && el("p", "lead", game.text),
    el("label", { class: "inline", hidden: game.players.length < 2 }, "Players", count),
    seats,
    tunables,
    refusal,
    start,
  );
  const dialog = openDialog(game.title, form);

  async function load() {
    const players = count.value;
    start.disabled = true;
    /** @type {GameDetails} */
    const details = await call(`/api/games/${encodeURIComponent(game.id)}?players=${players}`);
    if (players !== count.value) return;
    if (details.error) throw new Error(details.error);
    const rows = details.seats.map((_, n) => {
      plans[n] ??= { bot: details.bots[0]?.name ?? "", name: "" };
      return seatRow(details, n, plans[n]);
    });
    fill(seats, rows);
    fill(
      tunables,
      el("summary", "", "Change the numbers"),
      details.numbers.map((n) => numberRow(n, numbers)),
    );
    tunables.hidden = !details.numbers.length;
    start.disabled = false;
  }

  async function submit() {
    start.disabled = true;
    const chosen = plans.slice(0, Number(count.value));
    const sitters = chosen.map(({ bot, name }) => (bot ? { bot } : name.trim() ? { name } : {}));
    const table = await call("/api/tables", { game: game.id, numbers, seats: sitters }).finally(
      () => {
        start.disabled = false;
      },
    );
    localStorage.setItem(NAME_KEY, plans[0].name);
    dialog.close();
    made(table);
  }

  /** @type {(job: () => Promise<void>) => Promise<unknown>} */
  const attempt = (job) =>
    job().then(
      () => fill(refusal),
      (error) => fill(refusal, reasonOf(error)),
    );
  count.addEventListener("change", () => attempt(load));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(submit);
  });
  attempt(load);
}

/**
 * @param {GameDetails} details
 * @param {number} seat
 * @param {Plan} plan which it keeps up to date
 */
function seatRow({ seats, bots }, seat, plan) {
  const label = seats[seat] === `p${seat + 1}` ? `Seat ${seat + 1}` : capital(spaced(seats[seat]));
  const options = bots.map(({ name }) => el("option", { value: name }, `Bot: ${capital(name)}`));
  const who = el(
    "select",
    { "aria-label": label },
    el("option", { value: "" }, "A person"),
    options,
  );
  const name = el("input", {
    "aria-label": `${label}: name`,
    placeholder: "Name",
    value: plan.name,
  });
  const about = el("small", "hint");
  const sync = () => {
    Object.assign(plan, { bot: who.value, name: name.value });
    name.hidden = Boolean(plan.bot);
    fill(about, bots.find((bot) => bot.name === plan.bot)?.description).hidden = !plan.bot;
  };
  who.value = plan.bot;
  sync();
  const row = el("div", "sitter", el("b", "", label), who, name, about);
  row.addEventListener("input", sync);
  return row;
}

/**
 * @param {GameDetails["numbers"][number]} number
 * @param {Record<string, string>} changed
 */
function numberRow({ name, value, why }, changed) {
  const field = el("input", { name, value: changed[name] ?? value });
  field.addEventListener("input", () => {
    if (field.value.trim() && field.value !== value) changed[name] = field.value;
    else delete changed[name];
  });
  return el(
    "label",
    "tunable",
    el("span", "", capital(spaced(name))),
    field,
    el("small", "hint", why),
  );
}
