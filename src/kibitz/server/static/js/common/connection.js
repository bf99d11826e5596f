const FOR_GOOD = [4403, 4404, 4422]; // not the host, no such link, rules that cannot be played
const LONGEST_WAIT = 5000;

/** A WebSocket that comes back after a drop, and sends again whatever got no answer. */
export class Connection {
  /** @type {Map<string, {text: string, resolve: (ack: any) => void, reject: (e: Error) => void}>} */
  #unanswered = new Map();
  /** @type {WebSocket | undefined} */
  #socket;
  #failures = 0;
  #sent = 0;
  // Ids outlive a reload on the server, so each load needs its own.
  #session = crypto.getRandomValues(new Uint32Array(2)).join("");
  #refusal = "";

  /**
   * @param {string} path
   * @param {{message: (message: any) => void, online?: (online: boolean) => void,
   *   refused?: (reason: string, forGood: boolean) => void}} on
   * @param {() => string[]} [protocols]
   */
  constructor(path, on, protocols = () => []) {
    this.url = `${location.protocol === "https:" ? "wss" : "ws"}://${location.host}${path}`;
    this.on = on;
    this.protocols = protocols;
    this.#open();
  }

  /**
   * Resolves with the `ack`, or rejects with the reason for the refusal.
   * @param {object} message
   * @returns {Promise<any>}
   */
  send(message) {
    const id = `${this.#session}-${++this.#sent}`;
    const text = JSON.stringify({ ...message, id });
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(text);
    return new Promise((resolve, reject) => this.#unanswered.set(id, { text, resolve, reject }));
  }

  #open() {
    const socket = new WebSocket(this.url, this.protocols());
    this.#socket = socket;
    socket.onopen = () => {
      for (const { text } of this.#unanswered.values()) socket.send(text);
    };
    socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    socket.onclose = ({ code }) => {
      if (FOR_GOOD.includes(code)) {
        this.on.refused?.(this.#refusal || "This link leads to no table.", true);
        return;
      }
      this.on.online?.(false);
      setTimeout(() => this.#open(), Math.min(LONGEST_WAIT, 200 * 2 ** this.#failures++));
    };
  }

  /** @param {any} message */
  #receive(message) {
    const waiting = this.#unanswered.get(message.id);
    this.#unanswered.delete(message.id);
    if (message.type === "ack") waiting?.resolve(message);
    else if (message.type === "refused" && waiting) waiting.reject(new Error(message.reason));
    else if (message.type === "refused") {
      this.#refusal = message.reason;
      this.on.refused?.(message.reason, false);
    } else {
      // A welcome comes even from a table whose every frame then fails.
      if (message.type !== "welcome") this.#failures = 0;
      this.on.online?.(true);
      this.on.message(message);
    }
  }
}
