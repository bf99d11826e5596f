/** @import { Judged, Judgement } from "../common/types.js" */

import { call } from "../common/api.js";
import { reasonOf } from "../common/overlays.js";

const TRIES = 5;
const PAUSE = 2000; // ms after a failure

/** What the server has made of each move so far. It judges only while it is asked for more. */
export class Judgements {
  /** @type {Map<number, Judgement>} */
  byNumber = new Map();
  /** @type {Judged | undefined} */
  latest;
  /** @type {string | null} why no more will come */
  unavailable = null;

  /**
   * @param {string} path of the review
   * @param {() => number} wanted the move to judge first
   * @param {(fresh: Judgement[]) => void} changed
   */
  constructor(path, wanted, changed) {
    this.path = path;
    this.wanted = wanted;
    this.changed = changed;
  }

  async fetchAll() {
    let [known, failures] = [0, 0];
    while (!this.unavailable && !this.latest?.done) {
      try {
        known = await this.#fetch(known);
        failures = 0;
      } catch (error) {
        if (++failures === TRIES) {
          this.unavailable = `${reasonOf(error)} Reload to go on.`;
          this.changed([]);
        }
        known = 0; // a server that has restarted makes them in another order
        await new Promise((resolve) => setTimeout(resolve, PAUSE));
      }
    }
  }

  /** @param {number} known how many the server need not send again */
  async #fetch(known) {
    /** @type {Judged} */
    const got = await call(`${this.path}/judgements?known=${known}&first=${this.wanted()}`);
    for (const each of got.judgements) this.byNumber.set(each.number, each);
    const isWhole = this.byNumber.size >= got.judged;
    this.latest = { ...got, done: got.done && isWhole };
    this.unavailable = got.unavailable;
    this.changed(got.judgements);
    return isWhole ? got.judged : 0;
  }
}
