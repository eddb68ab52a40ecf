import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { type Address, describeError, type Logger, MultiMap } from '@isomer/service';
import type { Identify } from './callers.ts';

export interface RelayOptions {
  /** The one service that it leads to. Nothing that a caller sends has a say in that. */
  service: URL;
  maxConnections: number;
  /** Callers that it cannot place share one part of `maxConnections`. */
  identify?: Identify;
  idleMs: number;
  startMs: number;
  log: Logger;
}

export interface Relay {
  port: number;
  /** Stops accepting, and cuts whatever is left after `graceMs`. */
  close(graceMs: number): Promise<void>;
}

/** How long a caller has to read the last bytes that it was sent. */
const LINGER_MS = 2000;
const MAX_HEAD_BYTES = 32 * 1024;
/** Connections that are not yet admitted, or are being refused. */
const MAX_ARRIVALS = 1000;
const STRANGERS = '';

/** Closing with unread bytes would reset the connection, and the caller might never see the answer. */
function hangUp(caller: Socket): void {
  const discard = () => {
    const timer = setTimeout(() => caller.destroy(), LINGER_MS).unref();
    caller.once('close', () => clearTimeout(timer)).resume();
  };
  caller.end(discard);
}

/** Every service speaks HTTP, so its callers can read this. */
function refuse(caller: Socket, message: string): void {
  const body = JSON.stringify({ code: 'UNAVAILABLE', message });
  const headers = ['content-type: application/json', `content-length: ${Buffer.byteLength(body)}`, 'retry-after: 1'];
  caller.write(['HTTP/1.1 503 Service Unavailable', ...headers, 'connection: close', '', body].join('\r\n'));
  hangUp(caller);
}

function join(caller: Socket, { service, idleMs, startMs, log }: RelayOptions): void {
  const host = service.hostname.replace(/^\[|\]$/g, '');
  const upstream = connect({ host, port: Number(service.port || 80), noDelay: true, timeout: startMs });
  let isJoined = false;
  caller.once('close', () => upstream.destroy());
  upstream.once('timeout', () => upstream.destroy(new Error(`no answer in ${startMs / 1000} s`)));
  upstream.once('connect', () => {
    isJoined = true;
    upstream.setTimeout(0);
    caller.setTimeout(idleMs).pipe(upstream).pipe(caller, { end: false });
    upstream.once('end', () => hangUp(caller.unpipe()));
  });
  upstream.on('error', (error) => {
    if (isJoined) return hangUp(caller.unpipe());
    log.warn({ service: service.host, error: describeError(error) }, 'cannot reach a service');
    refuse(caller, `The access relay cannot reach ${service.host} (${describeError(error)}).`);
  });
}

/** Leaves the bytes unread. A caller that says nothing costs the service nothing. */
function peekHead(caller: Socket, startMs: number, onHead: (head: string) => void): void {
  const deadline = setTimeout(() => caller.destroy(), startMs);
  let head = '';
  const read = () => {
    head += caller.read()?.toString('latin1') ?? '';
    const end = head.indexOf('\r\n\r\n');
    if (end < 0 && head.length < MAX_HEAD_BYTES) return;
    clearTimeout(deadline);
    caller.off('readable', read).unshift(Buffer.from(head, 'latin1'));
    onHead(head.slice(0, end < 0 ? MAX_HEAD_BYTES : end));
  };
  caller.on('readable', read).once('close', () => clearTimeout(deadline));
}

export async function startRelay(address: Address, options: RelayOptions): Promise<Relay> {
  const { service, maxConnections, identify, startMs } = options;
  const callers = new Set<Socket>();
  const arrivals = new Set<Socket>();
  const shares = new MultiMap<Socket>();
  let admitted = 0;

  async function admit(caller: Socket, head: string): Promise<void> {
    const left = new AbortController();
    caller.once('close', () => left.abort());
    const namespace = (await identify?.(head, left.signal)) ?? STRANGERS;
    if (caller.destroyed) return;
    const held = shares.get(namespace).size;
    // Nobody holds more than it leaves free, so the next one finds room.
    if (held >= maxConnections - admitted) {
      const whose = namespace ? `namespace "${namespace}"` : "callers without a tenant's token";
      const share = `${held} of its ${maxConnections} connections to ${service.host} (ACCESS_MAX_CONNECTIONS)`;
      return refuse(caller, `The access relay has given ${share} to ${whose}, and has no more to spare. End some.`);
    }
    arrivals.delete(caller);
    shares.add(namespace, caller);
    admitted++;
    caller.once('close', () => {
      shares.delete(namespace, caller);
      admitted--;
    });
    join(caller, options);
  }

  const server = createServer({ noDelay: true }, (caller) => {
    callers.add(caller);
    arrivals.add(caller);
    caller.once('close', () => {
      callers.delete(caller);
      arrivals.delete(caller);
    });
    caller.on('error', () => caller.destroy());
    caller.on('timeout', () => caller.destroy());
    // The oldest goes and not the newest, or silent connections would keep everyone else out.
    const [oldest] = arrivals;
    if (oldest && arrivals.size > MAX_ARRIVALS) arrivals.delete(oldest.destroy());
    peekHead(caller, startMs, (head) => void admit(caller, head));
  });
  await once(server.listen(address), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    async close(graceMs) {
      const deadline = setTimeout(() => {
        for (const caller of callers) caller.destroy();
      }, graceMs);
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(deadline);
    },
  };
}
