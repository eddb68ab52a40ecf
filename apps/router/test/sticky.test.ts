import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import { affinityOf, preferred } from '../src/queue/affinity.ts';
import { Instance } from '../src/queue/instance.ts';
import { startAsyncHarness } from './support/async-harness.ts';

const stickyBy = (source, name) => ({ state: { sticky: { source, name } } });
const instances = (count) =>
  Array.from({ length: count }, (_, n) => new Instance({ id: `pod-${n}`, host: 'h', port: 1, slots: 1 }));
const keys = Array.from({ length: 4000 }, (_, n) =>
  affinityOf({ spec: stickyBy('queryparam', 'u') }, {}, `?u=user-${n}`),
);

test('keys spread evenly, and only those of an instance that is busy or gone move', () => {
  const all = instances(4);
  const before = keys.map((key) => preferred(all, key));
  for (const instance of all)
    expect(Math.abs(before.filter((each) => each === instance).length - 1000)).toBeLessThan(120);
  all[1].running = 1;
  const after = keys.map((key) => preferred(all, key));
  expect(after.includes(all[1])).toBe(false);
  expect(after.every((instance, n) => instance === before[n] || before[n] === all[1])).toBe(true);
});

test('routers agree on where a key goes, for asynchronous calls too', async () => {
  await using h = await startAsyncHarness();
  const fn = await h.recorder(undefined, stickyBy('header', 'X-User'));
  const addresses = await Promise.all(['a', 'b', 'c'].map((id) => h.instance((_, res) => res.end(id), { id })));
  await h.executor.announce(fn.fn, addresses);
  const second = await h.startRouter();
  const owners = new Set();
  for (let user = 0; user < 12; user++) {
    const options = { headers: { 'x-user': `user-${user}` } };
    const { text: owner } = await h.call(fn.path, options);
    await eventually(async () => expect((await second.call(fn.path, options)).text).toBe(owner));
    await h.becomes(await fn.enqueue(options), { response: { body: btoa(owner) } });
    owners.add(owner);
  }
  expect(owners.size).toBe(3);
});
