import { Connection } from './connection.ts';

/**
 * An unused connection lasts one to two sweeps. That is less than the 5 s after which a stock runtime closes it, which
 * could otherwise happen just as a call goes out.
 */
const SWEEP_MS = 2000;

/** The idle connections to one instance. There are never more of them than the instance has slots. */
export class ConnectionPool {
  readonly #host: string;
  readonly #port: number;
  #idle: Connection[] = [];
  #sweep: NodeJS.Timeout | undefined;

  constructor(host: string, port: number) {
    this.#host = host;
    this.#port = port;
  }

  take(): Connection {
    for (let connection = this.#idle.pop(); connection; connection = this.#idle.pop()) {
      if (connection.usable) return connection;
    }
    return new Connection(this.#host, this.#port);
  }

  give(connection: Connection): void {
    this.#idle.push(connection);
    this.#sweep ??= setInterval(() => this.#dropStale(), SWEEP_MS).unref();
  }

  clear(): void {
    for (const connection of this.#idle.splice(0)) connection.destroy();
    clearInterval(this.#sweep);
    this.#sweep = undefined;
  }

  #dropStale(): void {
    for (const connection of this.#idle) {
      if (connection.stale) connection.destroy();
      connection.stale = true;
    }
    this.#idle = this.#idle.filter((connection) => connection.usable);
    if (this.#idle.length === 0) this.clear();
  }
}
