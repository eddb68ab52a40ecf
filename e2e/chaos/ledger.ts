// The test's own record of what ran. The functions write to it directly, so it owes nothing to the platform.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { listen } from '@isomer/service';
import { hostAddress } from '../cluster/support/target.ts';
import type { Ran, Sent } from './evidence.ts';

export interface Ledger extends AsyncDisposable {
  readonly sent: Sent[];
  readonly ran: Ran[];
  /** A function that reports each call, and answers with its id. With an edition, it reports and answers that. */
  code(edition?: string): string;
  /** Where the same is, made too large to travel in the executor's request. */
  urlOfCode(edition: string): string;
}

const reporter = (url: string, edition: string | undefined) => `
const edition = ${JSON.stringify(edition)};
function entryOf(headers, body) {
  const [timer, step] = [headers['x-fission-timer-name'], headers['x-isomer-workflow-state']];
  if (edition) return { stream: 'deployment', id: edition };
  if (timer) return { stream: 'tick:' + timer, id: headers['x-fission-timer-scheduled-time'], key: headers['x-fission-event-id'] };
  if (step) return { stream: 'workflow', id: body.id + '/' + step, key: headers['idempotency-key'] };
  return { stream: body.stream, id: body.id, key: headers['x-fission-invocation-id'] ?? headers['ce-id'] };
}
module.exports = async ({ request: { headers, body }, state }) => {
  const entry = { ...entryOf(headers, body), callId: headers['x-isomer-call-id'] };
  let answer = entry.id;
  try {
    await new Promise((resolve) => setTimeout(resolve, body?.ms ?? 50));
    if (entry.stream === 'state') await state.set(entry.id, 1);
    if (body?.recall) answer = await Promise.all(body.recall.map(async (key) => (await state.get(key)) && key));
  } finally {
    await (await fetch('${url}', { method: 'POST', body: JSON.stringify(entry) })).arrayBuffer();
  }
  return { status: 200, headers: { 'content-type': 'application/json' }, body: JSON.stringify(answer) };
};`;

export async function openLedger(): Promise<Ledger> {
  const ran: Ran[] = [];
  // A connection that is closed just as a function reuses it would lose an entry.
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    if (request.method === 'GET') return response.end(`${code(request.url?.slice(1, -3))}\n//${'-'.repeat(2 ** 20)}`);
    // Its pod may be killed halfway.
    const entry = await json(request).catch(() => undefined);
    if (entry) ran.push({ ...(entry as Ran), at: Date.now() });
    return response.end();
  });
  const { url, close } = await listen(server, { host: hostAddress(), port: 0 });
  const code = (edition?: string): string => reporter(url, edition);
  return { sent: [], ran, code, urlOfCode: (edition) => `${url}/${edition}.js`, [Symbol.asyncDispose]: () => close(0) };
}
