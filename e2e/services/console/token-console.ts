import { readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import type { Platform } from '../../support/platform.ts';
import { QUICK_START_FROM_SOURCE } from '../../support/quick-start.ts';
import { freePort } from '../../support/services.ts';
import { startServer } from '../servers.ts';

const MAIN = fileURLToPath(new URL('../../../apps/console/src/main.ts', import.meta.url));

/** The console as a cluster runs it, from source, in front of the platform's API. It is told of no billing service. */
export async function startTokenConsole({ record }: Platform) {
  const { cluster } = parse(await readFile(record.kubeconfig, 'utf8')).clusters[0];
  const caFile = join(dirname(record.kubeconfig), 'console-ca.pem');
  await writeFile(caFile, Buffer.from(cluster['certificate-authority-data'], 'base64'));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const variables = {
    METRICS_HOST: '127.0.0.1',
    METRICS_PORT: '0',
    CONSOLE_HOST: '127.0.0.1',
    CONSOLE_PORT: String(port),
    CONSOLE_SESSION_KEY: 'k'.repeat(32),
    CONSOLE_API_URL: cluster.server,
    CONSOLE_API_CA_FILE: caFile,
    CONSOLE_ENDPOINTS: `executorUrl=${record.executorUrl}`,
  };
  await startServer(process.execPath, [...QUICK_START_FROM_SOURCE, MAIN], variables, () => fetch(url));
  return url;
}
