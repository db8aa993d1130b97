// The socket to the play server. Each request has one reply, and replies come in order.

export const SERVER_STOPPED = "The server has stopped. Start simcore play again, and reload this page.";

export class Connection {
  #socket = new WebSocket(`ws://${location.host}/live`);
  /** @type {((reply: { error?: string }) => void)[]} */ #waiting = [];

  /** @param {{ onOpen(): void, onClose(): void }} listeners */
  constructor({ onOpen, onClose }) {
    this.#socket.onopen = onOpen;
    this.#socket.onmessage = ({ data }) => this.#waiting.shift()?.(JSON.parse(data));
    this.#socket.onclose = () => {
      onClose();
      for (const resolve of this.#waiting.splice(0)) resolve({ error: SERVER_STOPPED });
    };
  }

  /**
   * Sends a request, and returns its reply. See simcore/service/play.py.
   * @template Reply
   * @param {{ type: string, [key: string]: unknown }} request
   * @returns {Promise<Reply | { error: string }>}
   */
  async request(request) {
    if (this.#socket.readyState !== WebSocket.OPEN) return { error: SERVER_STOPPED };
    this.#socket.send(JSON.stringify(request));
    return new Promise((resolve) => this.#waiting.push(/** @type {(reply: object) => void} */ (resolve)));
  }
}
