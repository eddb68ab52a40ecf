import { signRequest } from '@isomer/hmac-auth';
import {
  dropWhenSilent,
  type ExecutorMessage,
  LINK_PATH,
  MAX_LINK_MESSAGE_BYTES,
  type RouterMessage,
  readExecutorMessage,
} from '@isomer/protocol/link';
import { backoffDelay } from '@isomer/retry-transport';
import { type Clock, describeError, type Logger } from '@isomer/service';
import { WebSocket } from 'ws';
import type { ExecutorChannel } from './slots.ts';

export interface LinkOptions {
  executorUrl: string;
  /** The executor's service key; none when internal authentication is off. */
  key: Uint8Array | undefined;
  clock: Clock;
  log: Logger;
}

export interface LinkListener {
  onLinkMessage(message: Exclude<ExecutorMessage, { type: 'barrier' }>): void;
  onLinkDown(): void;
}

const REDIAL_BACKOFF = { baseMs: 50, capMs: 1000 };
const HANDSHAKE_TIMEOUT_MS = 3000;

/** The router's end of the link to the executor. It redials for as long as the router runs. */
export class ExecutorLink implements ExecutorChannel {
  downSince: number | undefined;
  readonly #options: LinkOptions;
  #socket: WebSocket | undefined;
  #failedDials = 0;
  #cancelRedial: (() => void) | undefined;
  #closed = false;

  constructor(options: LinkOptions) {
    this.#options = options;
    this.downSince = options.clock.now();
  }

  /** Resolves when the first attempt has listed the instances or failed: a router must start without an executor. */
  open(listener: LinkListener): Promise<void> {
    return new Promise((settled) => this.#dial(listener, settled));
  }

  send(message: RouterMessage): void {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  close(): void {
    this.#closed = true;
    this.#cancelRedial?.();
    this.#socket?.terminate();
  }

  #dial(listener: LinkListener, settled: () => void): void {
    const { executorUrl, key, clock, log } = this.#options;
    const socket = new WebSocket(new URL(LINK_PATH, executorUrl), {
      headers: key ? signRequest(key, { method: 'GET', uri: LINK_PATH }) : {},
      handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
      maxPayload: MAX_LINK_MESSAGE_BYTES,
      perMessageDeflate: false,
    });
    let cause = 'the executor closed the link';
    this.#socket = socket;
    socket.on('open', () => {
      if (this.#failedDials > 0) log.info('the executor is back');
      this.#failedDials = 0;
      this.downSince = undefined;
      dropWhenSilent(socket);
    });
    socket.on('message', (data) => {
      const message = readExecutorMessage(String(data));
      if (!message) return;
      if (message.type === 'barrier') return this.send({ type: 'caught-up', barrier: message.barrier });
      listener.onLinkMessage(message);
      if (message.type === 'listed') settled();
    });
    socket.on('error', (error) => {
      cause = describeError(error);
    });
    socket.on('close', () => {
      settled();
      if (this.#closed) return;
      if (this.#failedDials++ === 0) log.warn({ executorUrl, cause }, 'no link to the executor; warm calls go on');
      if (this.downSince === undefined) {
        this.downSince = clock.now();
        listener.onLinkDown();
      }
      const delay = backoffDelay(this.#failedDials, REDIAL_BACKOFF);
      this.#cancelRedial = clock.after(delay, () => this.#dial(listener, settled));
    });
  }
}
