import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { listLibraries } from '../../infra/artifacts.js';

const root = fileURLToPath(new URL('../..', import.meta.url));
const LIBRARIES = listLibraries().map(({ name }) => name);
const INSTALL_TIMEOUT_MS = 300_000;

let scratch: string;
beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'isomer-libraries-'));
  for (const name of LIBRARIES) await run(join(root, 'packages', name), 'pnpm', 'pack', '--out', tarballOf(name));
}, INSTALL_TIMEOUT_MS);
afterAll(() => rm(scratch, { recursive: true, force: true }));

const tarballOf = (name) => join(scratch, `${name}.tgz`);
const readJson = async (...path) => JSON.parse(await readFile(join(...path), 'utf8'));

async function run(cwd, command, ...args) {
  // Launchers set NODE_PATH, through which a missing dependency could be found in the checkout.
  const env = { ...process.env, NODE_PATH: '', NODE_OPTIONS: '', FORCE_COLOR: '0' };
  try {
    return (await promisify(execFile)(command, args, { cwd, env, timeout: INSTALL_TIMEOUT_MS })).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

const install = (project, ...packages) =>
  run(project, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', '--ignore-scripts', ...packages);

async function createProject(name, ...libraries) {
  const project = join(scratch, name);
  await mkdir(project);
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2024', types: ['node'], noEmit: true };
  await writeFile(join(project, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
  await writeFile(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  const { devDependencies } = await readJson(root, 'package.json');
  await install(project, `@types/node@${devDependencies['@types/node']}`, ...libraries.map(tarballOf));
  return project;
}

/** Runs and type-checks `source`. Each `console.log` in it ends in a comment that says what it prints. */
async function checkExample(project, source) {
  const promised = [...source.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map(([, line]) => line);
  await writeFile(join(project, 'example.ts'), source);
  expect((await run(project, process.execPath, 'example.ts')).trim().split('\n')).toEqual(promised);
  await typeCheck(project);
}

const typeCheck = (project) => run(project, join(root, 'node_modules/.bin/tsc'));

describe.each(LIBRARIES)('@isomer/%s, installed alone from its tarball', (name) => {
  let project: string;
  let installed: string;
  beforeAll(async () => {
    project = await createProject(name, name);
    installed = join(project, 'node_modules/@isomer', name);
  }, INSTALL_TIMEOUT_MS);

  test('holds its build, licence and README, and brings no sibling or optional peer', async () => {
    expect((await readdir(installed)).sort()).toEqual(['LICENSE', 'README.md', 'dist', 'package.json']);
    expect(await readdir(join(project, 'node_modules/@isomer'))).toEqual([name]);
    expect(await readdir(join(project, 'node_modules'))).not.toContain('hono');
  });

  test(
    "its README's examples type-check and print what they promise",
    async () => {
      const { peerDependencies = {} } = await readJson(installed, 'package.json');
      const readme = await readFile(join(installed, 'README.md'), 'utf8');
      const examples = [...readme.matchAll(/```ts\n(.*?)```/gs)].map(([, source]) => source);
      expect(examples).not.toEqual([]);
      for (const source of examples) {
        for (const [peer, range] of Object.entries(peerDependencies)) {
          if (source.includes(`from '${peer}'`)) await install(project, `${peer}@${range}`);
        }
        await checkExample(project, source);
      }
    },
    INSTALL_TIMEOUT_MS,
  );

  test('its types catch a mistake', async () => {
    await writeFile(join(project, 'example.ts'), `import * as library from '@isomer/${name}';\nlibrary.missing;\n`);
    await expect(typeCheck(project)).rejects.toThrow("Property 'missing' does not exist");
  });
});

const SIGNED_RETRIES = `
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createNodeVerifier, createSigningFetch, deriveKey, keysFromMasters } from '@isomer/hmac-auth';
import { createRetryingFetch } from '@isomer/retry-transport';

// Each pause outlasts a signature.
let time = Date.now();
const now = () => time;
const sleep = async () => void (time += 600_000);

const verify = createNodeVerifier({ keys: keysFromMasters({ current: 'master' }, 'executor'), now });
const received: string[] = [];
const server = createServer(async (request, response) => {
  const result = await verify(request);
  received.push(result.ok ? String(result.body.bytes) : result.reason);
  response.writeHead(received.length < 3 ? 503 : 200).end();
});
await once(server.listen(0, '127.0.0.1'), 'listening');

const send = createRetryingFetch({ fetch: createSigningFetch({ key: deriveKey('master', 'executor'), now }), sleep });
const url = 'http://127.0.0.1:' + (server.address() as AddressInfo).port;
const response = await send(new Request(url, { method: 'POST', body: 'hello' }));
console.log(response.status, received.join()); // 200 hello,hello,hello
server.close();
`;

test(
  'a signing fetch inside a retrying one signs each attempt afresh',
  async () => checkExample(await createProject('together', 'hmac-auth', 'retry-transport'), SIGNED_RETRIES),
  INSTALL_TIMEOUT_MS,
);

const CONFORMING_DRIVER = `
import { openStore } from '@isomer/statestore';
import { storeConformance } from '@isomer/statestore/conformance';

const tests: (() => Promise<void>)[] = [];
storeConformance({
  test: (_name, run) => tests.push(run),
  open: (clock) => openStore({ driver: 'memory', clock, sweepMs: 0 }),
});
for (const run of tests) await run();
console.log(tests.length > 50); // true

// pg is loaded only on first use. This folder has no server's socket, so no connection is made.
await using store = openStore({ driver: 'postgres', dsn: 'postgres:///test?host=' + process.cwd() });
console.log(await store.ready().catch((error) => error.code + ' ' + error.cause.code)); // STORE_UNAVAILABLE ENOENT
`;

test(
  "the state store's conformance suite runs with no test framework, and its PostgreSQL driver loads",
  async () => checkExample(await createProject('conformance', 'statestore'), CONFORMING_DRIVER),
  INSTALL_TIMEOUT_MS,
);
