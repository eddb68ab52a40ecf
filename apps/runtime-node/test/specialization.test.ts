import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { takeSettings } from '../src/settings.ts';
import { folderWith, serve, startRuntime } from './harness.ts';

const ECHO = 'module.exports = ({ request }) => ({ status: 200, body: request.url })';

test('happens once, and no call is served before it', async () => {
  const runtime = await startRuntime();
  const folder = folderWith({ 'index.js': ECHO });
  expect(await runtime.call()).toMatchObject({ status: 503, headers: { 'x-isomer-refused': 'gone' } });
  for (const body of ['', 'null', '{}', '{"filepath":"/a","isomer":{}}']) {
    expect(await runtime.call('/v2/specialize', { body })).toMatchObject({
      status: 400,
      text: expect.stringContaining('filepath'),
    });
  }
  expect((await runtime.specialize(join(folder, 'none'))).json.message).toMatch(/^There is no code at /);
  const replies = await Promise.all([runtime.specialize(folder), runtime.specialize(folder)]);
  expect(replies.map(({ status }) => status).sort()).toEqual([202, 400]);
  expect((await runtime.call('/probe')).text).toBe('/probe');
  expect((await runtime.call('/specialize')).text).toBe('/specialize');
});

test("with a control token, the platform's paths are the function's for everyone else", async () => {
  const runtime = await startRuntime({ variables: { ISOMER_CONTROL_TOKEN: 'right' } });
  const folder = folderWith({ 'index.js': ECHO });
  const [right, wrong] = ['right', 'wrong'].map((token) => ({ headers: { 'x-isomer-control': token } }));
  expect((await runtime.specialize(folder)).status).toBe(503);
  expect((await runtime.specialize(folder, wrong)).status).toBe(503);
  expect((await runtime.call('/probe', right)).status).toBe(204);
  expect((await runtime.specialize(folder, right)).status).toBe(202);
  expect((await runtime.call('/probe', right)).status).toBe(204);
  expect((await runtime.call('/probe', wrong)).text).toBe('/probe');
  expect((await runtime.specialize(folder)).text).toBe('/v2/specialize');
});

test('without a control token, only a request from 127.0.0.1 specializes', async () => {
  const runtime = await startRuntime({ variables: { USERFUNCVOL: folderWith({ user: ECHO }) } });
  const fromElsewhere = () => runtime.call('/specialize', { body: '', localAddress: '127.0.0.6' });
  expect((await fromElsewhere()).status).toBe(503);
  expect((await runtime.call('/specialize', { body: '' })).status).toBe(202);
  expect((await fromElsewhere()).text).toBe('/specialize');
});

test('the variable that Kubernetes sets for a Service named "runtime" is not taken for the port', () => {
  expect(takeSettings({ RUNTIME_PORT: 'tcp://10.96.0.7:80' }).port).toBe(8888);
});

test("the function loads with its variables, and without the runtime's", async () => {
  const directories = { ISOMER_SECRETS_DIR: folderWith(), ISOMER_CONFIGS_DIR: folderWith() };
  const runtime = await serve('const body = { ...process.env }; module.exports = () => ({ status: 200, body })', {
    variables: { ISOMER_CONTROL_TOKEN: 'token', USERFUNCVOL: '/none', A: 'old', ...directories },
    headers: { 'x-isomer-control': 'token' },
    isomer: { env: { A: 'é\n=' } },
  });
  expect((await runtime.call()).json).toEqual({ A: 'é\n=', PWD: runtime.folder, ...directories });
});

test('/secrets and /configs are read from the folders that stand in for them', async () => {
  const code = `
    import fs, { readFileSync, createReadStream, existsSync } from 'node:fs';
    import { readFile, readdir, open } from 'node:fs/promises';
    import { createRequire } from 'node:module';
    import { text } from 'node:stream/consumers';
    import { promisify } from 'node:util';
    const key = '/secrets/default/db/key';
    const file = await open(key);
    const body = {
      reads: [readFileSync(key), await promisify(fs.readFile)(key), await readFile(new URL('file://' + key)),
        await text(createReadStream(Buffer.from(key))), await file.readFile(), readFileSync('//secrets/./default/db/key'),
        readFileSync(fs.realpathSync(key))].map(String),
      listed: await readdir('/configs'),
      required: createRequire(import.meta.url)('/configs/default/app/a.json'),
      exists: [existsSync(key), await promisify(fs.exists)(key), existsSync('/secretsdefault'), existsSync('/secrets/../outside')],
    };
    await file.close();
    export default () => ({ status: 200, body });`;
  const folder = folderWith({ 's/default/db/key': 'shh', 'c/default/app/a.json': '[1]', outside: '', sdefault: '' });
  const variables = { ISOMER_SECRETS_DIR: join(folder, 's'), ISOMER_CONFIGS_DIR: join(folder, 'c') };
  expect((await (await serve(code, { variables })).call()).json).toEqual({
    reads: Array(7).fill('shh'),
    listed: ['default'],
    required: [1],
    exists: [true, true, false, false],
  });
});

test('warming up prints nothing, leaves nothing, and needs no temporary folder', async () => {
  const folder = folderWith();
  for (const TMPDIR of [folder, join(folder, 'none')]) {
    const runtime = await serve(ECHO, { variables: { TMPDIR, USERFUNCVOL: folder } });
    await runtime.stop();
    expect(runtime.output).toEqual({ stdout: `isomer runtime listening on port ${runtime.port}\n`, stderr: '' });
  }
  expect(readdirSync(folder)).toEqual([]);
});

test('a port that is no number, or is taken, stops the start with the reason', async () => {
  await expect(startRuntime({ variables: { RUNTIME_PORT: 'http' } })).rejects.toThrow(/RUNTIME_PORT must be a number/);
  const { port } = await startRuntime();
  await expect(startRuntime({ variables: { RUNTIME_PORT: String(port) } })).rejects.toThrow(/EADDRINUSE/);
});
