import { randomUUID } from 'node:crypto';
import { copyFile, mkdir, mkdtemp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { environments, namespaces, packages } from '@isomer/api';
import { packDirectory, sha256File, unpack } from '@isomer/archive';
import { createClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { archiveIdOf, archiveNotFound } from '@isomer/protocol/storage';
import { parseSettings, Registry, silentLogger, systemClock } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { expect } from '@jest/globals';
import { builderSettings, nodeBuilder, openProcessDriver, start } from '../../src/index.ts';

const TIMEOUT_SECONDS = 777;

/** Storage is another app. The two meet in e2e/standalone. */
function storageIn(directory: string) {
  const describe = async (id: string) => {
    const { size } = await stat(join(directory, id)).catch(() => Promise.reject(archiveNotFound(id, undefined)));
    return { id, size, sha256: await sha256File(join(directory, id)) };
  };
  const storage = {
    faults: [] as Error[],
    async upload(file: string) {
      if (storage.faults.length > 0) throw storage.faults.shift();
      const id = randomUUID();
      await copyFile(file, join(directory, id));
      return describe(id);
    },
    importUrl: ({ url }) => describe(archiveIdOf(url)),
  };
  return storage;
}

/** A real API server, the controller, and real processes. */
export async function startHarness() {
  const directory = await mkdtemp(join(tmpdir(), 'isomer-builder-'));
  const api = await startEmbeddedApi({ directory: join(directory, 'api'), log: silentLogger });
  const client = createClient({ server: api.url, ca: api.ca, token: api.token });
  const storage = storageIn(directory);
  const timeouts = new Set<() => void>();
  // The tests say when a build's time is up, and do not sit out the pause before a retry.
  const clock = {
    ...systemClock,
    after(ms: number, callback: () => void) {
      if (ms !== TIMEOUT_SECONDS * 1000) return systemClock.after(ms, callback);
      timeouts.add(callback);
      return () => timeouts.delete(callback);
    },
  };
  const hasty = { ...clock, sleep: (ms: number, signal?: AbortSignal) => systemClock.sleep(ms / 20, signal) };
  const settings = parseSettings(builderSettings, {
    FISSION_TENANCY_MODE: 'cluster',
    BUILDER_HOST: '127.0.0.1',
    BUILDER_PORT: '0',
    BUILD_TIMEOUT_SECONDS: String(TIMEOUT_SECONDS),
    BUILD_MAX_MIB: '1',
    BUILD_NAMESPACE_CONCURRENCY: '1',
    BUILD_NAMESPACE_QUEUE: '1',
  });
  const shared = { client, storage, settings, clock: hasty, log: silentLogger };
  const variables = { PATH: process.env.PATH, FISSION_INTERNAL_AUTH_SECRET: 'not for builds' };
  const driver = {
    ...shared,
    directory: join(directory, 'builds'),
    builders: [nodeBuilder(process.execPath)],
    variables,
  };
  async function startBuilder() {
    const registry = new Registry();
    return { registry, ...(await start({ ...shared, registry, openDriver: () => openProcessDriver(driver) })) };
  }

  const harness = {
    client,
    directory,
    storage,
    token: api.token,
    builder: await startBuilder(),
    timeUp: () => [...timeouts].map((callback) => callback()),

    /** `whileDown` runs in between. */
    async restart(whileDown?: () => Promise<unknown>) {
      await harness.builder.stop();
      await whileDown?.();
      harness.builder = await startBuilder();
    },

    async addNamespace(namespace: string, builder: object = {}) {
      await client.create(namespaces, { metadata: { name: namespace } });
      await client.create(environments, {
        metadata: { namespace, name: 'node' },
        spec: {
          version: 3,
          runtime: { image: 'node-env' },
          builder: { image: 'x/Node-Builder:1', command: './build.sh', ...builder },
        },
      });
    },

    /** The script is not executable, as in a zip from Windows. */
    async sourceOf(script: string) {
      const folder = join(directory, randomUUID());
      await mkdir(folder);
      await writeFile(join(folder, 'build.sh'), `#!/bin/sh\n${script}\n`);
      await packDirectory(folder, {}, `${folder}.zip`);
      return { literal: await readFile(`${folder}.zip`, 'base64') };
    },

    async create(namespace: string, name: string, script: string, more = {}) {
      const spec = { environment: { namespace, name: 'node' }, source: await harness.sourceOf(script), ...more };
      await client.create(packages, { metadata: { namespace, name }, spec });
      return { namespace, name };
    },

    /** Waits for the condition `BuildSucceeded` to give this reason for the present spec. */
    reached: (ref: { namespace: string; name: string }, reason: string) =>
      eventually(async () => {
        const pkg = await client.get(packages, ref);
        const condition = { type: 'BuildSucceeded', reason, observedGeneration: pkg.metadata.generation };
        expect(pkg.status.conditions).toContainEqual(expect.objectContaining(condition));
        return pkg;
      }),

    archiveOf: ({ spec }) => join(directory, archiveIdOf(spec.deployment.url)),

    async builtFile(pkg: object, name: string) {
      const folder = join(directory, randomUUID());
      await unpack(harness.archiveOf(pkg), folder);
      return readFile(join(folder, name), 'utf8');
    },

    async stop() {
      await harness.builder.stop();
      await client.close();
      await api.close();
      await rm(directory, { recursive: true, force: true });
    },
  };
  return harness;
}
