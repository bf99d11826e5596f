// The server's sentences, in which a seat is written as {p1}, and its score sheets.

/** @import { Company, Sentence, Sheet } from "./types.js" */

import { button, el } from "./dom.js";
import { capital } from "./happenings.js";
import { openDialog } from "./overlays.js";
import { emblem, nameOf } from "./people.js";

/** @type {Record<string, string>} */
const IRREGULAR = { is: "are", was: "were", has: "have", does: "do", goes: "go" };

/** @type {(verb: string) => string} */
const afterYou = (verb) =>
  Object.hasOwn(IRREGULAR, verb)
    ? IRREGULAR[verb]
    : verb.replace(/(?<=..)ies$/, "y").replace(/(?<=ss|sh|ch|x)es$|(?<!s)s$/, "");

/**
 * A sentence with people's names. For one who is called "You", its grammar follows.
 * @param {Company} company
 * @param {string} text
 */
export function withNames(company, text) {
  const subject = /^\{(p\d+)\} /.exec(text)?.[1];
  const own =
    subject && nameOf(company, subject) === "You"
      ? text.replace(/\btheir\b/g, "your").replace(/(?<=, and (?:now )?)[a-z]+/g, afterYou)
      : text;
  return own.replace(/\{(p\d+)\}(’s|'s| [a-z]+)?/g, (_, seat, next, at) => {
    const name = nameOf(company, seat);
    if (name !== "You") return name + (next ?? "");
    const begins = /(^|[.!?:] )$/.test(own.slice(0, at));
    const rest = !next ? "" : next[0] === " " ? ` ${afterYou(next.slice(1))}` : "r";
    return (begins ? capital("you") : "you") + rest;
  });
}

/**
 * A row for each seat, and a column for each part of the score.
 * @param {Company} company
 * @param {Sheet} sheet
 */
export function drawSheet(company, { label, parts, seats }) {
  /** @type {(value: number, isPartial?: boolean) => string} */
  const figure = (value, isPartial) => `${value}${isPartial ? " + ?" : ""}`;
  const heads = [...parts, label].map((name) => el("th", { scope: "col" }, name));
  const rows = seats.map((row) =>
    el(
      "tr",
      {},
      el(
        "th",
        { scope: "row" },
        el("span", "", emblem(company, row.seat), nameOf(company, row.seat)),
      ),
      row.parts.map((value, n) => el("td", "", figure(value, row.partial_parts?.includes(n)))),
      el("td", "total", figure(row.total, row.partial)),
    ),
  );
  return el(
    "div",
    { class: "sheet", tabindex: 0, role: "group", "aria-label": "Score sheet" },
    el("table", {}, el("thead", {}, el("tr", {}, el("td", {}), heads)), el("tbody", {}, rows)),
    seats.some(({ partial }) => partial) && el("small", "", "? stands for what you cannot see."),
  );
}

/**
 * @param {Company} company
 * @param {Sentence} round the sentence that ends it
 */
export function showRound(company, { text, result }) {
  const onward = button({ class: "primary", autofocus: true }, () => dialog.close(), "Continue");
  const dialog = openDialog(
    text,
    (result?.lines ?? []).map((line) => el("p", "", withNames(company, line))),
    result?.sheet && drawSheet(company, result.sheet),
    onward,
  );
  dialog.classList.add("round-result");
  return dialog;
}
