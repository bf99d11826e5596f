/** @import { Listing, Lobby, TableListing } from "../common/types.js" */

import { call, hostProtocols, rememberHost } from "../common/api.js";
import { Connection } from "../common/connection.js";
import { fill, part, set } from "../common/dom.js";
import { addIcons } from "../common/icons.js";
import { showLinks } from "../common/invitations.js";
import { tokenOf } from "../common/links.js";
import { reasonOf, toast } from "../common/overlays.js";
import { setUp } from "./setup.js";
import { drawBox } from "./shelf.js";
import { drawTables } from "./tables.js";

const NOT_THE_HOST = "Only the host can make a table here. Ask them for a link to your seat.";
const NO_LIST = "To see every table, open the link that “kibitz serve” printed.";

const MADE_KEY = "kibitz-tables";
const MOST_REMEMBERED = 30;

const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (
  performance.getEntriesByType("navigation")
);

/** @type {Lobby} */
let lobby;
let shelved = "";
/** @type {Connection | undefined} */
let connection;
/** @type {ReturnType<typeof setUp> | undefined} */
let form;
/** @type {number | undefined} the table whose links were open when this page was left */
let leftOpen = arrival?.type === "back_forward" ? history.state?.links : undefined;

/** The observers' tokens of the tables made in this browser, which need no host's link to list. */
const remembered = () => localStorage.getItem(MADE_KEY)?.split(",") ?? [];

/** @param {Listing[]} games */
function drawShelf(games) {
  lobby.games = games;
  if (shelved === JSON.stringify(games)) return;
  shelved = JSON.stringify(games);
  fill(
    part("games"),
    games.map((game) => drawBox(game, () => (form = setUp(game, made)))),
  );
  form?.follow(games);
}

/** @param {TableListing[]} changed */
function listTables(changed) {
  const byId = new Map([...lobby.tables, ...changed].map((table) => [table.id, table]));
  lobby.tables = [...byId.values()].sort((a, b) => b.id - a.id);
  const playing = lobby.tables.filter(({ status }) => status === "playing");
  const finished = lobby.tables.filter(({ status }) => status !== "playing");
  for (const [id, tables] of Object.entries({ playing, finished })) {
    drawTables(part(id), tables, lobby.games, openLinks);
    set(part(`${id}-section`), { hidden: !tables.length });
  }
  if (leftOpen && byId.has(leftOpen)) openLinks(leftOpen);
}

/**
 * Shows a table's links. They are shown again on coming back, until the dialog is closed.
 * @param {number} id
 */
function openLinks(id) {
  const table = lobby.tables.find((each) => each.id === id);
  leftOpen = undefined;
  if (!table) return;
  history.replaceState({ links: id }, "");
  showLinks(table, lobby.url).addEventListener("close", () => history.replaceState(null, ""));
}

/** @param {TableListing} table */
function made(table) {
  if (!lobby.host) {
    const tokens = [tokenOf(table.observer), ...remembered()];
    localStorage.setItem(MADE_KEY, tokens.slice(0, MOST_REMEMBERED).join(","));
    connection?.reopen();
  }
  listTables([table]);
  openLinks(table.id);
}

/** Follows the games on offer and the tables, and comes back after a drop. */
function watch() {
  if (connection) return connection.reopen();
  connection = new Connection(
    () => `/ws/lobby?tables=${remembered().join(",") || 1}`,
    {
      message({ type, games, tables = [] }) {
        if (!lobby) return reload();
        if (type === "games") drawShelf(games);
        listTables(tables);
      },
      online: (online) => set(part("offline"), { hidden: online }),
      refused: (_, forGood) => {
        if (!forGood) return;
        connection = undefined;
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
  listTables([]);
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
