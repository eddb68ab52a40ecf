// `/builder FOLDER` in our builder images.

import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { parseArgs } from 'node:util';
import { BUILD_PORT, BUILDER_KEYS, PACKAGES_FOLDER } from '@isomer/protocol/builder-pod';
import { plainLog } from '@isomer/service/plain-log';
import { createAgent } from './server.ts';

const { values: flags, positionals } = parseArgs({
  options: { host: { type: 'string' }, port: { type: 'string', default: String(BUILD_PORT) } },
  allowPositionals: true,
});
const { [BUILDER_KEYS.builder.variable]: hex = '', ...variables } = process.env;
const key = Buffer.from(hex, 'hex');
if (key.length !== 32) {
  plainLog(
    'build-agent',
    process.env,
    process.stderr,
  )('error', `${BUILDER_KEYS.builder.variable} must be 64 hex digits.`);
  process.exit(1);
}
process.on('SIGTERM', () => process.exit(0));
const server = createAgent({ key, folder: positionals[0] ?? PACKAGES_FOLDER, variables, log: process.stdout });
await once(server.listen({ host: flags.host, port: Number(flags.port) }), 'listening');
plainLog('build-agent', process.env, process.stdout)('info', 'listening', {
  port: (server.address() as AddressInfo).port,
});
