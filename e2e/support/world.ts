// What the unit tests of a controller that calls functions start with. It all runs in the test's process.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { functions, namespaces } from '@isomer/api';
import { createClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { Registry, silentLogger } from '@isomer/service';
import { finishing, ManualClock } from '@isomer/service/testing';
import { openStore } from '@isomer/statestore';

export const MASTERS = { current: 'm'.repeat(32) };

/** It can also leap, without running the timers in between. */
export class LeapingClock extends ManualClock {
  leapt = 0;
  override now(): number {
    return super.now() + this.leapt;
  }
}

interface WorldOptions {
  clock: ManualClock;
  /** Repeats a check while it moves the clock. */
  until(check: () => void): Promise<unknown>;
  /** Stands in for the router. */
  route: RequestListener;
  limits?: Parameters<typeof startEmbeddedApi>[0]['limits'];
}

/** An API server with the namespace `shop`, a store, and a router. */
export async function startWorld({ clock, until, route, limits = {} }: WorldOptions) {
  const log = silentLogger;
  const directory = mkdtempSync(join(tmpdir(), 'isomer-world-'));
  const withoutTimers = { now: () => clock.now(), after: () => () => {}, sleep: clock.sleep.bind(clock) };
  const api = await startEmbeddedApi({ directory, log, limits, clock: withoutTimers });
  const newClient = () => createClient({ server: api.url, ca: api.ca, token: api.token });
  const client = newClient();
  const store = openStore({ driver: 'memory', clock, sweepMs: 0 });
  const router = createServer(route);
  await once(router.listen(0, '127.0.0.1'), 'listening');
  await client.create(namespaces, { metadata: { name: 'shop' } });
  const stops = new Set<() => Promise<void>>();
  const dependencies = () => ({ client, store, masters: MASTERS, log, registry: new Registry(), clock });

  return {
    ...{ clock, client, store, until, newClient, token: api.token },
    routerUrl: `http://127.0.0.1:${(router.address() as AddressInfo).port}`,
    /** `start` is given what every service needs. The replica stops with the world at the latest. */
    async addReplica(
      start: (given: ReturnType<typeof dependencies>) => Promise<{ url?: string; stop(): Promise<void> }>,
    ) {
      const given = dependencies();
      const service = await start(given);
      const stop = async () => {
        if (stops.delete(stop)) await finishing(service.stop(), until);
      };
      stops.add(stop);
      return { url: service.url, metrics: () => given.registry.metrics(), stop };
    },
    createFunction: (name: string, namespace = 'shop') =>
      client.create(functions, {
        metadata: { name, namespace },
        spec: { environment: { name: 'node', namespace }, package: {}, InvokeStrategy: {} },
      }),
    async close(): Promise<void> {
      router.close().closeAllConnections();
      await Promise.all([...stops].map((stop) => stop()));
      await Promise.all([store.close(), client.close()]);
      await api.close();
      rmSync(directory, { recursive: true });
    },
  };
}
