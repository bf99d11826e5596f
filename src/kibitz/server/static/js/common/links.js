import { all, button, el, fill } from "./dom.js";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** @type {(path: string) => string} */
export const tokenOf = (path) => path.slice(path.lastIndexOf("/") + 1);

/**
 * A warning, if links would be of no use on another device.
 * @param {string | null} base
 */
export function reach(base) {
  const fix = "For phones and friends, start “kibitz serve” with --host 0.0.0.0 or --share.";
  const isLocal = !base && LOOPBACK.test(location.hostname);
  return isLocal && el("p", "hint", `These links work only on this computer. ${fix}`);
}

/**
 * A link to hand to somebody, with buttons that copy it and show its QR code.
 * @param {string | null} base the address by which friends reach this server, if not this page's
 * @param {string} path
 * @param {string} label
 */
export function shareable(base, path, label) {
  const url = (base ?? location.origin) + path;
  const picture = el("img", { alt: `QR code: ${label}`, hidden: true });
  const qr = button({ "aria-label": `QR code: ${label}`, "aria-expanded": "false" }, toggle, "QR");
  const field = el("input", { readonly: true, value: url, "aria-label": label });
  field.addEventListener("focus", () => field.select());
  const copy = button({ "aria-label": `Copy: ${label}` }, copied, "Copy");

  async function copied() {
    field.select();
    // Browsers keep the clipboard API from pages served over plain HTTP to another machine.
    const done = await navigator.clipboard?.writeText(url).then(
      () => true,
      () => false,
    );
    fill(copy, done || document.execCommand("copy") ? "Copied" : "Selected");
    setTimeout(() => fill(copy, "Copy"), 2000);
  }

  /** Shows one code at a time, so that a phone cannot scan somebody else's seat. */
  function toggle() {
    const others = all(document, ".copyable [aria-expanded=true]").filter((each) => each !== qr);
    if (picture.hidden) for (const each of others) each.click();
    picture.src ||= `/api/tables/${tokenOf(path)}/qr?page=${path.split("/")[1]}`;
    picture.hidden = !picture.hidden;
    qr.ariaExpanded = String(!picture.hidden);
    picture.scrollIntoView({ block: "nearest" });
  }

  return el("span", "copyable", field, copy, qr, picture);
}
