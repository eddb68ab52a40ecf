// The fetcher of a builder pod: it puts the source in place, and packs the result.
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { BUILDER_KEYS, PACKAGES_FOLDER } from '@isomer/protocol/builder-pod';
import { FETCHER_PORT, FETCHER_STATE_FOLDER } from '@isomer/protocol/fetcher';
import { describeError } from '@isomer/service/errors';
import { logToStandardError as log } from '../log.ts';
import { createBuildsServer } from './server.ts';

/** For running outside a pod. */
const FLAGS = {
  host: { type: 'string' },
  port: { type: 'string', default: String(FETCHER_PORT) },
  root: { type: 'string', default: '/' },
} as const;

try {
  const { host, port, root } = parseArgs({ options: FLAGS }).values;
  const { variable } = BUILDER_KEYS.fetcher;
  const key = Buffer.from(process.env[variable] ?? '', 'hex');
  if (key.length !== 32) throw new Error(`${variable} must be 64 hex digits.`);
  process.on('SIGTERM', () => process.exit(0));
  const folders = { packages: join(root, PACKAGES_FOLDER), state: join(root, FETCHER_STATE_FOLDER) };
  const server = createBuildsServer(key, folders);
  await once(server.listen({ host, port: Number(port) }), 'listening');
  log('info', 'listening', { port: (server.address() as AddressInfo).port });
} catch (error) {
  log('error', `The fetcher could not start: ${describeError(error)}`);
  process.exit(1);
}
