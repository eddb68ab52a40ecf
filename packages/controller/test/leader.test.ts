import { setTimeout as delay } from 'node:timers/promises';
import { leases } from '@isomer/api';
import { aborted, silentLogger } from '@isomer/service';
import { eventually, ManualClock } from '@isomer/service/testing';
import { expect, jest, test } from '@jest/globals';
import { electLeader, type KubeClient } from '../src/index.ts';
import { defer, ref, startCluster } from './support/fixtures.ts';

const POLL_MS = 2000;

/** Each contender has its own clock, as each machine has. */
function contend(client: KubeClient, identity: string, lead = aborted, clock = new ManualClock()) {
  const terms: AbortSignal[] = [];
  let asleep = false;
  const sleep = clock.sleep.bind(clock);
  clock.sleep = (ms, signal) => {
    asleep = true;
    return sleep(ms, signal).finally(() => {
      asleep = false;
    });
  };
  const election = electLeader(client, { ...ref('lock'), identity, clock, log: silentLogger }, (signal) => {
    terms.push(signal);
    return lead(signal);
  });
  defer(() => election.stop());
  const settled = () => eventually(() => expect(asleep).toBe(true));

  /** Lets the contender make this many more attempts. */
  async function poll(times = 1) {
    for (let i = 0; i < times; i++) {
      await settled();
      await clock.advance(POLL_MS);
    }
    await settled();
  }
  return { election, terms, clock, poll };
}

const readLease = async (client: KubeClient) => (await client.get(leases, ref('lock')))?.spec;

test('of several that start together one leads, and goes on leading while it renews', async () => {
  const { client } = await startCluster();
  const all = ['a', 'b', 'c'].map((identity) => contend(client, identity));
  for (let i = 0; i < 12; i++) await Promise.all(all.map(({ poll }) => poll()));

  expect(all.flatMap(({ terms }) => terms).map((signal) => signal.aborted)).toEqual([false]);
  expect(all.filter(({ election }) => election.isLeader)).toHaveLength(1);
  expect(await readLease(client)).toMatchObject({ leaseTransitions: 0, renewTime: '2026-01-01T00:00:24.000000Z' });
});

test('a leader that stops keeps the Lease until its work has ended, then hands over at once', async () => {
  const { client } = await startCluster();
  const work = Promise.withResolvers<void>();
  const first = contend(client, 'first', () => work.promise);
  await first.poll(0);
  const second = contend(client, 'second');

  const stopped = first.election.stop();
  expect(first.terms[0]?.aborted).toBe(true);
  for (let i = 0; i < 10; i++) await Promise.all([first.poll(), second.poll()]);
  expect(second.terms).toEqual([]);

  work.resolve();
  await stopped;
  await second.poll();
  expect(second.election.isLeader).toBe(true);
  expect(await readLease(client)).toMatchObject({ holderIdentity: 'second', leaseTransitions: 1 });
});

test('a leader gives the Lease up though a renewal lands in the middle of that', async () => {
  const { client, admin } = await startCluster();
  const { election, poll } = contend(client, 'first');
  await poll(0);
  const replace = client.replace.bind(client);
  jest.spyOn(client, 'replace').mockImplementationOnce(async (...release) => {
    await admin.patch(leases, ref('lock'), { spec: { renewTime: '2026-01-01T00:00:02.000000Z' } });
    return replace(...release);
  });
  await election.stop();
  expect(await readLease(admin)).toMatchObject({ holderIdentity: '' });
});

test('a contender that stops while its claim is on the way does not leave its name behind', async () => {
  const { client, admin } = await startCluster();
  const [sent, arrived] = [Promise.withResolvers<void>(), Promise.withResolvers<unknown>()];
  // As a request does, it fails at once when it is cut, and arrives all the same.
  jest.spyOn(client, 'create').mockImplementationOnce((kind, lease, { signal }) => {
    sent.resolve();
    arrived.resolve(delay(50).then(() => admin.create(kind, lease)));
    return Promise.race([arrived.promise, aborted(signal).then(() => signal.throwIfAborted())]);
  });
  const { election, terms } = contend(client, 'brief');
  await sent.promise;
  await Promise.all([election.stop(), arrived.promise]);
  expect([terms, (await readLease(admin))?.holderIdentity]).toEqual([[], '']);
});

test('a leader that is cut off steps down before a rival can take over, however wrong their clocks are', async () => {
  const { client, admin, proxy } = await startCluster();
  const leader = contend(client, 'leader');
  await leader.poll(0);
  const rival = contend(admin, 'rival', aborted, new ManualClock(Date.UTC(2040, 0)));
  await rival.poll(0);

  proxy.goSilent();
  await leader.clock.advance(9999);
  expect(leader.election.isLeader).toBe(true);
  await leader.clock.advance(1);
  expect(leader.terms[0]?.reason).toMatchObject({ code: 'NOT_LEADER' });

  await rival.poll(7);
  expect(rival.election.isLeader).toBe(false);
  await rival.poll();
  expect(rival.election.isLeader).toBe(true);
  proxy.recover();
  proxy.cut();
});

test('a short outage does not end a term; after a long one, a new term begins', async () => {
  const { client, proxy } = await startCluster();
  const { election, terms, poll } = contend(client, 'only');
  await poll(0);
  proxy.goDown();
  await poll(2);
  proxy.recover();
  await poll(5);
  expect(terms.map((signal) => signal.aborted)).toEqual([false]);

  proxy.goDown();
  await poll(5);
  expect(election.isLeader).toBe(false);
  proxy.recover();
  await poll();
  expect(terms.map((signal) => signal.aborted)).toEqual([true, false]);
});

test('a leader that finds another name on the Lease steps down, and leaves that name there', async () => {
  const { client } = await startCluster();
  const { election, poll } = contend(client, 'first');
  await poll(0);
  await client.patch(leases, ref('lock'), { spec: { holderIdentity: 'usurper' } });
  await poll();
  expect(election.isLeader).toBe(false);
  await election.stop();
  expect(await readLease(client)).toMatchObject({ holderIdentity: 'usurper' });
});

test('a leader whose work fails gives the Lease up, and contends again', async () => {
  const { client } = await startCluster();
  const { terms, poll } = contend(client, 'only', async () => {
    if (terms.length === 1) throw new Error('oops');
  });
  await eventually(async () => expect((await readLease(client))?.holderIdentity).toBe(''));
  await eventually(async () => {
    await poll();
    expect(terms.map((signal) => signal.aborted)).toEqual([true, false]);
  });
});
