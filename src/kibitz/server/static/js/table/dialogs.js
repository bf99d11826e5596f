/** @import { Welcome } from "../common/types.js" */

import { linkToken } from "../common/api.js";
import { closing } from "../common/closing.js";
import { el, fill } from "../common/dom.js";
import { copyable } from "../common/links.js";
import { openDialog, reasonOf } from "../common/overlays.js";

/**
 * A form of one field, which closes its dialog once what was typed has been accepted.
 * @param {string} label
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {string} verb
 * @param {(text: string) => Promise<unknown>} submit
 */
function form(label, field, verb, submit) {
  const refusal = el("p", { class: "error", role: "alert" });
  const element = el(
    "form",
    "stacked",
    el("label", "", label, field),
    refusal,
    el("button", "primary", verb),
  );
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    submit(field.value).then(
      () => element.closest("dialog")?.close(),
      (error) => fill(refusal, reasonOf(error)),
    );
  });
  return element;
}

/**
 * @param {number} number
 * @param {(text: string) => Promise<unknown>} pin
 */
export function askForNote(number, pin) {
  const field = el("textarea", { rows: 3, required: true, autofocus: true });
  openDialog(
    number ? `Note on move ${number}` : "Note on the set-up",
    form("The other players see it when the game is over.", field, "Pin it", pin),
  );
}

/**
 * @param {Welcome} welcome
 * @param {string | null} name of this seat
 * @param {boolean} playing
 * @param {(name: string) => Promise<unknown>} rename
 */
export function showOptions(welcome, name, playing, rename) {
  const watch = copyable(location.origin + welcome.spectator, "Link for spectators");
  openDialog(
    "This table",
    name !== null &&
      form("Your name", el("input", { value: name, required: true }), "Rename", rename),
    el("div", "stacked", "Anybody with this link can watch what is public.", watch),
    welcome.role === "observer" && playing && closing(linkToken()),
  );
}
