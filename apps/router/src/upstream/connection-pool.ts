import { Channel } from './channel.ts';
import { takeUsable } from './connection.ts';
import { Pace } from './pace.ts';
import { TcpConnection } from './tcp-connection.ts';
import { Trunk } from './trunk.ts';

/**
 * An unused connection lasts one to two sweeps. That is less than the 5 s after which a stock runtime closes it, which
 * could otherwise happen just as a call goes out.
 */
const SWEEP_MS = 2000;

/** Which calls go through a trunk, of those that can. */
export const TRUNK_USES = ['busy', 'always', 'never'] as const;
export type TrunkUse = (typeof TRUNK_USES)[number];

/** The idle connections to one instance, and its trunk. There are never more of them than the instance has slots. */
export class ConnectionPool {
  /** Its runtime has said that it takes trunks. */
  takesTrunks = false;
  readonly #host: string;
  readonly #port: number;
  readonly #hostHeader: string;
  readonly #trunkUse: TrunkUse;
  readonly #pace = new Pace();
  #idle: TcpConnection[] = [];
  #trunk: Trunk | undefined;
  #sweep: NodeJS.Timeout | undefined;

  constructor(host: string, port: number, hostHeader: string, trunkUse: TrunkUse) {
    this.#host = host;
    this.#port = port;
    this.#hostHeader = hostHeader;
    this.#trunkUse = trunkUse;
  }

  take(): TcpConnection {
    return takeUsable(this.#idle) ?? new TcpConnection(this.#host, this.#port);
  }

  /** Undefined unless a trunk would pay, is open and has room. */
  takeChannel(): Channel | undefined {
    if (!this.takesTrunks || this.#trunkUse === 'never') return undefined;
    if (this.#trunkUse === 'busy' && !this.#pace.isBrisk) return undefined;
    if (!this.#trunk || this.#trunk.hasEnded) {
      this.#trunk = new Trunk(this.#host, this.#port, this.#hostHeader);
      this.#keepSweeping();
    }
    return this.#trunk.take();
  }

  /** A call that was alone had none to share a packet with, so it is no reason for a trunk. */
  give(connection: TcpConnection | Channel, wasAlone: boolean): void {
    if (!wasAlone) this.#pace.noteAnswer();
    if (connection instanceof Channel) return connection.giveBack();
    this.#idle.push(connection);
    this.#keepSweeping();
  }

  clear(): void {
    for (const connection of this.#idle.splice(0)) connection.destroy();
    this.#retireTrunk();
    clearInterval(this.#sweep);
    this.#sweep = undefined;
  }

  #keepSweeping(): void {
    this.#sweep ??= setInterval(() => this.#dropStale(), SWEEP_MS).unref();
  }

  #dropStale(): void {
    for (const connection of this.#idle) {
      if (connection.stale) connection.destroy();
      connection.stale = true;
    }
    this.#idle = this.#idle.filter((connection) => connection.usable);
    if (this.#trunk?.stale) this.#retireTrunk();
    if (this.#trunk) this.#trunk.stale = true;
    else if (this.#idle.length === 0) this.clear();
  }

  #retireTrunk(): void {
    this.#trunk?.retire();
    this.#trunk = undefined;
  }
}
