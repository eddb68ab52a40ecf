import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { LISTENING_PREFIX } from '@isomer/protocol/runtime';
import { eventually } from '@isomer/service/testing';
import { afterAll, expect } from '@jest/globals';
import { buildSync } from 'esbuild';
import { WebSocket } from 'ws';
import { QUICK_START } from '../../../e2e/support/quick-start.ts';
import { heavyLibraries, withoutHeavyLibraries } from '../bundled-libraries.js';

export const SOURCE = fileURLToPath(new URL('../src/main.ts', import.meta.url));

const cleanups = [];
afterAll(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

/** A temporary folder with these files. Its name has a leading dot and a space, as a data directory's may. */
export function folderWith(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), '.isomer runtime-')));
  cleanups.push(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

let bundled = '';

/** The runtime as it is shipped: bundled, far from any node_modules. It also starts several times faster. */
export function bundle() {
  if (bundled) return bundled;
  const folder = folderWith();
  bundled = join(folder, 'runtime.mjs');
  const js = "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);";
  buildSync({
    entryPoints: [SOURCE],
    outfile: bundled,
    bundle: true,
    format: 'esm',
    platform: 'node',
    banner: { js },
    ...withoutHeavyLibraries,
  });
  buildSync(heavyLibraries(folder));
  return bundled;
}

export async function startRuntime({ variables = {}, entry = bundle() } = {}) {
  const child = spawn(process.execPath, [...QUICK_START, entry], {
    env: { RUNTIME_HOST: '127.0.0.1', RUNTIME_PORT: '0', ...variables },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  const exited = once(child, 'close').then(([code, signal]) => code ?? signal);
  const agent = new Agent({ keepAlive: true });
  const stop = () => {
    agent.destroy();
    child.kill('SIGKILL');
    return exited;
  };
  cleanups.push(stop);
  await Promise.race([once(child.stdout, 'data'), exited]);
  if (!output.stdout.startsWith(LISTENING_PREFIX)) throw new Error(`No listening line: ${output.stderr}`);
  const port = Number(output.stdout.slice(LISTENING_PREFIX.length));

  /** Starts a call and leaves it to the test. */
  const open = (path = '/', { body, method = body === undefined ? 'GET' : 'POST', ...options } = {}) =>
    request({ host: '127.0.0.1', port, path, method, agent, ...options })
      .on('error', () => {})
      .end(body);
  const call = (path, options) => replyTo(open(path, options));
  const lines = () => `${output.stdout}${output.stderr}`.split('\n');
  return {
    ...{ child, port, output, exited, stop, open, call, lines },
    printed: (text) => eventually(() => expect(lines().join('\n')).toContain(text)),
    specialize: (filepath, { functionName = '', headers, isomer, uid = 'uid-1' } = {}) => {
      const limits = isomer && {
        env: {},
        slots: 100,
        onceOnly: false,
        timeoutSeconds: 60,
        streaming: false,
        ...isomer,
      };
      const body = JSON.stringify({ filepath, functionName, FunctionMetadata: { uid }, envVersion: 3, isomer: limits });
      return call('/v2/specialize', { body, headers: { 'content-type': 'application/json', ...headers } });
    },
    socket: (options) => {
      const socket = new WebSocket(`ws://127.0.0.1:${port}/`, options).on('error', () => {});
      cleanups.push(() => socket.terminate());
      return socket;
    },
    /** A bare connection, with all that it has received in `text`. */
    wire: () => {
      const socket = Object.assign(connect(port, '127.0.0.1'), { text: '' }).on('error', () => {});
      cleanups.push(() => socket.destroy());
      return socket.on('data', (bytes) => {
        socket.text += bytes;
      });
    },
  };
}

export async function replyTo(outgoing) {
  const [response] = await once(outgoing, 'response');
  const bytes = await buffer(response);
  const text = bytes.toString();
  const json = /json/.test(response.headers['content-type']) && text ? JSON.parse(text) : undefined;
  return { status: response.statusCode, headers: response.headers, bytes, text, json, reused: outgoing.reusedSocket };
}

/** A runtime that has loaded `code`: the text of one file, or the files of a directory. */
export async function serve(code, options = {}) {
  const runtime = await startRuntime(options);
  const folder = folderWith(typeof code === 'string' ? { 'index.js': code } : code);
  const { status, text } = await runtime.specialize(folder, options);
  expect({ status, text }).toEqual({ status: 202, text: '' });
  return { ...runtime, folder };
}

/**
 * Serves several handlers from one process, each at `/<its name>`. `gate(name)` in a handler prints `waiting <name>`
 * and waits until the test calls `openGate(name)`, so that no test depends on how long anything takes.
 */
export async function serveAll(handlers, options = {}) {
  const table = Object.entries(handlers).map(([name, source]) => `${JSON.stringify(name)}: ${source},`);
  const source = `
    const fs = require('node:fs');
    const { setTimeout: sleep } = require('node:timers/promises');
    const gate = async (name) => { console.log('waiting', name); while (!fs.existsSync('gate-' + name)) await sleep(5); };
    const handlers = {\n${table.join('\n')}\n};
    module.exports = (context${options.callback ? ', callback' : ''}) =>
      handlers[decodeURIComponent(context.request.path.split('/')[1])](context${options.callback ? ', callback' : ''});`;
  const runtime = await serve({ 'index.js': source, ...options.files }, options);
  return { ...runtime, openGate: (name) => writeFileSync(join(runtime.folder, `gate-${name}`), '') };
}

export const callId = (n) => `00000000-0000-4000-8000-${String(n).padStart(12, '0')}`;
export const withId = (n, headers = {}) => ({ headers: { 'x-isomer-call-id': callId(n), ...headers } });
export const tagged = (n, text) => `[call ${callId(n)}] ${text}`;
