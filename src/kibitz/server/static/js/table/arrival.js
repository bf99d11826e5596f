/** @import { Company } from "../common/types.js" */

import { NAME_KEY } from "../common/api.js";
import { button, el, fill } from "../common/dom.js";
import { reasonOf, toast } from "../common/overlays.js";
import { nameOf, seatIndex } from "../common/people.js";

const DECLINED_KEY = `kibitz-unnamed-${location.pathname}`;

/**
 * Asks a player whose seat has no name yet for one. They can play without answering.
 * @param {HTMLElement} banner
 * @param {Company} company
 * @param {(name: string) => Promise<unknown>} rename
 */
export function askForName(banner, company, rename) {
  const { me } = company;
  const isUnnamed = me !== null && nameOf(company, me) === `Player ${seatIndex(me) + 1}`;
  if (!isUnnamed || sessionStorage.getItem(DECLINED_KEY)) return void fill(banner);
  if (banner.firstChild) return;
  const decline = () => {
    sessionStorage.setItem(DECLINED_KEY, "yes");
    fill(banner);
  };
  const field = el("input", {
    value: localStorage.getItem(NAME_KEY),
    required: true,
    maxlength: 40,
    autocomplete: "given-name",
  });
  const form = el(
    "form",
    "",
    el("label", "", "Your name", field),
    el("button", "primary", "OK"),
    button("quiet", decline, "Skip"),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    rename(field.value).then(
      () => localStorage.setItem(NAME_KEY, field.value.trim()),
      (error) => toast(reasonOf(error)),
    );
  });
  fill(banner, form);
}
