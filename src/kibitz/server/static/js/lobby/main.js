/** @import { Listing, Lobby, TableListing } from "../common/types.js" */

import { call, hostProtocols, rememberHost } from "../common/api.js";
import { Connection } from "../common/connection.js";
import { fill, part, set } from "../common/dom.js";
import { addIcons } from "../common/icons.js";
import { reasonOf, toast } from "../common/overlays.js";
import { setUp } from "./setup.js";
import { drawBox } from "./shelf.js";
import { drawTable, showLinks } from "./tables.js";

const NOT_THE_HOST = "Only the host can make a table here. Ask them for a link to your seat.";
const NO_LIST = "To resume earlier tables, open the link that “kibitz serve” printed.";

/** @type {Lobby} */
let lobby;
let shelved = "";
let watching = false;

const base = () => lobby.url?.replace(/\/$/, "") ?? location.origin;

/** @param {Listing[]} games */
function drawShelf(games) {
  if (shelved === JSON.stringify(games)) return;
  shelved = JSON.stringify(games);
  fill(
    part("games"),
    games.map((game) => drawBox(game, () => setUp(game, made))),
  );
}

function drawTables() {
  const playing = lobby.tables.filter(({ status }) => status === "playing");
  const finished = lobby.tables.filter(({ status }) => status !== "playing");
  for (const [id, tables] of Object.entries({ playing, finished })) {
    fill(
      part(id),
      tables.map((table) => drawTable(table, base(), reload)),
    );
    set(part(`${id}-section`), { hidden: !tables.length });
  }
}

/** @param {TableListing} table */
function made(table) {
  lobby.tables.unshift(table);
  drawTables();
  showLinks(table, base(), reload);
}

/** Follows the games on offer, and comes back after a drop. */
function watch() {
  if (watching) return;
  watching = true;
  new Connection(
    "/ws/lobby",
    {
      message: ({ type, games }) => type === "games" && (lobby ? drawShelf(games) : reload()),
      online: (online) => set(part("offline"), { hidden: online }),
      refused: (_, forGood) => {
        if (!forGood) return;
        watching = false;
        set(part("offline"), { hidden: true });
        if (lobby?.may_create !== false) reload();
      },
    },
    hostProtocols,
  );
}

async function load() {
  lobby = await call("/api/lobby");
  if (lobby.may_create) watch();
  fill(part("standing"), !lobby.may_create ? NOT_THE_HOST : !lobby.host && NO_LIST);
  set(part("upload"), { hidden: !lobby.may_create });
  drawShelf(lobby.games);
  drawTables();
}

/** @type {(error: unknown) => void} */
const complain = (error) => toast(reasonOf(error));
const reload = () => load().catch(complain);
const record = /** @type {HTMLInputElement} */ (part("record"));

rememberHost();
addIcons(document);
part("upload").addEventListener("click", () => record.click());
record.addEventListener("change", () => {
  const file = record.files?.[0];
  if (file) call("/api/reviews", file).then(({ link }) => location.assign(link), complain);
  record.value = "";
});
addEventListener("pageshow", ({ persisted }) => persisted && reload());
addEventListener("hashchange", () => {
  rememberHost();
  reload();
});
await load().catch((error) => {
  complain(error);
  watch();
});
