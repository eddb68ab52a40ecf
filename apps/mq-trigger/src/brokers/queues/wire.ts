import { once } from 'node:events';
import { isIP, Socket } from 'node:net';
import { type ConnectionOptions, checkServerIdentity, connect, type SecureContext } from 'node:tls';
import { type Clock, describeError, errorCode, PlatformError } from '@isomer/service';
import { unlessAborted } from '@isomer/service/abort';
import { BROKER_REASONS, type Connection } from '../driver.ts';
import { type Endpoint, nameOf } from './settings.ts';

/** How long a broker may take over a step of connecting, or over a command. */
export const ANSWER_MS = 10_000;
const MAX_ADDRESSES = 8;
const TLS_FAILURE = /CERT|^ERR_(TLS|SSL)_|^UNABLE_TO_|^INVALID_(CA|PURPOSE)$|^HOSTNAME_MISMATCH$/;

/** The certificate must be for the endpoint's name, whichever of its addresses was dialled. */
export function verifying(endpoint: Endpoint, secureContext: SecureContext): ConnectionOptions {
  const host = endpoint.certifiedAs ?? endpoint.host;
  return {
    secureContext,
    rejectUnauthorized: true,
    ...(!isIP(host) && { servername: host }),
    checkServerIdentity: (_, certificate) => checkServerIdentity(host, certificate),
  };
}

/** One connection to one address. It is never mended: whoever finds it lost makes another. */
export class Wire {
  readonly endpoint: Endpoint;
  /** One that `Connection.resolve` gave. */
  readonly address: string;
  readonly #clock: Clock;
  readonly #lost = new AbortController();
  /** Its reason is the first thing that went wrong. */
  readonly lost = this.#lost.signal;

  constructor(endpoint: Endpoint, address: string, clock: Clock) {
    this.endpoint = endpoint;
    this.address = address;
    this.#clock = clock;
  }

  lose(cause: unknown): void {
    this.#lost.abort(cause instanceof PlatformError ? cause : troubleWith(this.endpoint, cause));
  }

  /** Rejects if the connection is lost first. An answer that is overdue loses it. */
  answer<T>(request: Promise<T>, ms = ANSWER_MS): Promise<T> {
    const cancel = this.#clock.after(ms, () => this.lose(new Error(`no answer in ${ms / 1000} s`)));
    return unlessAborted(request, this.lost).finally(cancel);
  }

  /**
   * Ties a socket to this wire. A client library parses in the socket's listeners, where whatever a broker makes it
   * throw would end the process, with every other tenant's triggers. `inspect` sees each chunk first, and may throw too.
   */
  adopt<S extends Socket>(socket: S, inspect?: (chunk: Buffer) => void): S {
    const emit = socket.emit.bind(socket) as (event: string | symbol, ...args: unknown[]) => boolean;
    const guarded: typeof emit = (event, ...args) => {
      try {
        if (event === 'error') this.lose(args[0]);
        else if (event === 'end' || event === 'close') this.lose(new Error('it closed the connection'));
        else if (event === 'data') inspect?.(args[0] as Buffer);
        return emit(event, ...args);
      } catch (error) {
        this.lose(error);
        return true;
      }
    };
    Object.assign(socket, { emit: guarded });
    // With an error, because not every library notices a socket that merely closes.
    const destroy = () => socket.destroy(this.lost.reason);
    if (this.lost.aborted) queueMicrotask(destroy);
    else this.lost.addEventListener('abort', destroy, { once: true });
    return socket;
  }

  async dial(inspect?: (chunk: Buffer) => void): Promise<Socket> {
    const socket = this.adopt(new Socket(), inspect);
    socket.setNoDelay().connect({ host: this.address, port: this.endpoint.port });
    await this.answer(once(socket, 'connect'));
    return socket;
  }

  async secure(socket: Socket, context: SecureContext, inspect?: (chunk: Buffer) => void): Promise<Socket> {
    const secured = this.adopt(connect({ socket, ...verifying(this.endpoint, context) }), inspect);
    await this.answer(once(secured, 'secureConnect'));
    return secured;
  }
}

function troubleWith(endpoint: Endpoint, cause: unknown): PlatformError {
  const [code = '', text] = [errorCode(cause), describeError(cause).trim().replace(/\.$/, '')];
  if (!TLS_FAILURE.test(code)) {
    return new PlatformError(BROKER_REASONS.unreachable, `Cannot reach the broker at ${nameOf(endpoint)}: ${text}.`);
  }
  // OpenSSL's own messages differ from one thread to the next.
  const why = code.startsWith('ERR_SSL_') ? code : text;
  const message = `TLS with the broker at ${nameOf(endpoint)} failed: ${why}. Check the port, ca, cert and key.`;
  return new PlatformError(BROKER_REASONS.untrusted, message);
}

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
