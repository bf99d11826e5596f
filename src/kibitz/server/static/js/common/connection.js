const FOR_GOOD = [4403, 4404, 4422]; // not allowed, no such link, rules that cannot be played
const LONGEST_WAIT = 5000;
const BEATS_MISSED = 2.5; // before a silent connection is given up

/** A WebSocket that comes back after a drop or a silence, and sends again whatever got no answer. */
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
  #beat = 5000; // ms between the server's signs of life
  #silences = 0;
  #timer = 0;

  /**
   * @param {() => string} path with a query
   * @param {{message: (message: any) => void, online?: (online: boolean) => void,
   *   refused?: (reason: string, forGood: boolean) => void}} on
   * @param {() => string[]} [protocols]
   */
  constructor(path, on, protocols = () => []) {
    this.path = path;
    this.on = on;
    this.protocols = protocols;
    this.reopen();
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

  /** Connects afresh, to the path as it now is. */
  reopen() {
    this.#abandon();
    const scheme = location.protocol === "https:" ? "wss" : "ws";
    const socket = new WebSocket(
      `${scheme}://${location.host}${this.path()}&beat=1`,
      this.protocols(),
    );
    this.#socket = socket;
    socket.onopen = () => {
      for (const { text } of this.#unanswered.values()) socket.send(text);
    };
    socket.onmessage = (event) => {
      try {
        this.#receive(JSON.parse(event.data));
      } finally {
        this.#awaitSignOfLife();
      }
    };
    socket.onclose = ({ code }) => {
      if (!FOR_GOOD.includes(code)) return this.#retry();
      this.#abandon();
      this.on.refused?.(this.#refusal || "This link leads to no table.", true);
    };
    this.#awaitSignOfLife();
  }

  /** Each silence running is given longer, since a slow line takes long over a large message. */
  #awaitSignOfLife() {
    clearTimeout(this.#timer);
    const giveUp = () => {
      this.#silences = Math.min(this.#silences + 1, 3);
      this.#retry();
    };
    this.#timer = setTimeout(giveUp, this.#beat * BEATS_MISSED * 2 ** this.#silences);
  }

  #retry() {
    this.#abandon();
    this.on.online?.(false);
    const wait = Math.min(LONGEST_WAIT, 200 * 2 ** this.#failures++);
    this.#timer = setTimeout(() => this.reopen(), wait);
  }

  /** A dead socket may take minutes to say that it has closed, so nothing waits for that. */
  #abandon() {
    clearTimeout(this.#timer);
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
  }

  /** @param {any} message */
  #receive(message) {
    const waiting = this.#unanswered.get(message.id);
    this.#unanswered.delete(message.id);
    if (message.type === "beat") this.#beat = message.seconds * 1000;
    else if (message.type === "ack") waiting?.resolve(message);
    else if (message.type === "refused" && waiting) waiting.reject(new Error(message.reason));
    else if (message.type === "refused") {
      this.#refusal = message.reason;
      this.on.refused?.(message.reason, false);
    } else {
      // A welcome comes even from a table whose every frame then fails.
      if (message.type !== "welcome") this.#failures = this.#silences = 0;
      this.on.online?.(true);
      this.on.message(message);
    }
  }
}
