// A move of several steps shows each on the board as it is clicked.

/** @import { Ask, LaidPiece, Piece, Scene } from "../common/types.js" */

/**
 * The scene, with the pieces that the half-made move has moved so far.
 * @param {Scene} given
 */
export function withHalfMove(given) {
  if (!given.ask?.moved) return given;
  const scene = structuredClone(given);
  const items = [...scene.rows.flat(), ...scene.seats.flatMap(({ areas }) => areas)];
  const zones = [...items, ...Object.values(scene.cells)].flatMap((item) =>
    "zones" in item ? (item.zones ?? []) : [],
  );
  /** @type {(place: string) => {pieces?: LaidPiece[], count?: number}} */
  const find = (place) => {
    const zone = zones.find(({ id }) => id === `zone:${place}`);
    if (!zone) scene.cells[place] ??= {};
    return zone ?? scene.cells[place];
  };
  for (const { from, to, piece } of given.ask.moved) {
    const [source, target] = [find(from), find(to)];
    const taken = take(source.pieces ?? [], piece, given.ask);
    if (source.count) source.count--;
    else if (!source.pieces?.length) source.pieces = undefined;
    const { outline, facing, turned } = piece;
    target.pieces = [{ ...taken, outline, facing, turned }, ...(target.pieces ?? [])];
    if (target.count !== undefined) target.count++;
  }
  return scene;
}

/**
 * Takes a piece out of a list: the one that was picked, or else the first like it.
 * @param {LaidPiece[]} pieces
 * @param {Piece} piece
 * @param {Ask} ask
 */
function take(pieces, piece, ask) {
  const alike = pieces.filter(
    ({ kind, owner }) => kind && kind === piece.kind && owner === piece.owner,
  );
  const found = alike.find(({ id }) => ask.picked.includes(id)) ?? alike.at(0);
  return found ? pieces.splice(pieces.indexOf(found), 1)[0] : { id: "", ...piece };
}
