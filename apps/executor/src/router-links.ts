import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { createNodeVerifier, keysFromMasters, type Masters } from '@isomer/hmac-auth';
import {
  dropWhenSilent,
  type ExecutorMessage,
  LINK_PATH,
  MAX_LINK_MESSAGE_BYTES,
  type RouterMessage,
  readRouterMessage,
} from '@isomer/protocol/link';
import type { Clock, Logger } from '@isomer/service';
import { type WebSocket, WebSocketServer } from 'ws';
import type { Routers } from './fleet/context.ts';

export interface LinkHandler {
  /** What a router that has just linked needs to know. */
  announcements(): Iterable<ExecutorMessage>;
  onMessage(router: object, message: Exclude<RouterMessage, { type: 'released' | 'caught-up' }>): void;
  onRouterGone(router: object): void;
}

/** A router that has this much unread is dropped; it is told everything afresh when it links again. */
const MAX_UNSENT_BYTES = 16 * 1024 * 1024;

interface Wait {
  /** Links, and stand-ins for the routers that may be about to link. */
  pending: Set<object>;
  done(): void;
}

export interface RouterLinksOptions {
  masters: Masters | undefined;
  /** For how long a router that has no link is taken to be holding every instance. */
  relinkMs: number;
  clock: Clock;
  log: Logger;
}

/** The executor's end of each router's link. */
export class RouterLinks implements Routers {
  readonly #server = new WebSocketServer({ noServer: true, maxPayload: MAX_LINK_MESSAGE_BYTES });
  readonly #verify: ReturnType<typeof createNodeVerifier> | undefined;
  readonly #options: RouterLinksOptions;
  readonly #routers = new Set<WebSocket>();
  readonly #absent = new Set<object>();
  /** By instance id or barrier number. */
  readonly #waits = new Map<string | number, Wait>();
  #barriers = 0;

  constructor(options: RouterLinksOptions) {
    const { masters } = options;
    this.#verify = masters && createNodeVerifier({ keys: keysFromMasters(masters, 'executor'), maxBodyBytes: 0 });
    this.#options = options;
  }

  /** No instance counts as released until routers have had time to link. */
  expectRelinks(): void {
    const { relinkMs, clock } = this.#options;
    if (relinkMs === 0) return;
    const absentee = {};
    this.#absent.add(absentee);
    this.#joinReleases(absentee);
    clock.after(relinkMs, () => {
      this.#absent.delete(absentee);
      this.#stopAwaiting(absentee);
    });
  }

  async accept(request: IncomingMessage, socket: Duplex, head: Buffer, handler: LinkHandler): Promise<void> {
    socket.on('error', () => socket.destroy());
    const verified = await this.#verify?.(request).catch(() => ({ ok: false }));
    if (request.url !== LINK_PATH || verified?.ok === false) {
      const status = verified?.ok === false ? '401 Unauthorized' : '404 Not Found';
      return void socket.end(`HTTP/1.1 ${status}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`, () =>
        socket.destroy(),
      );
    }
    this.#server.handleUpgrade(request, socket, head, (router) => this.#adopt(router, handler));
  }

  broadcast(message: ExecutorMessage): void {
    const text = JSON.stringify(message);
    for (const router of this.#routers) {
      if (router.bufferedAmount > MAX_UNSENT_BYTES) router.terminate();
      else router.send(text);
    }
  }

  caughtUp(): Promise<void> {
    const barrier = ++this.#barriers;
    this.broadcast({ type: 'barrier', barrier });
    return new Promise((resolve) => this.#await(barrier, resolve));
  }

  awaitRelease(instanceId: string, released: () => void): () => void {
    this.#await(instanceId, released);
    return () => void this.#waits.delete(instanceId);
  }

  close(): void {
    this.#waits.clear();
    this.#server.close();
    for (const router of this.#routers) router.terminate();
  }

  #await(key: string | number, done: () => void): void {
    this.#waits.set(key, {
      pending: new Set([...this.#routers, ...(typeof key === 'string' ? this.#absent : [])]),
      done,
    });
    queueMicrotask(() => this.#answered(key, undefined));
  }

  #answered(key: string | number, router: object | undefined): void {
    const wait = this.#waits.get(key);
    if (router) wait?.pending.delete(router);
    if (!wait || wait.pending.size > 0) return;
    this.#waits.delete(key);
    wait.done();
  }

  #joinReleases(router: object): void {
    for (const [key, { pending }] of this.#waits) if (typeof key === 'string') pending.add(router);
  }

  #stopAwaiting(router: object): void {
    for (const key of [...this.#waits.keys()]) this.#answered(key, router);
  }

  #adopt(router: WebSocket, handler: LinkHandler): void {
    this.#routers.add(router);
    this.#joinReleases(router);
    dropWhenSilent(router);
    for (const message of [...handler.announcements(), { type: 'listed' }]) router.send(JSON.stringify(message));
    router.on('message', (data) => {
      const message = readRouterMessage(String(data));
      if (message?.type === 'released') this.#answered(message.instanceId, router);
      else if (message?.type === 'caught-up') this.#answered(message.barrier, router);
      else if (message) handler.onMessage(router, message);
    });
    router.on('error', (error) => this.#options.log.warn({ cause: error.message }, 'a link to a router failed'));
    router.on('close', () => {
      this.#routers.delete(router);
      handler.onRouterGone(router);
      this.expectRelinks();
      this.#stopAwaiting(router);
    });
  }
}
