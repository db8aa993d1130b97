// The socket to the play server. Each request has one reply, and replies come in order.

const CLOSED = { error: "The server has stopped." };

export class Connection {
  isClosed = false;
  #socket = new WebSocket(`${location.origin.replace("http", "ws")}/live${location.search}`); // With any token.
  /** @type {((reply: object) => void)[]} */ #waiting = [];

  /** @param {{ onOpen(): void, onClose(): void }} listeners */
  constructor({ onOpen, onClose }) {
    this.#socket.onopen = onOpen;
    this.#socket.onmessage = ({ data }) => this.#waiting.shift()?.(JSON.parse(data));
    this.#socket.onclose = () => {
      this.isClosed = true;
      for (const resolve of this.#waiting.splice(0)) resolve(CLOSED);
      onClose();
    };
  }

  /**
   * Sends a request, and returns its reply. simcore/play/messages.py lists the requests.
   * @template {object} Reply
   * @param {{ type: string, [key: string]: unknown }} request
   * @returns {Promise<Partial<Reply> & { error?: string }>}
   */
  request(request) {
    return new Promise((resolve) => {
      const receive = /** @type {(reply: object) => void} */ (resolve);
      if (this.#socket.readyState !== WebSocket.OPEN) return receive(CLOSED);
      this.#socket.send(JSON.stringify(request));
      this.#waiting.push(receive);
    });
  }
}
