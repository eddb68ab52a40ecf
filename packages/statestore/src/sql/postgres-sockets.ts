import { Socket } from 'node:net';

/** Every connection of one store. `pg` ends one by waiting for the server to close it, which a frozen server never does. */
export class Sockets {
  readonly #open = new Set<Socket>();
  #isOver = false;

  create(): Socket {
    const socket = new Socket();
    this.#open.add(socket.once('close', () => this.#open.delete(socket)));
    // Not at once: `connect` would bring it back to life.
    if (this.#isOver) process.nextTick(() => socket.destroy());
    return socket;
  }

  destroy(): void {
    this.#isOver = true;
    for (const socket of this.#open) socket.destroy();
  }
}
