/** @import { Connection } from "../common/connection.js" */
/** @import { Frame } from "../common/types.js" */

import { reasonOf, toast } from "../common/overlays.js";

/** Sends clicks to the server one at a time, and plays the move when they make one. */
export class Mover {
  /** @type {Frame | undefined} */
  #frame;
  /** @type {((frame: Frame) => void) | undefined} */
  #awaiting;
  #queue = Promise.resolve();
  #jobs = 0;
  /** Whether picks that make a move wait for its button, and are not played at once. */
  isWaiting = false;

  /**
   * @param {Connection} connection
   * @param {() => void} rested told when nothing is left in flight
   */
  constructor(connection, rested) {
    this.connection = connection;
    this.rested = rested;
  }

  /** @param {Frame} frame */
  saw(frame) {
    this.#frame = frame;
    this.#awaiting?.(frame);
  }

  /**
   * @param {(picks: string[]) => string[]} change
   * @param {{waits?: boolean}} [options]
   */
  draft(change, { waits = false } = {}) {
    this.#enqueue(async (turn) => {
      this.isWaiting = waits;
      const picks = change(this.#frame?.scene.ask?.picks ?? []);
      const { ask } = (await this.#exchange({ type: "draft", turn, picks })).scene;
      toast(ask?.refusal ?? "");
      if (ask?.move && !waits) await this.#play(turn, ask.move);
    });
  }

  /** @param {string} move */
  play(move) {
    this.#enqueue((turn) => this.#play(turn, move));
  }

  /**
   * @param {number} turn
   * @param {string} move
   */
  async #play(turn, move) {
    try {
      await this.#exchange({ type: "move", turn, move });
    } catch (error) {
      if (this.#frame?.request?.turn === turn)
        await this.#exchange({ type: "draft", turn, picks: [] });
      throw error;
    }
  }

  /**
   * The `table` that a message causes comes after its `ack`.
   * @param {object} message
   * @returns {Promise<Frame>}
   */
  async #exchange(message) {
    await this.connection.send(message);
    return new Promise((resolve) => {
      this.#awaiting = resolve;
    });
  }

  /**
   * A click is for the question that was on screen, and is dropped if that has passed.
   * @param {(turn: number) => Promise<void>} job
   */
  #enqueue(job) {
    const turn = this.#frame?.request?.turn;
    if (turn === undefined) return;
    this.#jobs++;
    document.body.ariaBusy = "true";
    this.#queue = this.#queue
      .then(() => (this.#frame?.request?.turn === turn ? job(turn) : undefined))
      .catch((error) => toast(reasonOf(error)))
      .finally(() => {
        if (--this.#jobs) return;
        document.body.ariaBusy = "false";
        this.rested();
      });
  }
}
