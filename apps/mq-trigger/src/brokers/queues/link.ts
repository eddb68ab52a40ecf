import { type Clock, describeError, errorCode, PlatformError } from '@isomer/service';
import { unlessAborted } from '@isomer/service/abort';
import { BROKER_REASONS, type Connection } from '../driver.ts';
import type { Endpoint } from './settings.ts';
import { troubleWith, Wire } from './wire.ts';

const MAX_ADDRESSES = 8;

export interface Session<Client> {
  client: Client;
  wire: Wire;
}

export interface LinkOptions<Client> {
  connection: Connection;
  clock: Clock;
  /** Tried in turn. */
  endpoints(): readonly Endpoint[];
  greet(wire: Wire): Promise<Client>;
}

/** A connection that is made when it is needed, and again after it is lost. Its users do the backing off. */
export class Link<Client> {
  readonly #options: LinkOptions<Client>;
  readonly #closed = new AbortController();
  #wire: Wire | undefined;
  #session: Session<Client> | undefined;
  #opening: Promise<Session<Client>> | undefined;

  constructor(options: LinkOptions<Client>) {
    this.#options = options;
  }

  /** `signal` ends the wait for a connection, but does not keep anybody from one that is there. */
  async get(signal?: AbortSignal): Promise<Session<Client>> {
    if (this.#session && !this.#session.wire.lost.aborted) return this.#session;
    this.#opening ??= this.#open().finally(() => {
      this.#opening = undefined;
    });
    return signal ? unlessAborted(this.#opening, signal) : this.#opening;
  }

  close(): void {
    this.#closed.abort();
    this.#wire?.lose(new Error('we closed the connection'));
  }

  async #open(): Promise<Session<Client>> {
    const { connection, clock, endpoints, greet } = this.#options;
    const failures: unknown[] = [];
    for (const endpoint of endpoints()) {
      const addresses = await connection.resolve(endpoint.host, endpoint.port).catch((error) => {
        const isForbidden = errorCode(error) === 'ADDRESS_FORBIDDEN';
        const forbidden = isForbidden && new PlatformError(BROKER_REASONS.forbiddenAddress, describeError(error));
        failures.push(forbidden || troubleWith(endpoint, error));
        return [];
      });
      for (const { address } of addresses.slice(0, MAX_ADDRESSES)) {
        this.#closed.signal.throwIfAborted();
        const wire = new Wire(endpoint, address, clock);
        this.#wire = wire;
        try {
          this.#session = { wire, client: await greet(wire) };
          return this.#session;
        } catch (error) {
          wire.lose(error);
          failures.push(error instanceof PlatformError ? error : wire.lost.reason);
        }
      }
    }
    // A server that refused us says more than one that is down.
    const isRefusal = (failure: unknown) =>
      ![BROKER_REASONS.unreachable, BROKER_REASONS.forbiddenAddress].some((code) => code === errorCode(failure));
    throw failures.find(isRefusal) ?? failures[0] ?? new Error('its name has no address');
  }
}
