import { call } from "./api.js";
import { button, el, fill } from "./dom.js";
import { reasonOf } from "./overlays.js";

/**
 * The part of a dialog that ends an unfinished game.
 * @param {string} token the observer's
 */
export function closing(token) {
  const refusal = el("p", { class: "error", role: "alert" });
  const close = () =>
    call(`/api/tables/${token}/close`, {}).then(
      () => refusal.closest("dialog")?.close(),
      (error) => fill(refusal, reasonOf(error)),
    );
  const warning = el("p", "", "This ends it for everybody, for good, and frees its record.");
  const content = el(
    "div",
    "stacked",
    warning,
    refusal,
    button("danger", close, "Close the table"),
  );
  return el("details", {}, el("summary", "", "End the game early"), content);
}
