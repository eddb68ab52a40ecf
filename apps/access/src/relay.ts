import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { type Address, describeError, type Logger } from '@isomer/service';

export interface RelayOptions {
  /** The one service that it leads to. Nothing that a caller sends has a say in that. */
  service: URL;
  maxConnections: number;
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
  caller.setTimeout(0).once('close', () => upstream.destroy());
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

export async function startRelay(address: Address, options: RelayOptions): Promise<Relay> {
  const { service, maxConnections, startMs } = options;
  const callers = new Set<Socket>();
  let admitted = 0;
  const server = createServer({ noDelay: true }, (caller) => {
    callers.add(caller);
    caller.once('close', () => callers.delete(caller));
    caller.on('error', () => caller.destroy());
    caller.on('timeout', () => caller.destroy());
    if (admitted >= maxConnections) {
      const limit = `${maxConnections} connections to ${service.host} (ACCESS_MAX_CONNECTIONS)`;
      return refuse(caller, `The access relay already has ${limit}.`);
    }
    admitted++;
    caller.once('close', () => admitted--);
    // A caller that says nothing costs the service nothing.
    caller.setTimeout(startMs).once('readable', () => {
      if (caller.readableLength > 0) join(caller, options);
      else caller.destroy();
    });
  });
  // Those that are being refused take sockets too.
  server.maxConnections = 2 * maxConnections + 16;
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
