/** @import { Frame, Welcome } from "../common/types.js" */

import { call, hostProtocols, linkToken } from "../common/api.js";
import { closing } from "../common/closing.js";
import { button, el, fill } from "../common/dom.js";
import { showLinks } from "../common/invitations.js";
import { reach, shareable } from "../common/links.js";
import { openDialog, reasonOf } from "../common/overlays.js";
import { seatIndex } from "../common/people.js";

/** @typedef {(message: object) => Promise<unknown>} Send */

/** @type {Map<string, string>} the text of notes whose dialog was closed, by their move */
const unsent = new Map();

/**
 * A form that is sent once, and closes its dialog when that has been accepted.
 * @param {HTMLElement} content
 * @param {HTMLButtonElement} confirm
 * @param {() => Promise<unknown>} submit
 */
function form(content, confirm, submit) {
  const refusal = el("p", { class: "error", role: "alert" });
  const element = el("form", "stacked", content, refusal, confirm);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    if (confirm.disabled) return;
    confirm.disabled = true;
    submit().then(
      () => element.closest("dialog")?.close(),
      (error) => {
        fill(refusal, reasonOf(error));
        confirm.disabled = false;
      },
    );
  });
  return element;
}

/**
 * @param {number} number
 * @param {number} undos so far, by which the server knows the move if it is taken back meanwhile
 * @param {Send} send
 */
export function askForNote(number, undos, send) {
  const key = `${number} ${undos}`;
  const field = el("textarea", { rows: 3, required: true, autofocus: true }, unsent.get(key));
  field.addEventListener("input", () => unsent.set(key, field.value));
  openDialog(
    number ? `Note on move ${number}` : "Note on the set-up",
    form(
      el("label", "", "The other players see it when the game is over.", field),
      el("button", "primary", "Pin it"),
      () => send({ type: "note", number, undos, text: field.value }).then(() => unsent.delete(key)),
    ),
  );
}

/**
 * The button for a rematch, if this link may start one or has one to join.
 * @param {Frame} frame
 * @param {() => void} press
 */
export function rematchButton({ rematch, status }, press) {
  if (rematch) return button({ class: "primary", id: "rematch" }, press, "Join the rematch");
  const { role } = document.body.dataset;
  const may = role === "observer" || (role === "player" && status === "over");
  return may && button({ id: "rematch" }, press, "Rematch");
}

/**
 * Starts a rematch, or joins the one that somebody has started.
 * @param {Frame} frame
 * @param {Send} send
 */
export function rematch(frame, send) {
  if (frame.rematch) return location.reload();
  const rotate = el("input", { type: "checkbox", checked: frame.seats.length > 1 });
  const option = el(
    "label",
    { hidden: frame.seats.length < 2 },
    rotate,
    " Change seats, so that somebody else starts",
  );
  const about = "A new game, on the same links. This one can still be reviewed.";
  openDialog(
    "Rematch",
    form(el("div", "stacked", about, el("div", "", option)), el("button", "primary", "Start"), () =>
      send({ type: "rematch", rotate: rotate.checked }).then(() => location.reload()),
    ),
  );
}

/**
 * @param {Welcome} welcome
 * @param {Frame} frame
 * @param {Send} send
 */
export function showOptions({ role, seat, spectator, url, previous }, frame, send) {
  const me = seat ? frame.seats[seatIndex(seat)] : null;
  const playing = frame.status === "playing";
  const name = el("input", { value: me?.name, required: true });
  const refusal = el("p", { class: "error", role: "alert" });
  const manage = () =>
    call(`/api/tables/${linkToken()}`).then(
      (table) => {
        dialog.close();
        showLinks(table, url);
      },
      (error) => fill(refusal, reasonOf(error)),
    );
  /** @type {(about: string, path: string, label: string) => HTMLElement} */
  const link = (about, path, label) => el("div", "stacked", about, shareable(url, path, label));
  const dialog = openDialog(
    "This table",
    me &&
      form(el("label", "", "Your name", name), el("button", "primary", "Rename"), () =>
        send({ type: "name", name: name.value }),
      ),
    reach(url),
    link("Anybody with this link can watch what is public.", spectator, "Link for spectators"),
    me && link("Your own link, to go on from another device.", `/t/${linkToken()}`, "Your link"),
    frame.review && link("The review of this game.", frame.review, "Link to the review"),
    previous && el("a", { class: "button", href: previous }, "Review the last game"),
    (role === "observer" || hostProtocols().length > 0) &&
      button("", manage, "Seats, links and timer"),
    refusal,
    me && playing && !me.resigned && resigning(frame.seats.length, send),
    role === "observer" && playing && closing(linkToken()),
  );
}

/**
 * @param {number} players
 * @param {Send} send
 */
function resigning(players, send) {
  const then = players > 2 ? " If others still play, a bot finishes the game in your seat." : "";
  const warning = el("p", "", `You lose this game, and that cannot be undone.${then}`);
  const confirm = form(warning, el("button", "danger", "Resign this game"), () =>
    send({ type: "resign" }),
  );
  return el("details", {}, el("summary", "", "Resign"), confirm);
}
