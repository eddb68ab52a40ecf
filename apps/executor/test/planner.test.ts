import { silentLogger } from '@isomer/service';
import { ManualClock } from '@isomer/service/testing';
import { expect, jest, test } from '@jest/globals';
import * as fc from 'fast-check';
import { deal } from '../src/deal.ts';
import { Capacity } from '../src/fleet/capacity.ts';
import { Planner } from '../src/planner.ts';
import { templateFor } from '../src/revisions/revision.ts';
import { TenantLimits } from '../src/tenants/limits.ts';
import { fixedStandings } from '../src/tenants/namespaces.ts';
import { environment, OWN } from './support/objects.ts';

const settings = { EXECUTOR_MAX_INSTANCES: 10, EXECUTOR_MAX_SPARES: 10, EXECUTOR_TENANT_SHARE_PERCENT: 50 };

/** Every namespace but `own` has a tenant, and each has one Environment with a pool of 2. */
function setUp({ idleMs = 0, hasSpares = () => false } = {}) {
  const clock = new ManualClock();
  const createdAt = (name) => new Date(name === 'new' ? start : start - 3_600_000).toISOString();
  const start = clock.now();
  const tenantOf = (name) => ({ isTrusted: name === 'own', createdAt: createdAt(name), quotas: {} });
  const standings = { ...fixedStandings(), tenantOf };
  const limits = new TenantLimits(standings, settings);
  const capacity = new Capacity(10, { limitOf: (name) => limits.instances(name), onUsage() {} });
  const driver = { templateFor: jest.fn(templateFor), setPools: jest.fn(), hasSpares };
  const environmentsIn = (namespace) => [
    { ...environment(OWN, { poolsize: 2 }), metadata: { namespace, uid: namespace } },
  ];
  const planner = new Planner({
    driver,
    standings,
    limits,
    capacity,
    clock,
    log: silentLogger,
    idleMs,
    environmentsIn,
    fleetsIn: () => [],
  });
  const sizes = () =>
    Object.fromEntries(
      driver.setPools.mock.lastCall[0].map(({ template, size }) => [template.environment.metadata.uid, size]),
    );
  function begin(names) {
    for (const name of names) planner.plan(name);
    planner.start();
    return clock.advance(0);
  }
  return { clock, capacity, driver, planner, sizes, begin };
}

test("an idle tenant's pools are empty until its next call, across a restart too", async () => {
  const { begin, sizes, clock, planner } = setUp({ idleMs: 60_000, hasSpares: (name) => name === 'active' });
  await begin(['own', 'new', 'active', 'quiet']);
  expect(sizes()).toEqual({ own: 2, new: 2, active: 2, quiet: 0 });
  await clock.advance(30_000);
  for (const name of ['active', 'quiet']) planner.noteCall(name);
  await clock.advance(59_000);
  expect(sizes()).toEqual({ own: 2, new: 0, active: 2, quiet: 2 });
  await clock.advance(1000);
  expect(sizes()).toEqual({ own: 2, new: 0, active: 0, quiet: 0 });
});

test('of 500 tenants, only one that changes is looked at again', async () => {
  const { begin, clock, planner, driver } = setUp();
  await begin(Array.from({ length: 500 }, (_, index) => `tenant-${index}`));
  driver.templateFor.mockClear();
  planner.plan('tenant-7');
  await clock.advance(3_600_000);
  expect(driver.templateFor).toHaveBeenCalledTimes(1);
});

test("a tenant without a quota gets its share of the platform's instances, and twice that while they overlap", () => {
  const { capacity } = setUp();
  const [tenant, own] = ['acme', 'own'].map((namespace) => ({ namespace, idleSince() {} }));
  const fill = (occupant, hasRoom) => {
    let count = 0;
    for (; count < 100 && hasRoom(occupant); count++) capacity.take(occupant);
    return count;
  };
  expect([tenant, own].map((each) => fill(each, () => capacity.makeRoom(each)))).toEqual([5, 5]);
  expect([tenant, own].map((each) => capacity.refusalAfter(each, 1000)?.quota)).toEqual(['instances', undefined]);
  expect(fill(tenant, () => capacity.mayOverlap(tenant))).toBe(5);
});

test('a deal gives out all that is wanted and there, and nobody who wants more is two behind', async () => {
  await fc.assert(
    fc.property(fc.array(fc.nat(20)), fc.nat(100), (wants, total) => {
      const shares = deal(wants, total);
      const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
      expect(sum(shares)).toBe(Math.min(total, sum(wants)));
      for (const [index, share] of shares.entries()) {
        expect(share).toBeLessThanOrEqual(wants[index]);
        expect(share).toBeGreaterThanOrEqual(Math.min(wants[index], Math.max(...shares) - 1));
      }
    }),
  );
});
