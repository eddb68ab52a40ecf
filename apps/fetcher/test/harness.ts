import { spawn } from 'node:child_process';
import { hash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { packDirectory } from '@isomer/archive';
import { signRequest } from '@isomer/hmac-auth';
import { CLAIM_PATH, PROBE_RUNTIME_PATH, READINESS_PATH, seal } from '@isomer/protocol/fetcher';
import { eventually } from '@isomer/service/testing';
import { afterAll, afterEach } from '@jest/globals';
import { buildSync } from 'esbuild';
import { QUICK_START } from '../../../e2e/support/quick-start.ts';
import { freePort } from '../../../e2e/support/services.ts';
import { foldersUnder } from '../src/settings.ts';

export const KEYS = { current: randomBytes(32), old: randomBytes(32), storage: randomBytes(32) };
export const POD_UID = 'pod-1';
export const LIMITS = { slots: 1, onceOnly: false, timeoutSeconds: 60, streaming: false };
const HOST = '127.0.0.1';

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'isomer-fetcher-')));
const cleanups = [];
afterEach(() => Promise.all(cleanups.splice(0).map((cleanup) => cleanup())));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

export const newFolder = () => mkdtempSync(join(scratch, 'folder-'));
const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const bundles = new Map();

/** As it is shipped, which also starts several times faster. */
function bundle(source) {
  if (!bundles.has(source)) {
    const outfile = join(newFolder(), 'main.mjs');
    const js = "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);";
    buildSync({
      entryPoints: [pathOf(source)],
      outfile,
      bundle: true,
      format: 'esm',
      platform: 'node',
      banner: { js },
    });
    bundles.set(source, outfile);
  }
  return bundles.get(source);
}

export function run(args, env) {
  const child = spawn(process.execPath, [...QUICK_START, ...args], { env, stdio: ['ignore', 'pipe', 'pipe'] });
  const started = { child, output: '', exited: once(child, 'close').then(([code, signal]) => code ?? signal) };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (text) => {
      started.output += text;
    });
  }
  const kill = () => {
    child.kill('SIGKILL');
    return started.exited;
  };
  const printed = (pattern) =>
    eventually(() => pattern.exec(started.output) ?? Promise.reject(new Error(`No ${pattern} in: ${started.output}`)));
  cleanups.push(kill);
  return Object.assign(started, { kill, printed });
}

export const runFetcher = (args, env) => run([bundle('../src/main.ts'), ...args], env);

export async function listen(handler) {
  const server = createServer(handler);
  await once(server.listen(0, HOST), 'listening');
  cleanups.push(() => server.close().closeAllConnections());
  return `http://${HOST}:${server.address().port}`;
}

export async function zipOf(files) {
  const [folder, zip] = [newFolder(), join(newFolder(), 'code.zip')];
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  await packDirectory(folder, {}, zip);
  return readFileSync(zip);
}

export const literal = (bytes, filename?) => ({
  sha256: hash('sha256', bytes),
  filename,
  source: { literal: Buffer.from(bytes).toString('base64') },
});

export function claimOf({
  id = 'claim-1',
  podUid = POD_UID,
  key = KEYS.current,
  variables = {},
  files = [],
  grants,
  ...rest
}) {
  return {
    ...{ id, podUid, function: { name: 'hello', namespace: 'team', uid: 'uid-1' } },
    ...{ code: literal('code'), entryPoint: '', envVersion: 3, keepArchive: false },
    sealed: seal({ variables, files, grants }, key, { id, podUid }),
    ...rest,
  };
}

async function ask(port, path, init = {}) {
  const response = await fetch(`http://${HOST}:${port}${path}`, init);
  const text = await response.text();
  const isJson = /json/.test(response.headers.get('content-type'));
  return { status: response.status, body: isJson ? JSON.parse(text) : text };
}

/** A fetcher and a runtime as processes, with folders in place of a pod's volumes. */
export async function startPod({ mode = 'pool', ownRuntime = false, storageUrl = `http://${HOST}:1` } = {}) {
  const root = newFolder();
  const folders = foldersUnder(root);
  for (const folder of Object.values(folders)) mkdirSync(folder);
  // Tests kill the runtime, and its port must then stay closed.
  const ports = { runtime: await freePort(), fetcher: 0 };
  const pod = {
    ...{ root, folders, runtime: undefined, fetcher: undefined },
    async startRuntime() {
      const port = String(ports.runtime);
      const mounts = { ISOMER_SECRETS_DIR: folders.secrets, ISOMER_CONFIGS_DIR: folders.configs };
      pod.runtime = ownRuntime
        ? run([bundle('../../runtime-node/src/main.ts')], { RUNTIME_HOST: HOST, RUNTIME_PORT: port, ...mounts })
        : run([pathOf('fixtures/contract-runtime.cjs')], { POD_ROOT: root, LISTEN_HOST: HOST, LISTEN_PORT: port });
      await pod.runtime.printed(/listening on port \d+\n/);
    },
    async startFetcher() {
      pod.fetcher = runFetcher([`--root=${root}`, `--host=${HOST}`, '--port=0', `--runtime-port=${ports.runtime}`], {
        ...{ POD_UID, POD_NAMESPACE: 'team', FETCHER_MODE: mode, STORAGE_URL: storageUrl },
        FISSION_FETCHER_KEY: KEYS.current.toString('hex'),
        FISSION_FETCHER_KEY_OLD: KEYS.old.toString('hex'),
        FISSION_STORAGE_KEY: KEYS.storage.toString('hex'),
      });
      ports.fetcher = Number((await pod.fetcher.printed(/"port":(\d+),/))[1]);
    },
    async restartFetcher() {
      await pod.fetcher.kill();
      await pod.startFetcher();
    },
    unsigned: (path, init?) => ask(ports.fetcher, path, init),
    signed: (method, uri, { body, key = KEYS.current, now, signal } = {}) =>
      ask(ports.fetcher, uri, { method, body, signal, headers: signRequest(key, { method, uri, body, now }) }),
    claim: (fields = {}) => pod.signed('POST', CLAIM_PATH, { body: JSON.stringify(claimOf(fields)), key: fields.key }),
    probe: async () => (await pod.signed('GET', PROBE_RUNTIME_PATH)).status,
    isReady: async () => (await pod.unsigned(READINESS_PATH)).status === 200,
    call: (path = '/', init?) => ask(ports.runtime, path, init),
    loads: async () => (await pod.call()).body.loads,
  };
  await pod.startRuntime();
  await pod.startFetcher();
  return pod;
}

/** Whether `promise` is still open after the pod has had time to answer another request. */
export async function isPending(promise, pod) {
  const other = pod.unsigned('/healthz').then(() => pod.unsigned('/healthz'));
  return Promise.race([promise.then(() => false), other.then(() => true)]);
}
