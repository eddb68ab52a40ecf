import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { LIMITS, listen, literal, startPod } from './harness.ts';

const credentials = { namespace: 'team', keyspace: 'carts', token: 'state-token' };
const grantsAt = (url, token = 'invoke-token') => ({ state: { url, ...credentials }, invoke: { url, token } });
const grants = grantsAt('http://127.0.0.1:1');

function hiddenFiles({ folders }) {
  const names = readdirSync(folders.code).filter((name) => name.startsWith('.'));
  for (const name of names) expect(statSync(join(folders.code, name)).mode & 0o777).toBe(0o444);
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folders.code, name), 'utf8')]));
}

test('a stock runtime finds its tokens in files beside the code', async () => {
  const pod = await startPod();
  await pod.claim({ grants });
  expect(hiddenFiles(pod)).toEqual({
    '.fission-state-token': JSON.stringify(credentials),
    '.isomer-invoke-token': 'invoke-token',
  });
  expect(JSON.stringify(await pod.loads()) + pod.fetcher.output).not.toContain('-token');
});

test('a shared pod has an invoke token for each function, and no state token', async () => {
  const pod = await startPod({ mode: 'shared' });
  for (const [id, uid] of Object.entries(['a', 'b', 'a'])) {
    await pod.claim({ id, function: { name: uid, namespace: 'team', uid }, grants: grantsAt('', `${uid}${id}`) });
  }
  expect(hiddenFiles(pod)).toEqual({ '.isomer-invoke-token.a': 'a2', '.isomer-invoke-token.b': 'b1' });
});

test('our runtime is handed both tokens, and only the state token is a file', async () => {
  const pod = await startPod({ ownRuntime: true });
  const url = await listen(({ headers }, response) => {
    response.setHeader('x-fission-state-version', 1).end(headers.authorization ?? headers['x-isomer-function-token']);
  });
  const source = `module.exports = async ({ state, invoke }) =>
    ({ status: 200, body: [await state.get('k', { as: 'text' }), await (await invoke('other')).text()] });`;
  await pod.claim({ limits: LIMITS, code: literal(source, 'index.js'), grants: grantsAt(url) });
  expect((await pod.call()).body).toEqual(['Bearer state-token', 'invoke-token']);
  expect(Object.keys(hiddenFiles(pod))).toEqual(['.fission-state-token']);
});
