import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { createNodeVerifier, keysFromMasters } from '@isomer/hmac-auth';
import { mintCallId } from '@isomer/protocol/call-id';
import { BATCHES_PATH, BILLING_SERVICE, HAND_OVER_PATH, MAX_BATCH_BYTES } from '@isomer/protocol/usage';
import { decodeBatch } from '@isomer/protocol/usage-batch';
import { createLogger, listen, Registry } from '@isomer/service';
import { openSpool } from '../../src/index.ts';

export const MASTERS = { current: 'm'.repeat(32) };
export const SOURCE = { namespace: 'shop', function: 'cart', version: 'v', trigger: 'http', triggerName: '' };

export const aCall = (fields = {}) => ({
  ...{ id: mintCallId(Date.now()), waitMs: 0, runMs: 5, memoryMb: 128, status: 200, bytesIn: 1, bytesOut: 2 },
  ...{ isCold: false, isBilled: true, isRunning: false, ...fields },
});

export const someLogs = (lines = ['oops']) => ({
  ...{ namespace: 'shop', callId: mintCallId(Date.now()), instance: 'a', omitted: 0 },
  lines: lines.map((text) => ({ time: '2026-01-01T00:00:00Z', stream: 'stderr', text })),
});

/** `handle` gives the status, or `cut` to end the connection without one. */
async function signedServer(service, path, masters, handle) {
  const verify = createNodeVerifier({ keys: keysFromMasters(masters, service), maxBodyBytes: MAX_BATCH_BYTES });
  const server = createServer(async (request, response) => {
    const verified = await verify(request).catch(() => undefined);
    const isWelcome = verified?.ok && request.url === path;
    const body = isWelcome && (await buffer(verified.body.stream()));
    await verified?.body?.dispose();
    const status = body ? await handle(body, request) : 401;
    if (status === 'cut') request.socket.destroy();
    else response.writeHead(status).end();
  });
  return listen(server, { host: '127.0.0.1', port: 0 });
}

/** A billing service, a Service in front of routers, and spools that use them, all on real sockets and files. */
export async function openWorld(clock, masters = MASTERS) {
  const root = mkdtempSync(join(tmpdir(), 'isomer-spool-'));
  const world = {
    root,
    /** Every batch that billing stored, repeats included. It stores those that it answers with 204 or `cut`. */
    stored: [],
    attempts: 0,
    answer: () => 204,
    /** The spool that a new connection to the routers' Service reaches. */
    pickRouter: () => undefined,
    handOverSockets: new Set(),
    handOvers: 0,
    ids: () =>
      world.stored.flatMap(({ calls }) =>
        calls.flatMap(({ block }) => Array.from({ length: block.length }, (_, index) => block.at(index).id)),
      ),
    files: (place = 'a', folder = '') =>
      readdirSync(join(root, place, 'router', folder)).filter((name) => name.endsWith('.usage')),
    async open(place = 'a', settings = {}, options = {}) {
      const [registry, logged] = [new Registry(), []];
      const spool = await openSpool({
        ...{ name: 'router', masters: MASTERS, registry, clock },
        log: createLogger({ format: 'json', output: { write: (line) => logged.push(JSON.parse(line).msg) } }),
        settings: { BILLING_URL: billing.url, SPOOL_DIRECTORY: join(root, place), ...settings },
        ...options,
      });
      const metric = async (name, labels = {}) =>
        (await registry.getSingleMetric(`isomer_spool_${name}`).get()).values.find((sample) =>
          Object.entries(labels).every(([key, value]) => sample.labels[key] === value),
        ).value;
      return Object.assign(spool, { metric, logged });
    },
    async close() {
      await Promise.all([billing.close(0), routers.close(0)]);
      rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  const billing = await signedServer(BILLING_SERVICE, BATCHES_PATH, masters, async (bytes) => {
    const batch = { ...decodeBatch(bytes), bytes };
    world.attempts++;
    const status = await world.answer(batch);
    if (status === 204 || status === 'cut') world.stored.push(batch);
    return status;
  });
  const routers = await signedServer('router-internal', HAND_OVER_PATH, masters, async (bytes, { socket }) => {
    world.handOvers++;
    world.handOverSockets.add(socket);
    const router = world.pickRouter();
    if (!router) return 'cut';
    return router.adopt(bytes).then(
      (outcome) => outcome ?? 204,
      () => 503,
    );
  });
  return Object.assign(world, { billingUrl: billing.url, viaRouters: { SPOOL_HAND_OVER_URL: routers.url } });
}
