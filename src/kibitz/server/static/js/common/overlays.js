import { button, el, fill, part } from "./dom.js";
import { icon } from "./icons.js";

// The second half of a double click that closed a dialog must not land on what was under it.
let wasInDialog = false;
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2) wasInDialog = false;
    else if (wasInDialog && !document.querySelector("dialog[open]")) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  { capture: true },
);

/**
 * Opens a dialog, which removes itself when it is closed. A click outside closes it, unless
 * something has been typed or chosen there.
 * @param {string} title
 * @param {...(import("./dom.js").Child | import("./dom.js").Child[])} content
 */
export function openDialog(title, ...content) {
  const dialog = el("dialog", { "aria-label": title });
  const close = button(
    { class: "quiet", "aria-label": "Close" },
    () => dialog.close(),
    icon("close"),
  );
  fill(dialog, el("header", "", el("h2", "", title), close), el("div", "body", ...content));
  let isTypedIn = false;
  dialog.addEventListener("input", () => (isTypedIn = true));
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("mousedown", ({ target, detail }) => {
    if (target === dialog && !isTypedIn && detail < 2) dialog.close();
  });
  dialog.addEventListener("click", ({ detail }) => (wasInDialog = detail > 0));
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

let fading = 0;

/**
 * Says something for long enough to read it. "" takes it away.
 * @param {string} text
 */
export function toast(text) {
  const element = fill(part("toast"), text);
  clearTimeout(fading);
  fading = setTimeout(() => fill(element), 2500 + 45 * text.length);
}

/** @param {unknown} error */
export function reasonOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Replaces the page with the reason why it cannot be shown.
 * @param {string} reason
 */
export function deadEnd(reason) {
  const home = el("a", { class: "button primary", href: "/" }, "Go to the lobby");
  fill(
    document.body,
    el("main", "dead-end", el("h1", "", "Nothing to show"), el("p", "", reason), home),
  );
}
