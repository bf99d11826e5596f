// Tables that have been made, and their links.

/** @import { TableListing } from "../common/types.js" */

import { closing } from "../common/closing.js";
import { button, el } from "../common/dom.js";
import { copyable } from "../common/links.js";
import { openDialog } from "../common/overlays.js";
import { distinct, listed } from "../common/people.js";

/** @type {(href: string, text: string, classes?: string) => HTMLElement} */
const link = (href, text, classes = "") => el("a", { class: `button ${classes}`, href }, text);

/**
 * @param {TableListing} table
 * @param {string} base the address by which friends reach this server
 * @param {() => void} closed
 */
export function showLinks(table, base, closed) {
  /** @type {(name: string, about: string, path: string, open: HTMLElement) => HTMLElement} */
  const row = (name, about, path, open) =>
    el(
      "div",
      "invitation",
      el("span", "", el("b", "", name), el("small", "hint", about)),
      copyable(base + path, `Link for ${name}`),
      open,
    );
  const people = table.seats.flatMap(({ name, link: path }) => (path ? [{ name, path }] : []));
  openDialog(
    `${table.title}: the links`,
    people.length > 0 &&
      el("p", "lead", "Send each person their own link. Whoever has it holds that seat."),
    people.map(({ name, path }, n) =>
      row(name, "Plays", path, link(path, "Sit down", n ? "" : "primary")),
    ),
    row("Spectators", "See what is public", table.spectator, link(table.spectator, "Watch")),
    row(
      "Observer",
      "Sees chances and notes; keep it from players",
      table.observer,
      link(table.observer, "Observe"),
    ),
    table.status === "playing" && closing(table.observer.slice("/t/".length), closed),
  );
}

/**
 * @param {TableListing} table
 * @param {string} base
 * @param {() => void} closed
 */
export function drawTable(table, base, closed) {
  const playing = table.status === "playing";
  const people = table.seats.filter((seat) => seat.link);
  const when = new Date(table.updated * 1000).toLocaleString([], {
    dateStyle: "medium",
    timeStyle: "short",
  });
  const state = playing ? "In play" : table.status === "over" ? "Finished" : "Closed";
  const links = () => showLinks(table, base, closed);
  const only = people.length > 1 ? null : (people[0]?.link ?? table.observer);
  const review = table.observer.replace("/t/", "/review/");
  return el(
    "li",
    { "data-table": table.id },
    el(
      "span",
      "",
      el("strong", "", table.title),
      el("span", "", listed(distinct(table.seats).map(({ name }) => name))),
    ),
    el("small", "hint", `${state} · move ${table.moves} · ${when}`),
    button("quiet", links, "Links"),
    !playing
      ? link(review, "Review")
      : only
        ? link(only, "Resume", "primary")
        : button("primary", links, "Resume"),
    table.notice && el("p", "notice", table.notice),
  );
}
