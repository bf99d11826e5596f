// Pan and zoom. A zoomed board is drawn larger in a box that scrolls, so a finger pans it natively.

import { all, button, el, vary } from "../../common/dom.js";

const STEP = 1.5;
const LARGEST_CELL = 110; // pixels
const ROOMY_CELL = 27; // a board with larger cells needs no zoom
const ROOMY_LAYERED_CELL = 90; // nor one with places between its cells
const TINY_CELL = 13; // a board with smaller ones opens zoomed in
const OPENING_CELL = 19;
const CLOSE_ENOUGH = 60; // to choose among the parts of a cell
const CLOSE_CELL = 96;
const LEAST_DRAG = 6;

/**
 * By board, so that it outlasts each drawing. `x` and `y` are the centre, as shares of the whole.
 * @type {Map<string, {zoom: number, x: number, y: number}>}
 */
const views = new Map();

/**
 * @param {string} label
 * @param {HTMLElement} board
 */
export function inViewport(label, board) {
  const port = el("div", { class: "viewport", "data-board": label }, board);
  /** @type {(name: string, text: string, factor: number) => HTMLElement} */
  const control = (name, text, factor) =>
    button({ "aria-label": name, title: name }, () => zoomBy(port, factor), text);
  port.addEventListener("scroll", () => remember(port), { passive: true });
  listenToWheel(port);
  listenToDrags(port);
  listenToPinches(port);
  const controls = [control("Zoom in", "+", STEP), control("Zoom out", "−", 1 / STEP)];
  return el("div", "window", port, el("div", "zoom", controls));
}

/**
 * Puts each board back as it was being looked at, once the table has been drawn.
 * @param {HTMLElement} room
 */
export function restoreViews(room) {
  for (const port of all(room, ".viewport")) {
    const cell = cellWidth(port) / zoomOf(port);
    const roomy = port.querySelector(".layered") ? ROOMY_LAYERED_CELL : ROOMY_CELL;
    const isMain = Boolean(port.closest(".main")) && !port.querySelector(".triangles");
    const opening = isMain && cell < TINY_CELL ? OPENING_CELL / cell : 1;
    const kept = views.get(port.dataset.board ?? "") ?? { zoom: opening, x: 0.5, y: 0.5 };
    const view = (cell * kept.zoom < CLOSE_ENOUGH && closeUp(port, cell)) || kept;
    port.classList.toggle("zoomable", view.zoom > 1 || (isMain && cell < roomy));
    if (view.zoom === 1) continue;
    setZoom(port, view.zoom);
    port.scrollTo(
      view.x * port.scrollWidth - port.clientWidth / 2,
      view.y * port.scrollHeight - port.clientHeight / 2,
    );
  }
}

/**
 * A view of the one cell whose parts are being chosen from, if there is one.
 * @param {HTMLElement} port
 * @param {number} width of a cell
 */
function closeUp(port, width) {
  const [cell] = all(port, ".closeup");
  /** @type {(at: string, whole: string) => number} */
  const share = (at, whole) => {
    const style = getComputedStyle(cell);
    return Number(style.getPropertyValue(at)) / Number(style.getPropertyValue(whole));
  };
  return (
    cell && { zoom: CLOSE_CELL / width, x: share("--x", "--columns"), y: share("--y", "--rows") }
  );
}

/** @type {(port: HTMLElement) => number} */
const zoomOf = (port) => Number(port.style.getPropertyValue("--zoom") || 1);

/** @param {HTMLElement} port */
function cellWidth(port) {
  const columns = Number(getComputedStyle(port).getPropertyValue("--columns"));
  return (port.querySelector(".field")?.clientWidth ?? 0) / columns;
}

/**
 * @param {HTMLElement} port
 * @param {number} zoom
 */
function setZoom(port, zoom) {
  vary(port, { zoom }).classList.toggle("zoomed", zoom > 1);
}

/** @param {HTMLElement} port */
function remember(port) {
  if (!port.isConnected || port.querySelector(".closeup")) return;
  views.set(port.dataset.board ?? "", {
    zoom: zoomOf(port),
    x: (port.scrollLeft + port.clientWidth / 2) / port.scrollWidth,
    y: (port.scrollTop + port.clientHeight / 2) / port.scrollHeight,
  });
}

/**
 * @param {HTMLElement} port
 * @param {number} factor
 * @param {{clientX: number, clientY: number}} [about] the point that stays still
 */
function zoomBy(port, factor, about) {
  const [board] = all(port, ".board");
  const [frame, before] = [port.getBoundingClientRect(), board.getBoundingClientRect()];
  const x = about?.clientX ?? frame.x + frame.width / 2;
  const y = about?.clientY ?? frame.y + frame.height / 2;
  const zoom = zoomOf(port) * Math.min(factor, Math.max(1, LARGEST_CELL / cellWidth(port)));
  setZoom(port, zoom < 1.02 && factor < 1 ? 1 : zoom);
  const after = board.getBoundingClientRect();
  port.scrollBy(
    after.x + ((x - before.x) * after.width) / before.width - x,
    after.y + ((y - before.y) * after.height) / before.height - y,
  );
  remember(port);
}

/**
 * A touchpad's pinch comes as the wheel with Ctrl.
 * @param {HTMLElement} port
 */
function listenToWheel(port) {
  port.addEventListener("wheel", (event) => {
    if (!event.ctrlKey || !port.matches(".zoomable")) return;
    event.preventDefault();
    zoomBy(port, Math.min(STEP, Math.max(1 / STEP, Math.exp(-event.deltaY / 150))), event);
  });
}

/** @param {HTMLElement} port */
function listenToDrags(port) {
  let dragged = 0;
  port.addEventListener("pointerdown", () => (dragged = 0));
  port.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "mouse" || event.buttons !== 1 || zoomOf(port) === 1) return;
    dragged += Math.hypot(event.movementX, event.movementY);
    if (dragged > LEAST_DRAG) port.scrollBy(-event.movementX, -event.movementY);
  });
  port.addEventListener("click", (event) => {
    if (dragged > LEAST_DRAG) event.stopPropagation();
    dragged = 0;
  });
}

/** @param {HTMLElement} port */
function listenToPinches(port) {
  let apart = 0;
  /** @param {TouchEvent} event */
  const pinch = (event) => {
    const [a, b] = event.touches;
    if (!b || !port.matches(".zoomable")) return;
    if (event.cancelable) event.preventDefault();
    const now = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    const about = { clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2 };
    if (event.type === "touchmove" && apart) zoomBy(port, now / apart, about);
    apart = now;
  };
  port.addEventListener("touchstart", pinch, { passive: false });
  port.addEventListener("touchmove", pinch, { passive: false });
}
