// A builder pod's two servers, on loopback. e2e/cluster/builds.test.ts has the pods.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { addAbortSignal, PassThrough } from 'node:stream';
import { json, text } from 'node:stream/consumers';
import { packDirectory, unpack } from '@isomer/archive';
import { OUTPUT_END, OUTPUT_START } from '@isomer/protocol/builder-pod';
import { systemClock } from '@isomer/service';
import { afterAll, describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { createBuildsServer } from '../../fetcher/src/builds/server.ts';
import { createAgent } from '../src/drivers/pods/agent/server.ts';
import { CommandOutput } from '../src/drivers/pods/output.ts';
import { PodClient } from '../src/drivers/pods/pod-client.ts';
import { endOf } from '../src/drivers/pods/pod-state.ts';
import { buildIn, clearScratch } from '../src/drivers/pods/steps.ts';

const KEYS = { builder: randomBytes(32), fetcher: randomBytes(32) };
const COPY = 'cp -RP "$SRC_PKG" "$DEPLOY_PKG"';
const scratch = mkdtempSync(join(tmpdir(), 'isomer-pod-build-'));
afterAll(() => rmSync(scratch, { recursive: true }));

/** Builds a source that has only `build.sh`, which is not marked executable. */
async function build(
  script,
  { keys = KEYS, command = ['./build.sh'], onOutput = (_text, _root) => {}, agent = createAgent } = {},
) {
  const root = mkdtempSync(join(scratch, 'pod-'));
  const [packages, state, source] = ['packages', 'state', 'source'].map((name) => join(root, name));
  for (const folder of [packages, state, source]) mkdirSync(folder);
  writeFileSync(join(source, 'build.sh'), `#!/bin/sh\n${script}\n`);
  await packDirectory(source, {}, `${source}.zip`);
  const log = new PassThrough();
  const servers = [
    agent({ key: KEYS.builder, folder: packages, variables: { PATH: process.env.PATH }, log }),
    createBuildsServer(KEYS.fetcher, { packages, state }),
  ];
  await Promise.all(servers.map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
  const [builder, fetcher] = servers.map((server) => server.address().port);
  const { signal } = new AbortController();
  const outcome = { output: '', result: join(root, 'result'), error: undefined };
  const site = {
    pod: new PodClient({ host: '127.0.0.1', ports: { builder, fetcher } }, keys, signal),
    packagesFolder: packages,
    openLog: (stopping) => addAbortSignal(stopping, log),
    storage: { upload: async (file) => copyFileSync(file, outcome.result) },
    clock: systemClock,
  };
  const content = { literal: readFileSync(`${source}.zip`, 'base64') };
  const output = (text) => {
    outcome.output += text;
    onOutput(text, root);
  };
  const job = { pkg: { metadata: {} }, command, source: { content }, maxBytes: 2 ** 20, signal, output };
  outcome.error = await buildIn(site, job).catch((error) => error);
  for (const server of servers) server.close().closeAllConnections();
  return outcome;
}

test('output arrives while the command runs, and the result keeps its links', async () => {
  const { output, result, error } = await build(
    `echo waiting; until [ -e ../../go ]; do sleep 0.01; done; printf built | tee made; ln -s made link; ${COPY}`,
    { onOutput: (_, root) => writeFileSync(join(root, 'go'), '') },
  );
  expect({ output, error }).toEqual({ output: 'waiting\nbuilt\n', error: undefined });
  await unpack(result, `${result}.d`);
  expect([readlinkSync(`${result}.d/link`), readFileSync(`${result}.d/link`, 'utf8')]).toEqual(['made', 'built']);
});

test('a result that is one file is stored as it is', async () => {
  expect(readFileSync((await build('printf binary >"$DEPLOY_PKG"')).result, 'utf8')).toBe('binary');
});

test.each([
  ['a command that fails', 'echo no >&2; exit 3', {}, 'BUILD_FAILED', 'no\n./build.sh ended with code 3.'],
  ['one that is killed', 'kill -9 $$', {}, 'BUILD_FAILED', 'probably ran out of memory'],
  ['one that is missing', '', { command: ['nonesuch'] }, 'BUILD_FAILED', 'nonesuch cannot be started'],
  ['no result', 'true', {}, 'BUILD_FAILED', 'left nothing at $DEPLOY_PKG'],
  ['a large result', `head -c 1100000 /dev/zero >big; ${COPY}`, {}, 'BUILD_TOO_LARGE', 'limit of 1 MiB'],
  ['a link out of the volume', `ln -s ../../state out; ${COPY}`, {}, 'BUILD_FAILED', '"out" of the result is a link'],
  ['a result that is such a link', 'ln -s ../state "$DEPLOY_PKG"', {}, 'BUILD_FAILED', 'is a link that leaves'],
  ['the wrong key for files', COPY, { keys: { ...KEYS, fetcher: KEYS.builder } }, 'BUILDER_UNAVAILABLE', '401'],
  ['the wrong key to build', COPY, { keys: { ...KEYS, builder: KEYS.fetcher } }, 'BUILDER_UNAVAILABLE', 'its key'],
])('%s ends the build', async (_, script, options, code, words) => {
  const { output, error } = await build(script, options);
  expect([error.code, output + error.message]).toEqual([code, expect.stringContaining(words)]);
});

describe("a builder that works as Fission's does", () => {
  /** It reads standard error only after standard output. `wordsOf` makes a program and its arguments of the command. */
  const stockAgent =
    (wordsOf) =>
    ({ folder, variables, log }) =>
      createServer(async (request, response) => {
        const [program, ...args] = wordsOf((await json(request)).command);
        const env = { ...variables, SRC_PKG: join(folder, 'source'), DEPLOY_PKG: join(folder, 'made') };
        const reply = (status, buildLogs) =>
          response.writeHead(status).end(JSON.stringify({ artifactFilename: 'made', buildLogs }));
        const child = spawn(program, args, { cwd: env.SRC_PKG, env });
        if (await once(child, 'spawn').then(() => false, Boolean))
          return reply(500, 'error building source package: error starting cmd: no such file or directory\n');
        const closed = once(child, 'close');
        let output = (await text(child.stdout)) + (await text(child.stderr));
        const [code] = await closed;
        if (code) output += `error waiting for cmd "${program}": exit status ${code}\n`;
        log.write(`${OUTPUT_START}\n${output}${OUTPUT_END}\n`);
        reply(code ? 500 : 200, output);
      });
  const agent = stockAgent((command) => command.split(' '));

  test('finishes a command that writes 10 MB to standard error', async () => {
    const { output, error } = await build(`yes ${'x'.repeat(999)} | head -n 10000 >&2; ${COPY}`, { agent });
    expect([output.length, error]).toEqual([10_000_000, undefined]);
  });

  test("keeps the order of the two outputs, and names the user's program when that fails", async () => {
    const { output } = await build('echo one >&2; echo two; exit 3', { agent });
    expect(output).toBe('one\ntwo\nerror waiting for cmd "./build.sh": exit status 3\n');
  });

  test('is given the bare command if it can start no other', async () => {
    const { output, error } = await build(`echo ran; ${COPY}`, { agent: stockAgent((command) => [command]) });
    expect({ output, error }).toEqual({ output: 'ran\n', error: undefined });
  });
});

test('archives that a killed service had in transit are removed, and nothing else', async () => {
  const folder = mkdtempSync(join(scratch, 'tmp-'));
  for (const name of ['isomer-build-abc/archive', 'other']) mkdirSync(join(folder, name), { recursive: true });
  await clearScratch(folder);
  expect(readdirSync(folder)).toEqual(['other']);
});

describe("the command's output", () => {
  const VARIABLES = '{"level":"info","ts":"now","logger":"builder","caller":"builder.go:284","env":["NPM_TOKEN=x"]}';
  const line = fc.string({ unit: 'grapheme' }).filter((text) => !text.includes('\n'));

  test("is passed on once, without the builder's own lines, however the log is cut and wherever it breaks off", async () => {
    const property = fc.asyncProperty(fc.array(line), fc.nat(), fc.nat(), fc.nat(8), async (lines, at, end, size) => {
      const mixed = lines.toSpliced(at % (lines.length + 1), 0, VARIABLES);
      const whole = Buffer.from(`${['starting', OUTPUT_START, ...mixed, OUTPUT_END, 'done'].join('\n')}\n`);
      const log = whole.subarray(0, end % (2 * whole.length));
      const copy = lines.map((text) => `${text}\n`).join('');
      let printed = '';
      const output = new CommandOutput((text) => (printed += text), systemClock);
      output.follow(async function* () {
        for (let start = 0; start < log.length; start += size + 1) yield log.subarray(start, start + size + 1);
      });
      await output.finish(copy);
      expect(printed).toBe(copy);
    });
    await fc.assert(property);
  });
});

test.each([
  [{ reason: 'Evicted', message: 'Usage of EmptyDir volume "packages" exceeds the limit "4Gi". ' }, 'BUILD_TOO_LARGE'],
  [{ reason: 'Evicted', message: 'Container builder exceeded its local ephemeral storage limit' }, 'BUILD_TOO_LARGE'],
  [{ reason: 'Evicted', phase: 'Failed', message: 'The node was low on resource: memory.' }, 'BUILDER_UNAVAILABLE'],
  [{ containerStatuses: [{ lastState: { terminated: { reason: 'OOMKilled' } } }] }, 'BUILD_FAILED'],
  [{ phase: 'Succeeded' }, 'BUILD_TOO_LARGE'],
  [{ phase: 'Succeeded', conditions: [{ type: 'DisruptionTarget', status: 'True' }] }, 'BUILDER_UNAVAILABLE'],
  [{ phase: 'Running' }, undefined],
])('a pod with the status %j means %s', (status, code) => {
  expect(endOf({ metadata: {}, status })?.code).toBe(code);
});
