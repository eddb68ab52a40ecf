import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { startRig } from './rig.ts';

let rig;
beforeAll(async () => {
  rig = await startRig();
});
afterAll(() => rig.close());

test.each([
  ['series', 'billing'],
  ['history', 'billing'],
  ['history/019b76da-a800-7c3e-9f41-2d5a8b6e0c17', 'billing'],
  ['usage', 'billing'],
  ['invoices', 'billing'],
  ['workflows', 'workflow'],
  ['workflows/order', 'workflow'],
])('the page that reads %s says how to turn on %s', async (path, part) => {
  const replica = rig.replica();
  const { headers } = await replica.signIn({ token: 'of-root' });
  const answer = await replica.ask(`/api/namespaces/acme/${path}`, headers);
  expect(await answer.json()).toMatchObject({ code: 'TURNED_OFF', hint: expect.stringMatching(`${part}s?.enabled`) });
});
