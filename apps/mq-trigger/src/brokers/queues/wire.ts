import { once } from 'node:events';
import { isIP, Socket } from 'node:net';
import { type ConnectionOptions, checkServerIdentity, connect, type SecureContext } from 'node:tls';
import { type Clock, describeError, errorCode, PlatformError } from '@isomer/service';
import { unlessAborted } from '@isomer/service/abort';
import { BROKER_REASONS } from '../driver.ts';
import { type Endpoint, nameOf } from './settings.ts';

/** How long a broker may take over a step of connecting, or over a command. */
export const ANSWER_MS = 10_000;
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

export function troubleWith(endpoint: Endpoint, cause: unknown): PlatformError {
  const [code = '', text] = [errorCode(cause), describeError(cause).trim().replace(/\.$/, '')];
  if (!TLS_FAILURE.test(code)) {
    return new PlatformError(BROKER_REASONS.unreachable, `Cannot reach the broker at ${nameOf(endpoint)}: ${text}.`);
  }
  // OpenSSL's own messages differ from one thread to the next.
  const why = code.startsWith('ERR_SSL_') ? code : text;
  const message = `TLS with the broker at ${nameOf(endpoint)} failed: ${why}. Check the port, ca, cert and key.`;
  return new PlatformError(BROKER_REASONS.untrusted, message);
}
