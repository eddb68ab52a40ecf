// The resolver is the test's own: no name is looked up.
import { Lookups } from '@isomer/address-policy';
import { ManualClock } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';

const TIMEOUT_MS = 10_000;

function lookupsOn(threads) {
  const [clock, asked] = [new ManualClock(), []];
  const lookups = new Lookups(threads, clock, async (host) => {
    asked.push(host);
    if (host.startsWith('dead')) await clock.sleep(TIMEOUT_MS);
    if (!host.startsWith('good')) throw Object.assign(new Error(host), { code: 'EAI_AGAIN' });
    return [{ address: '192.0.2.1', family: 4 }];
  });
  const ask = (namespace, host) =>
    lookups
      .resolverFor(namespace)(host)
      .then(
        ([{ address }]) => address,
        ({ code }) => code,
      );
  return { clock, asked, ask };
}

test("a namespace's dead names take one thread, however many and however often", async () => {
  const { ask, asked } = lookupsOn(16);
  for (let n = 0; n < 100; n++) void ask('shop', `dead${n % 50}`);
  expect(await ask('bank', 'good')).toBe('192.0.2.1');
  expect(asked).toEqual(['dead0', 'good']);
  for (let n = 50; n < 512; n++) void ask('shop', `dead${n}`);
  expect(await ask('shop', 'one-more')).toBe('TOO_MANY_LOOKUPS');
});

test("with Node's four threads, one of the two that resolve stays free, and namespaces take turns", async () => {
  const { ask, asked, clock } = lookupsOn(4);
  for (const host of ['dead1', 'dead2']) void ask('shop', host);
  const good = ask('bank', 'good');
  expect(asked).toEqual(['dead1']);
  await clock.advance(TIMEOUT_MS);
  expect([await good, ...asked.slice(0, 2)]).toEqual(['192.0.2.1', 'dead1', 'good']);
});

test('a slow failure stands for a while, and a quick one does not', async () => {
  const { ask, asked, clock } = lookupsOn(4);
  const first = ask('shop', 'dead');
  await clock.advance(TIMEOUT_MS);
  await first;
  for (const host of ['dead', 'typo', 'typo']) expect(await ask('shop', host)).toBe('EAI_AGAIN');
  await clock.advance(30_000);
  void ask('shop', 'dead');
  expect(asked).toEqual(['dead', 'typo', 'typo', 'dead']);
});
