import type { Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';

interface Activity {
  latest: ServerResponse | undefined;
  bytes: number;
  quietSweeps: number;
}

const SWEEPS_PER_LIMIT = 4;

/**
 * Closes connections that have had their answer and then moved no byte for `limitMs`. Node's own keep-alive timeout sets
 * and clears a timer for each request, and does not cover a caller that never reads the end of its answer.
 */
export class IdleConnections {
  readonly #connections = new Map<Socket, Activity>();

  constructor(server: Server, limitMs: number) {
    server.on('connection', (socket) => {
      this.#connections.set(socket, { latest: undefined, bytes: 0, quietSweeps: 0 });
      socket.once('close', () => this.#connections.delete(socket));
    });
    server.once('listening', () => {
      const timer = setInterval(() => this.#sweep(), limitMs / SWEEPS_PER_LIMIT);
      server.once('close', () => clearInterval(timer));
    });
  }

  onRequest(socket: Socket, response: ServerResponse): void {
    const activity = this.#connections.get(socket);
    if (activity) activity.latest = response;
  }

  #sweep(): void {
    for (const [socket, activity] of this.#connections) {
      const bytes = socket.bytesRead + socket.bytesWritten - socket.writableLength;
      // An answer that is still to come has its function's own limits.
      const isQuiet = bytes === activity.bytes && activity.latest?.writableEnded !== false;
      activity.bytes = bytes;
      activity.quietSweeps = isQuiet ? activity.quietSweeps + 1 : 0;
      if (activity.quietSweeps >= SWEEPS_PER_LIMIT) socket.destroy();
    }
  }
}
