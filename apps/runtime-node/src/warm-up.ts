import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CALL_ID_HEADER, SPECIALIZE_V2_PATH } from '@isomer/protocol/runtime';
import { keepShapesOf } from '@isomer/service/memory';
import { fs, net } from './builtins.ts';
import { Instance } from './calls/instance.ts';
import { scopes } from './calls/scope.ts';
import { findEntry } from './load/entry.ts';
import { loadHandler } from './load/load.ts';
import { RuntimeServer } from './server.ts';
import type { Settings } from './settings.ts';

const SAMPLES = {
  'common.js': `require('node:path'); module.exports = async () => ({ status: 200, body: 'warm' });`,
  'module.js': `import 'node:path'; export default async ({ request }) =>
    ({ status: 200, headers: { 'Content-Type': 'application/json' }, body: [request.body, request.query] });`,
};
const STEP_TIMEOUT_MS = 2000;

/**
 * Node loads and compiles its HTTP server and module loaders on first use, which would cost a cold call tens of
 * milliseconds. So a throwaway server is specialized and called first, while nobody waits.
 */
export async function warmUp(settings: Settings): Promise<void> {
  let directory: string | undefined;
  try {
    directory = scratchFolder(settings);
    for (const [name, source] of Object.entries(SAMPLES)) {
      fs.writeFileSync(join(directory, name), source);
      await rehearse(join(directory, name), settings);
    }
  } catch {
    // With no writable folder or no loopback, the first call is slower and nothing else changes.
  } finally {
    if (directory) fs.rmSync(directory, { recursive: true, force: true });
  }
}

function scratchFolder({ codeDirectory }: Settings): string {
  try {
    return fs.mkdtempSync(join(tmpdir(), 'isomer-warm-up-'));
  } catch {
    // In a pod with a read-only root, the code's volume can still be written.
    return fs.mkdtempSync(join(codeDirectory, '.isomer-warm-up-'));
  }
}

async function rehearse(filepath: string, settings: Settings): Promise<void> {
  const server = new RuntimeServer({ ...settings, controlToken: undefined }, async (specialization) => {
    // This port needs no token, so it must never load a path that a request names.
    const { handler, unhook } = await loadHandler(findEntry(filepath, '', false), settings.mounts);
    unhook();
    const keeping: typeof handler = (...given) => {
      keepShapesOf(given, scopes.getStore());
      return handler(...given);
    };
    return new Instance(keeping, specialization, 1024);
  });
  try {
    const port = await server.listen('127.0.0.1', 0);
    await exchange(port, `POST ${SPECIALIZE_V2_PATH}`, JSON.stringify({ filepath }));
    await exchange(port, 'GET /?warm=up');
    await exchange(port, 'POST /', '{}');
  } finally {
    server.close();
  }
}

function exchange(port: number, requestLine: string, body?: string): Promise<void> {
  const head = [`${requestLine} HTTP/1.1`, 'host: localhost', `${CALL_ID_HEADER}: warm-up`];
  if (body) head.push('content-type: application/json', `content-length: ${Buffer.byteLength(body)}`);
  return new Promise((resolve, reject) => {
    const socket = net.connect(port, '127.0.0.1');
    socket.setTimeout(STEP_TIMEOUT_MS, () => socket.destroy());
    socket.on('data', () => socket.end());
    socket.on('close', () => resolve()).on('error', reject);
    socket.write(`${head.join('\r\n')}\r\n\r\n${body ?? ''}`);
  });
}
