// The form that makes a table.

/** @import { GameDetails, Listing, TableListing } from "../common/types.js" */

import { call, NAME_KEY } from "../common/api.js";
import { all, el, fill } from "../common/dom.js";
import { capital, spaced } from "../common/happenings.js";
import { openDialog, reasonOf } from "../common/overlays.js";
import { timerChoice } from "../common/timers.js";

/** @typedef {{bot: string, name: string}} Plan a person's seat has no bot */

/**
 * Opens the form. It has `follow`, to be told of the games as they now stand.
 * @param {Listing} game
 * @param {(table: TableListing) => void} made
 */
export function setUp(game, made) {
  /** @type {Plan[]} */
  const plans = [{ bot: "", name: localStorage.getItem(NAME_KEY) ?? "" }];
  /** @type {Record<string, string>} only those that were changed */
  const numbers = {};
  const count = el("select", { name: "players" });
  const counting = el("label", "inline", "Players", count);
  const lead = el("p", "lead", game.text);
  const timer = timerChoice(null);
  let loads = 0;
  const seats = el("div", "seating", el("p", "hint", "Reading the rules…"));
  const tunables = el("details", { hidden: true });
  const refusal = el("pre", { class: "error", role: "alert" });
  const start = el("button", { class: "primary", disabled: true }, "Make the table");
  const form = el(
    "form",
    "stacked",
    lead,
    counting,
    seats,
    el("label", "inline", "Time for a move", timer),
    tunables,
    refusal,
    start,
  );
  const dialog = openDialog(game.title, form);

  async function load() {
    const players = game.players.find((n) => n === Number(count.value)) ?? game.players[0];
    const options = game.players.map((n) => el("option", { selected: n === players }, n));
    fill(count, options);
    counting.hidden = options.length < 2;
    const mine = ++loads;
    start.disabled = true;
    /** @type {GameDetails} */
    const details = await call(`/api/games/${encodeURIComponent(game.id)}?players=${players}`);
    if (mine !== loads) return;
    if (details.error) throw new Error(details.error);
    fill(lead, details.text).hidden = !details.text;
    for (const name of Object.keys(numbers)) {
      if (!details.numbers.some((number) => number.name === name)) delete numbers[name];
    }
    const rows = details.seats.map((_, n) => {
      plans[n] ??= { bot: details.bots[0]?.name ?? "", name: "" };
      const { bot } = plans[n];
      if (bot && !details.bots.some(({ name }) => name === bot))
        plans[n].bot = details.bots[0].name;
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
    const order = { game: game.id, numbers, seats: sitters, timer: Number(timer.value) || null };
    const table = await call("/api/tables", order).finally(() => {
      start.disabled = false;
    });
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

  /** @param {Listing[]} games */
  function follow(games) {
    const now = games.find(({ id }) => id === game.id);
    if (!dialog.open || !now || (now.draft === game.draft && now.error === game.error)) return;
    game = now;
    fill(all(dialog, "h2")[0], game.title);
    attempt(load);
  }

  return { follow };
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
