import { Agent } from 'node:http';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { LEASE_MS } from '../../apps/router/src/quotas/ledger.ts';
import { startHarness } from '../../apps/router/test/support/harness.ts';
import { busiestMinute, PATIENCE_MS, simulate } from '../../apps/router/test/support/quota-simulation.ts';
import { startRedis } from './redis.ts';

let redis;
beforeAll(async () => {
  redis = await startRedis();
}, 300_000);
afterAll(() => redis?.kill());

describe('three simulated routers', () => {
  test.each([5, 300])('under a flood, start exactly %i calls in the busiest minute', async (callsPerMinute) => {
    await using sim = simulate(redis.url, { callsPerMinute }, { seed: callsPerMinute });
    sim.traffic(Math.max(2, callsPerMinute / 18), 50);
    await sim.run(64_000);
    expect(busiestMinute(sim.seen.starts)).toBe(callsPerMinute);
    expect(sim.seen.starts.length).toBeGreaterThan(callsPerMinute);
    expect(sim.seen.exchanges).toBeLessThan(200);
  });

  test.each([
    [{ concurrentCalls: 1 }, 1],
    [{ concurrentCalls: 2, callsPerMinute: 10_000 }, 2],
    [{ concurrentCalls: 20 }, 3],
  ])('under a flood, keep to %j, and each gets its part', async (limits, seed) => {
    await using sim = simulate(redis.url, limits, { seed });
    // The first takes everything before the others have a call.
    sim.traffic(40 * limits.concurrentCalls, 100, sim.routers.slice(0, 1));
    await sim.run(300);
    sim.traffic(20 * limits.concurrentCalls, 100, sim.routers.slice(1));
    await sim.run(3000);
    const { starts, mostRunning, longestWaitMs } = sim.seen;
    expect(mostRunning).toBe(limits.concurrentCalls);
    // Slots that never stood idle would run 66 calls each.
    expect(starts.length).toBeGreaterThan(30 * limits.concurrentCalls);
    for (const router of sim.routers) expect(router.starts).toBeGreaterThan(starts.length / 6);
    expect(longestWaitMs).toBeLessThan(PATIENCE_MS + 75);
  });

  test('give a caller who goes from one to the next the only slot, and each of five tokens', async () => {
    await using sim = simulate(redis.url, { concurrentCalls: 1, callsPerMinute: 5 });
    const outcomes = [];
    for (let turn = 0; turn < 8; turn++) {
      let started;
      void sim.routers[turn % 3].call(0).then((outcome) => {
        started = outcome;
      });
      while (started === undefined) await sim.run(5);
      outcomes.push(started);
    }
    expect(outcomes).toEqual([true, true, true, true, true, false, false, false]);
  });

  test('refuse nothing within the quotas, and ask Redis seldom', async () => {
    await using sim = simulate(redis.url, { concurrentCalls: 100, callsPerMinute: 60_000 }, { seed: 4 });
    sim.traffic(200, 50);
    await sim.run(10_000);
    expect(sim.seen.refusals).toBe(0);
    expect(sim.seen.exchanges).toBeLessThan(sim.seen.starts.length / 50);
  });

  test("get a dead router's slot when its lease ends, and a stopping or idle one's before", async () => {
    await using sim = simulate(redis.url, { concurrentCalls: 1 }, { routers: 4 });
    const [dead, stopping, idle, last] = sim.routers;
    const startsOn = async (router) => (await Promise.all([router.call(1), sim.run(400)]))[0];
    expect(await startsOn(dead)).toBe(true);
    dead.isDead = true;
    expect(await startsOn(stopping)).toBe(false);
    await sim.run(LEASE_MS - 800);
    expect(await startsOn(stopping)).toBe(true);
    await Promise.all([stopping.allowance.close(), sim.run(50)]);
    stopping.isDead = true;
    expect(await startsOn(idle)).toBe(true);
    await sim.run(12_000);
    idle.isDead = true;
    expect(await startsOn(last)).toBe(true);
  });

  test("get a dead router's slot, and the next minute's tokens, on time after Redis's clock is set back", async () => {
    await using sim = simulate(redis.url, { concurrentCalls: 1, callsPerMinute: 20 }, { routers: 2 });
    const [dead, other] = sim.routers;
    const startsOn = async (router) => (await Promise.all([router.call(1), sim.run(400)]))[0];
    expect(await startsOn(dead)).toBe(true);
    dead.isDead = true;
    sim.skew.ms = -3_600_000;
    expect(await startsOn(other)).toBe(false);
    await sim.run(LEASE_MS);
    expect(await startsOn(other)).toBe(true);
    while (await startsOn(other));
    await sim.run(63_000);
    const before = other.starts;
    while (await startsOn(other));
    expect(other.starts - before).toBe(20);
  });

  test('serve a tenant at once that one of them had dropped for a moment', async () => {
    await using sim = simulate(redis.url, { concurrentCalls: 1 }, { routers: 1 });
    const [router] = sim.routers;
    void router.call(40_000);
    await sim.run(40_100);
    await Promise.all([router.allowance.close(), sim.run(50)]);
    router.openAllowance();
    expect((await Promise.all([router.call(1), sim.run(400)]))[0]).toBe(true);
  });

  test.each([
    [1, 10],
    [3, 15],
  ])('of which %i have lost Redis, start %i calls where callsPerMinute is 5', async (lost, calls) => {
    await using sim = simulate(redis.url, { callsPerMinute: 5 });
    for (const router of sim.routers.slice(0, lost)) router.setUp(false);
    sim.traffic(10, 50);
    await sim.run(5000);
    expect(sim.seen.starts).toHaveLength(calls);
  });

  test('allow concurrentCalls once more for each router that has lost Redis, until it is back', async () => {
    await using sim = simulate(redis.url, { concurrentCalls: 4 }, { seed: 5 });
    sim.traffic(40, 400);
    await sim.run(500);
    for (const [lost, router] of sim.routers.entries()) {
      router.setUp(false);
      await sim.run(lost < 2 ? LEASE_MS + 500 : 500);
      expect(sim.seen.mostRunning).toBe(4 * Math.min(3, lost + 2));
    }
    for (const router of sim.routers) router.setUp(true);
    await sim.run(800);
    sim.seen.mostRunning = 0;
    await sim.run(1000);
    expect(sim.seen.mostRunning).toBe(4);
  });
});

describe('two real routers', () => {
  let [h, routers] = [];
  const held = [];
  const hold = (req, res) => (req.url === '/?hold' ? held.push(res) : res.end());
  const statusesOf = (replies) => replies.map(({ status }) => status).sort();
  const shared = (value, which = routers) =>
    eventually(async () => {
      for (const router of which) expect(await router.metrics()).toContain(`isomer_router_quotas_shared ${value}`);
    });
  const scriptsRun = async () =>
    [...(await redis.command('info', 'commandstats')).matchAll(/cmdstat_eval\w*:calls=(\d+)/g)].reduce(
      (sum, [, calls]) => sum + Number(calls),
      0,
    );

  /** Holds a call on the first router, and resolves to what each then answers to another. */
  async function besideOneCall() {
    const first = routers[0].call('/one?hold');
    await eventually(() => expect(held).toHaveLength(1));
    const statuses = [(await routers[0].call('/one')).status, (await routers[1].call('/one')).status];
    held.pop().end();
    expect((await first).status).toBe(200);
    return statuses;
  }

  beforeAll(async () => {
    h = await startHarness({ FISSION_TENANCY_MODE: 'dynamic' });
    const quotas = {
      one: { concurrentCalls: 1 },
      five: { callsPerMinute: 5 },
      ample: { callsPerMinute: 1_000_000, concurrentCalls: 100 },
    };
    for (const [namespace, limits] of Object.entries(quotas)) {
      await h.setTenant(namespace, { trusted: true, quotas: limits });
      await h.serve({ relativeurl: `/${namespace}` }, hold, { namespace });
    }
    // Twice the usual patience, for a busy machine.
    const variables = { ROUTER_REDIS_URL: redis.url, ROUTER_REDIS_PATIENCE_MS: '500' };
    routers = [await h.startRouter(variables), await h.startRouter(variables)];
    await shared(1);
  });
  afterAll(() => h?.close());

  test('share the calls of a minute', async () => {
    const replies = await Promise.all(Array.from({ length: 12 }, (_, index) => routers[index % 2].call('/five')));
    expect(statusesOf(replies)).toEqual([...Array(5).fill(200), ...Array(7).fill(429)]);
  });

  test('pass one slot between them', async () => {
    for (let turn = 0; turn < 6; turn++) expect((await routers[turn % 2].call('/one')).status).toBe(200);
    expect(await besideOneCall()).toEqual([429, 429]);
  });

  test('make 600 calls with few commands', async () => {
    const agent = new Agent({ keepAlive: true });
    const before = await scriptsRun();
    const caller = async (_, index) => {
      for (let turn = 0; turn < 60; turn++)
        expect((await routers[index % 2].call('/ample', { agent })).status).toBe(200);
    };
    await Promise.all(Array.from({ length: 10 }, caller));
    agent.destroy();
    const commands = (await scriptsRun()) - before;
    expect(commands).toBeGreaterThan(0);
    expect(commands).toBeLessThan(60);
  });

  test('take back the slot of a caller who left while waiting for it', async () => {
    const first = routers[0].call('/one?hold');
    await eventually(() => expect(held).toHaveLength(1));
    await expect(routers[1].call('/one?hold', { signal: AbortSignal.timeout(100) })).rejects.toThrow();
    held.shift().end();
    await first;
    await eventually(async () => expect((await routers[1].call('/one')).status).toBe(200));
    held.length = 0;
  });

  test.each([
    ['is killed', () => redis.kill(), () => redis.start()],
    ['hangs', () => redis.hang(), () => redis.resume()],
    [
      'is full',
      () => redis.command('config', 'set', 'maxmemory', '1'),
      () => redis.command('config', 'set', 'maxmemory', '0'),
    ],
  ])('each apply the quota alone while Redis %s, and share it again afterwards', async (_, fail, recover) => {
    // A router that has just been short refuses without waiting, until Redis next answers it.
    await eventually(async () => {
      for (const router of routers) expect((await router.call('/one')).status).toBe(200);
    });
    await fail();
    // Only one of them has the slot, so the other meets the failure with a call waiting.
    for (const router of routers) expect((await router.call('/one')).status).toBe(200);
    await shared(0);
    expect(await besideOneCall()).toEqual([429, 200]);
    await recover();
    await shared(1);
    expect(await besideOneCall()).toEqual([429, 429]);
  });

  test('start and serve with a wrong password', async () => {
    const router = await h.startRouter({ ROUTER_REDIS_URL: redis.url.replace('@', 'x@') });
    expect((await router.call('/one')).status).toBe(200);
    await shared(0, [router]);
  });
});
