import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { silentLogger } from '@isomer/service';
import { startEmbeddedApi } from '../../src/index.ts';
import { clientFor } from './client.ts';

/** Starts things, and on `dispose` ends them in reverse order. */
export class Fixtures {
  #cleanups = [];

  defer(cleanup) {
    this.#cleanups.push(cleanup);
  }

  directory() {
    const directory = mkdtempSync(join(tmpdir(), 'isomer-api-'));
    this.defer(() => rmSync(directory, { recursive: true, force: true }));
    return directory;
  }

  client(kubeconfig) {
    const api = clientFor(kubeconfig);
    this.defer(api.close);
    return api;
  }

  async server({ directory = this.directory(), ...options } = {}) {
    const server = await startEmbeddedApi({ directory, log: silentLogger, ...options });
    this.defer(server.close);
    return { server, directory, api: this.client(server.kubeconfig) };
  }

  async dispose() {
    for (const cleanup of this.#cleanups.splice(0).reverse()) await cleanup();
  }
}
