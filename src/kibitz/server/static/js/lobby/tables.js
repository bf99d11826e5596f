// Tables that have been made.

/** @import { Listing, TableListing } from "../common/types.js" */

import { all, button, el, fill } from "../common/dom.js";
import { spaced } from "../common/happenings.js";
import { distinct, listed } from "../common/people.js";
import { duration } from "../common/timers.js";

/** @type {(href: string, text: string, classes?: string) => HTMLElement} */
const link = (href, text, classes = "") => el("a", { class: `button ${classes}`, href }, text);

/**
 * Brings a list up to date. Rows keep their buttons, so that a move cannot swallow a click.
 * @param {HTMLElement} list
 * @param {TableListing[]} tables
 * @param {Listing[]} games
 * @param {(id: number) => void} showLinks
 */
export function drawTables(list, tables, games, showLinks) {
  const drawn = new Map(all(list, "li").map((row) => [row.dataset.key, row]));
  const rows = tables.map((table) => {
    const key = JSON.stringify([table.id, table.seats, table.status, table.notice]);
    const row = drawn.get(key) ?? drawTable(table, () => showLinks(table.id));
    row.dataset.key = key;
    const latest = games.find(({ id }) => id === table.game)?.draft;
    fill(
      all(row, ".hint")[0],
      el("span", "", progress(table)),
      el("span", "", rules(table, latest)),
    );
    return row;
  });
  if (rows.length !== drawn.size || rows.some((row, n) => row !== list.children[n])) {
    fill(list, rows);
  }
}

/** @param {TableListing} table */
function progress({ status, moves, updated, seats, connected }) {
  const state = status === "playing" ? "In play" : status === "over" ? "Finished" : "Closed";
  const when = new Date(updated * 1000).toLocaleString([], {
    dateStyle: "medium",
    timeStyle: "short",
  });
  const people = seats.filter(({ bot }) => !bot).length;
  const here = status === "playing" && people && `${connected.length} of ${people} here`;
  return [state, `move ${moves}`, here, when].filter(Boolean).join(" · ");
}

/**
 * @param {TableListing} table
 * @param {string | null | undefined} latest the draft that a new table would get
 */
function rules({ draft, numbers, timer }, latest) {
  const age = latest ? (latest === draft ? "Latest draft" : "Earlier draft") : "Draft";
  const changed = Object.entries(numbers).map(([name, value]) => `${spaced(name)} ${value}`);
  return [`${age} ${draft}`, ...changed, timer && `${duration(timer)} a move`]
    .filter(Boolean)
    .join(" · ");
}

/**
 * @param {TableListing} table
 * @param {() => void} links
 */
function drawTable(table, links) {
  const people = table.seats.filter((seat) => seat.link);
  const only = people.length > 1 ? null : (people[0]?.link ?? table.observer);
  return el(
    "li",
    { "data-table": table.id },
    el(
      "span",
      "",
      el("strong", "", table.title),
      el("span", "", listed(distinct(table.seats).map(({ name }) => name))),
    ),
    el("small", "hint"),
    button("quiet", links, "Links"),
    table.review
      ? link(table.review, "Review")
      : only
        ? link(only, "Resume", "primary")
        : button("primary", links, "Resume"),
    table.notice && el("p", "notice", table.notice),
  );
}
