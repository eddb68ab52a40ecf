import { lookup } from 'node:dns/promises';
import { isIPv6 } from 'node:net';
import { MCP_PATH } from '@isomer/protocol/tools';
import { describeError, type Logger } from '@isomer/service';
import { CREDENTIAL_HEADERS } from './callers.ts';
import { SESSION_HEADER } from './sessions.ts';

/** Marks a cancellation that a replica has passed on, which goes no further. */
const RELAYED_HEADER = 'x-isomer-relayed';
const RELAY_MS = 2000;

/** The origins of all replicas. This one's may be among them. */
export type FindPeers = () => Promise<string[]>;

export function peersNamed(host: string, port: number): FindPeers {
  const originOf = ({ address }: { address: string }) => `http://${isIPv6(address) ? `[${address}]` : address}:${port}`;
  let pending: Promise<string[]> | undefined;
  // One look-up at a time: each holds a thread of Node's small pool.
  return () => {
    pending ??= lookup(host, { all: true })
      .then((found) => found.map(originOf))
      .finally(() => {
        pending = undefined;
      });
    return pending;
  };
}

/** A cancellation may reach another replica than its call did. Each judges it by the caller's own credential. */
export async function relayCancellation(findPeers: FindPeers, given: Headers, requestId: unknown, log: Logger) {
  if (given.has(RELAYED_HEADER)) return;
  const headers = new Headers({
    [RELAYED_HEADER]: 'true',
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  });
  for (const [name, value] of given)
    if ([...CREDENTIAL_HEADERS, SESSION_HEADER].includes(name)) headers.set(name, value);
  const body = JSON.stringify({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } });
  const warn = (error: unknown) => log.warn({ error: describeError(error) }, 'cannot pass a cancellation on');
  const tell = async (origin: string) => {
    const signal = AbortSignal.timeout(RELAY_MS);
    await (await fetch(origin + MCP_PATH, { method: 'POST', headers, body, signal, redirect: 'error' })).arrayBuffer();
  };
  const peers = (await findPeers().catch(warn)) ?? [];
  await Promise.all(peers.map((origin) => tell(origin).catch(warn)));
}
