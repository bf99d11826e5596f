// The place in a review is kept in its address, so that a reload or a copied link comes back to it.

/** @typedef {{move: number, seat: string | null, heat: boolean}} Place */

/** @returns {Place} */
export function keptPlace() {
  const kept = new URLSearchParams(location.hash.slice(1));
  const move = Number.parseInt(kept.get("move") ?? "", 10) || 0;
  return { move, seat: kept.get("seat"), heat: kept.has("heat") };
}

/** @param {Place} place */
export function keepPlace({ move, seat, heat }) {
  try {
    history.replaceState(null, "", `#move=${move}&seat=${seat}${heat ? "&heat" : ""}`);
  } catch {
    // Safari allows only so many changes a minute, and a held key makes more.
  }
}
