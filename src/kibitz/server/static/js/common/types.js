// The JSON of docs/table.md and docs/protocol.md, for the type checker.

/**
 * @typedef {{label: string, icon?: string, colour?: string}} Badge
 * @typedef {{good: string, count: number}} Amount
 * @typedef {Badge & {colour: string, glyph?: string, shares_icon?: boolean}} GoodLook
 * @typedef {Badge & {value?: string, goods?: Amount[]}} Mark
 * @typedef {{text: string, icon?: string, colour?: string, short?: string}} Phrase
 * @typedef {Badge & {main: boolean, phrases: Phrase[]}} Ability
 * @typedef {{name: string, shape: string, title: string, corner: string,
 *   colour: string, alone: boolean, icon?: string, glyph?: string, letter?: string,
 *   short?: string, cells?: string[],
 *   picture?: string, subtitle?: string, numbers?: Mark[], stats?: Mark[], text?: string,
 *   abilities?: Ability[], art?: TileArt, outline?: Outline,
 *   squares?: {lines: string[], colour?: string}[]}} Face
 * @typedef {{squares: number[][], hexagons?: boolean}} Outline each square's x, y and number
 * @typedef {{corners: number, shapes: {d: string, fill?: string, stroke?: string, width?: number,
 *   dashes?: number}[], icons: {x: number, y: number, size: number, icon?: string,
 *   colour?: string, text?: string}[]}} TileArt
 * @typedef {{seat: string, colour: string, icon: string, side?: string, team?: string}} SeatLook
 * @typedef {{id: string, name: string, x: number, y: number, sort?: string, angle?: number,
 *   length?: number, outward?: number, segments?: number,
 *   zones?: string[], dark?: boolean, colour?: string,
 *   marks?: (Mark & {quiet?: boolean})[]}} Cell a cell, or by its `sort` an edge, corner or link
 * @typedef {{style: string, width: number, height: number, cells: Cell[],
 *   links: [number, number][], zones: Record<string, Badge>, columns: [string, number][],
 *   rows: [string, number][], turned_for: string[], picture?: string, wraps?: boolean,
 *   layered?: boolean, stacks?: boolean, grows?: boolean, closeup?: string,
 *   takes_shapes?: boolean, hides?: boolean}} BoardPlan
 * @typedef {{title: string, text: string, credit: string, actions: (Badge & {text: string})[],
 *   seats: SeatLook[], score: Badge | null, faces: Record<string, Face>,
 *   goods: Record<string, GoodLook>, pictures: Record<string, string>,
 *   boards: Record<string, BoardPlan>,
 *   scoring?: string,
 *   places: Record<string, {label: string, index?: string, seat?: string}>}} Kit
 * @typedef {{faces: Face[], seats: SeatLook[], board: string | null, ground?: string}} Cover
 */

/**
 * @typedef {Badge & {value: string, out?: boolean}} Clue
 * @typedef {{kind: string | null, back?: string, owner?: string, marks?: Mark[],
 *   clues?: Clue[], turned?: number, outline?: Outline, facing?: [number, number]}} Piece
 * @typedef {Piece & {id: string}} LaidPiece
 * @typedef {{id: string, show: string, shape: string, count: number, ordered: boolean,
 *   pieces: LaidPiece[], index?: string, secret?: boolean, numbered?: boolean, limit?: number,
 *   also_known?: string[], group?: boolean, in_sight?: boolean, bag?: boolean,
 *   totals?: (Badge & {goods: Amount[]})[]}} Zone
 * @typedef {{id: string, value: string | number | boolean, index?: string, word?: Badge,
 *   good?: string, most?: number}} Entry
 * @typedef {Badge & {type: string, entries: Entry[]}} Value
 * @typedef {Badge & {zones: Zone[]}} Area
 * @typedef {Badge & {board: string, plan?: BoardPlan}} BoardItem its own plan replaces the kit's
 * @typedef {Area | {values: Value[]} | BoardItem} Item
 * @typedef {Badge & {count?: number, value?: string, owner?: string, good?: string}} CellValue
 * @typedef {{pieces?: LaidPiece[], zones?: Zone[], values?: CellValue[],
 *   under?: Piece}} CellContents `under` is a shape that covers it from another cell
 * @typedef {{seat: string, score: number, out: boolean, values: Value[],
 *   areas: (Area | BoardItem)[], parts?: {label: string, value: number}[],
 *   partial?: boolean}} Holdings
 * @typedef {{seat: string, gives: Amount[], wants: Amount[]}} Offer
 * @typedef {Badge & {id: string, text?: string, move?: string, confirms?: boolean,
 *   rolls?: boolean, group?: string, number?: boolean, good?: string,
 *   amounts?: {label: string, change: number}[]}} Button
 * @typedef {{ways: {way: number, flipped: boolean, piece: Piece}[],
 *   places: {way: number, cells: string[], picks: string[]}[]}} LayingOptions
 * @typedef {{title: string, prompt: string, picks: string[], picked: string[],
 *   things: Record<string, {label: string, group?: string}>, buttons: Button[],
 *   move: string | null, refusal: string | null, forced?: string,
 *   cause?: {seat: string, move: string, number: number},
 *   hints?: {label: string, text: string}[], facts?: {label: string, value: string}[],
 *   laying?: LayingOptions,
 *   moved?: {from: string, to: string, piece: Piece}[],
 *   basket?: {label: string, goods: {good: string, pick: number}[]}[]}} Ask
 * @typedef {{observer: string | null, text: string | null, seats: Holdings[], rows: Item[][],
 *   values: Value[], cells: Record<string, CellContents>, offer: Offer | null,
 *   ask: Ask | null}} Scene
 */

/**
 * @typedef {{seat: string, name: string, bot: string | null, connected?: boolean,
 *   sealed?: boolean, resigned?: boolean}} Sitter
 * @typedef {{label: string, parts: string[], seats: {seat: string, total: number, parts: number[],
 *   partial?: boolean, partial_parts?: number[]}[]}} Sheet
 * @typedef {{text: string, sort: string, faces?: number[],
 *   result?: {lines: string[], sheet: Sheet | null}}} Sentence
 * @typedef {{number: number, seat: string | null, move: string, happened: string[],
 *   said: string, story: Sentence[]}} GameEvent
 * @typedef {{number: number, text: string}} Aside
 * @typedef {{number: number, seat: string, text: string, undone?: string, author?: string}} Note
 * @typedef {{over: boolean, cut_off: boolean, returns: number[] | null,
 *   to_move: string | null}} View
 * @typedef {{id: string, title: string, kind: string, rules: string}} GameFacts
 * @typedef {{role: string, seat: string | null, game: GameFacts, kit: Kit,
 *   spectator: string, url: string | null, rematches: number, previous: string | null}} Welcome
 * @typedef {{seconds: number, left: Record<string, number>, running: boolean}} Timer
 * @typedef {{id: number, by: string, to: number, waiting: string[]}} Proposal
 * @typedef {{status: string, move_count: number, seats: Sitter[], waiting: string[], view: View,
 *   scene: Scene, events: {from: number, items: GameEvent[]}, request: {turn: number} | null,
 *   sealed: string | null, notes: Note[], notice: string | null, record: string | null,
 *   asides: Aside[], result: {reason: string, sheet: Sheet | null} | null,
 *   review: string | null, timer: Timer | null, rematch: boolean, undo: {possible: boolean,
 *   why_not: string | null, proposal: Proposal | null, undos: number}}} Frame
 * @typedef {{exact: string, p: number}} Chance
 * @typedef {{dice: {count: number, sides: number, mean: number,
 *   totals: (Chance & {total: number})[]}[], outcomes: (Chance & {text: string})[] | null}} Odds
 * @typedef {{series: number[][] | null, unavailable: string | null,
 *   caution: string | null}} WinChances
 * @typedef {{number: number, seat: string, move: string, seconds: number, considered:
 *   {name: string, move: string | null, share: number, value: number | null,
 *   visits: number | null}[]}} Search
 * @typedef {{cells: Record<string, Record<string, number>>, contested: string[]}} Heat
 * @typedef {{sides: number, rolls: number, counts: number[], expected: number, mean: number,
 *   expected_mean: number}} DiceTally
 * @typedef {{win_chances: WinChances, search: Search[], heat: Heat | null,
 *   dice: DiceTally[]}} Panels
 * @typedef {{number: number, seat: string, move: string, better: string, before: number,
 *   after: number}} Swing
 * @typedef {{number: number, seat: string, move: string, verdict: string, worth: number | null,
 *   other: string | null, other_worth: number | null, margin: number | null,
 *   luck: number | null}} Judgement
 * @typedef {{by: string | null, unavailable: string | null, judgements: Judgement[],
 *   judged: number, done: boolean, swings: Swing[], luck: Judgement[]}} Judged
 * @typedef {{game: GameFacts, kit: Kit, seats: Sitter[], events: GameEvent[], notes: Note[],
 *   win_chances: WinChances, dice: DiceTally[], swings: Swing[], remarks: string[]}} Review
 * @typedef {{number: number, view: View, scene: Scene, heat: Heat | null}} Step
 */

/**
 * @typedef {{id: string, title: string, players: number[], text: string, kind: string,
 *   error: string | null, reading: boolean, draft: string | null,
 *   cover?: Cover | null}} Listing
 * @typedef {Listing & {seats: string[], numbers: {name: string, value: string, why: string}[],
 *   bots: {name: string, description: string}[]}} GameDetails
 * @typedef {{id: number, title: string, status: string, moves: number, updated: number,
 *   seats: (Sitter & {link: string | null})[], spectator: string, observer: string,
 *   game: string, draft: string, numbers: Record<string, string>, timer: number | null,
 *   connected: string[], review: string | null, rematch: number | null,
 *   notice: string | null}} TableListing
 * @typedef {{host: boolean, may_create: boolean, url: string | null, games: Listing[],
 *   tables: TableListing[]}} Lobby
 */

/**
 * Who is at the table, and from whose chair it is seen.
 * @typedef {{kit: Kit, seats: Sitter[], me: string | null}} Company
 */

/**
 * All that one drawing of the table needs.
 * @typedef {Company & {scene: Scene, waiting: string[], returns: number[] | null,
 *   events: GameEvent[], heat: Heat | null}} Picture
 */

export {};
