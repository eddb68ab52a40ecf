import { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import { type Clock, errorCode, PlatformError } from '@isomer/service';
import { BROKER_REASONS, type Connection } from '../../driver.ts';
import { REQUEST_MS } from '../limits.ts';
import { causeOf, kafkaCode } from '../obstacles.ts';
import type { Address, KafkaSettings } from '../settings.ts';
import { createProtocol, type Protocol } from './kafkajs.ts';
import { type Arriving, dial, FRAME_TOO_LARGE, FrameGuard } from './socket.ts';

export interface LinkOptions {
  settings: KafkaSettings;
  resolve: Connection['resolve'];
  clock: Clock;
  arriving: Arriving;
}

const SASL_REFUSALS = ['UNSUPPORTED_SASL_MECHANISM', 'ILLEGAL_SASL_STATE', 'SASL_AUTHENTICATION_FAILED'];
const CERTIFICATE_ALERT = /ALERT_(CERTIFICATE_\w+|BAD_CERTIFICATE|UNKNOWN_CA)$/;

/** From a server that is known to be Kafka. Any other's first bytes may look like a size too. */
export class OversizedResponse extends PlatformError {}

/** One connection to one broker, made on first use. Any failure but the broker's refusal of a request ends it for good. */
export class Link {
  readonly #address: Address;
  readonly #maxResponseBytes: number;
  readonly #options: LinkOptions;
  readonly #calls = new Set<(failure: Error) => void>();
  #protocol: Promise<Protocol> | undefined;
  #socket: Socket | undefined;
  /** What kafkajs takes for the socket, so that it sees only what was checked. */
  readonly #checked = new EventEmitter();
  #failure: Error | undefined;
  #wasAccepted = false;
  #isSignedIn = false;
  #hasAnswered = false;

  constructor(address: Address, maxResponseBytes: number, options: LinkOptions) {
    this.#address = address;
    this.#maxResponseBytes = maxResponseBytes;
    this.#options = options;
  }

  get isClosed(): boolean {
    return this.#failure !== undefined;
  }

  /** A broker takes the requests of a connection in turn. `waitMs` is how long this one lets it wait. */
  call<T>(request: (protocol: Protocol) => Promise<T>, waitMs = 0): Promise<T> {
    if (this.#failure) return Promise.reject(this.#failure);
    const { promise, resolve, reject } = Promise.withResolvers<T>();
    const limitMs = REQUEST_MS + waitMs;
    const cancel = this.#options.clock.after(limitMs, () => this.close(`no answer in ${limitMs / 1000} s`));
    this.#calls.add(reject);
    this.#protocol ??= this.#connect();
    this.#protocol.then(request).then(
      (answer) => {
        this.#hasAnswered = true;
        resolve(answer);
      },
      (error) => (kafkaCode(error) ? reject(error) : this.close(error)),
    );
    return promise.finally(() => {
      cancel();
      this.#calls.delete(reject);
    });
  }

  close(cause: unknown = 'the connection was given up'): void {
    if (this.#failure) return;
    this.#failure = this.#explain(cause);
    for (const reject of this.#calls) reject(this.#failure);
    if (!this.#socket) return;
    // This also clears kafkajs's timers.
    this.#checked.emit('error', this.#failure);
    this.#socket.destroy();
  }

  async #connect(): Promise<Protocol> {
    const { settings, resolve } = this.#options;
    const { host, port } = this.#address;
    try {
      const addresses = await resolve(host, port);
      if (addresses.length === 0) throw new Error('its name has no address');
      const socketFactory = ({ onConnect }: { onConnect(): void }) => {
        if (this.#socket || this.#failure) throw new Error('the connection was closed');
        return this.#watch(dial(this.#address, addresses, settings.tls), onConnect);
      };
      const protocol = createProtocol({ host, port, sasl: settings.sasl && { ...settings.sasl }, socketFactory });
      await protocol.connect();
      this.#isSignedIn = true;
      return protocol;
    } catch (error) {
      this.close(error);
      throw this.#failure;
    }
  }

  #watch(socket: Socket, onConnect: () => void): EventEmitter {
    const guard = new FrameGuard(this.#maxResponseBytes, this.#options.arriving);
    this.#socket = socket;
    socket.once('connect', () => {
      this.#wasAccepted = true;
    });
    socket.once(this.#options.settings.tls ? 'secureConnect' : 'connect', onConnect);
    socket.on('data', (chunk: Buffer) => {
      try {
        guard.check(chunk);
        this.#checked.emit('data', chunk);
      } catch (error) {
        this.close(error);
      }
    });
    socket.on('error', (error) => this.close(error));
    socket.once('close', () => {
      guard.release();
      // A broker says why it refuses a password and then hangs up, and kafkajs may still be decoding that.
      setImmediate(() => this.close('it closed the connection'));
    });
    const ignore = () => {};
    const write = (bytes: Buffer) => socket.write(bytes);
    return Object.assign(this.#checked, { write, end: () => socket.destroy(), unref: ignore });
  }

  #explain(cause: unknown): Error {
    const { tls, sasl } = this.#options.settings;
    const kafka = `Kafka at ${causeOf(this.#address.host)}:${this.#address.port}`;
    const code = errorCode(cause) ?? '';
    if (code === 'ADDRESS_FORBIDDEN') {
      return new PlatformError(BROKER_REASONS.forbiddenAddress, `${kafka} may not be dialled: ${causeOf(cause)}.`);
    }
    if (tls?.rejectUnauthorized && this.#socket && Reflect.get(this.#socket, 'authorizationError')) {
      const fix = 'Set "ca" to the authority that signed it, and use a host name that it lists.';
      return new PlatformError(
        BROKER_REASONS.untrusted,
        `The certificate of ${kafka} is not trusted (${code}). ${fix}`,
      );
    }
    if (CERTIFICATE_ALERT.test(code)) {
      const message = `${kafka} demands a client certificate that it trusts. Check "cert" and "key".`;
      return new PlatformError(BROKER_REASONS.badCredentials, message);
    }
    const isSasl = Reflect.get(Object(cause), 'name') === 'KafkaJSSASLAuthenticationError';
    if (isSasl || SASL_REFUSALS.includes(kafkaCode(cause) ?? '')) {
      // What the server says is left out: it could repeat the password.
      const fix = isSasl
        ? 'Check "username", "password" and "sasl".'
        : 'Check "sasl": this listener does not offer it.';
      const message = `${kafka} refused the login by ${sasl?.mechanism.toUpperCase()}. ${fix}`;
      return new PlatformError(BROKER_REASONS.badCredentials, message);
    }
    if (code === FRAME_TOO_LARGE && this.#isSignedIn) {
      return new OversizedResponse(BROKER_REASONS.unreachable, `Cannot read from ${kafka}: ${causeOf(cause)}.`);
    }
    const isMismatch = this.#wasAccepted && !this.#hasAnswered;
    const fix = isMismatch ? ' Check that "tls", "sasl" and the client certificate are what this listener needs.' : '';
    const why = /^E[A-Z_]+$/.test(code) ? code : causeOf(cause);
    return new PlatformError(BROKER_REASONS.unreachable, `Cannot reach ${kafka}: ${why}.${fix}`);
  }
}
