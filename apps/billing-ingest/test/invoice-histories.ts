import assert from 'node:assert/strict';
import { ManualClock } from '@isomer/service/testing';
import * as fc from 'fast-check';
import { openContext } from './database.ts';
import { decimal, Model } from './invoice-model.ts';
import { listedTenants, replicaOn } from './invoicing.ts';
import { callAt, groupOf } from './records.ts';

const HOUR_MS = 3_600_000;
const GRACE_MS = 72 * HOUR_MS;
const START = Date.parse('2026-03-10T00:00Z');
const END = Date.parse('2026-11-20T00:00Z');
const NAMESPACES = ['a-b', 'aa', 'zoo'];
const PLANS = ['default', 'gold', 'silver'];
/** Daylight saving in both hemispheres, by half an hour, and at midnight. */
const ZONES = ['UTC', 'Europe/Berlin', 'America/Santiago', 'Australia/Lord_Howe', 'Asia/Kathmandu', 'America/Havana'];
/** Ends of periods, and days on which clocks or prices change. */
const TURNS = ['2026-03-29', '2026-04-01', '2026-04-05', '2026-05-01', '2026-05-16', '2026-06-01'];

const upTo = (max, min = 0) => fc.integer({ min, max });
const oneOf = (values) => fc.constantFrom(...values);
const rate = upTo(999).map((n) => n * 2500 + (n % 3));

const prices = fc.record({
  calls: rate,
  warm: rate,
  tiers: fc
    .tuple(fc.subarray([5, 40, 300]), fc.array(rate, { minLength: 4, maxLength: 4 }))
    .map(([ends, rates]) => [...ends, undefined].map((end, index) => ({ upTo: end, price: rates[index] }))),
  freeCalls: oneOf([0, 1, 3]),
  freeGbSeconds: oneOf([0, 2, 60]),
  step: oneOf([1, 100, 1000]),
  minimum: oneOf([0, 100, 2500]),
});

const plan = fc.record({
  name: oneOf(PLANS),
  currency: oneOf(['USD', 'USD', 'JPY', 'KWD']),
  first: prices,
  changes: fc.subarray(TURNS).chain((days) => fc.tuple(...days.map((day) => prices.map((one) => [day, one])))),
});

/** Within 15 hours of a turn, and within a millisecond of some time zone's midnight. */
const moment = fc
  .tuple(oneOf(TURNS), upTo(60, -60), upTo(0, -1))
  .map(([day, quarters, ms]) => Date.parse(day) + quarters * 900_000 + ms);

const BATCHES = 10;
const owner = { namespace: oneOf(NAMESPACES), name: oneOf(['f', 'g']), at: moment, memoryMb: oneOf([128, 1000, 3072]) };
const batch = upTo(BATCHES - 1);
const call = fc.record({
  ...owner,
  parts: fc.array(fc.record({ ms: upTo(40_000), batch }), { minLength: 1, maxLength: 3 }),
  isBilled: oneOf([true, true, false]),
});
const warm = fc.record({ ...owner, instanceMs: upTo(60_000, 1), batch });

/** In which of a step's transactions it comes, and after how many statements; or after the commit. */
const crash = fc.option(
  fc.record({ skip: oneOf([0, 0, 1, 2, 4]), statements: oneOf([1, 2, 3, 9, 12, 15, 'commit']) }),
  {
    freq: 2,
  },
);
const step = (kind, weight, fields = {}) => ({
  weight,
  arbitrary: fc.record({ kind: fc.constant(kind), crash, replica: upTo(1), ...fields }),
});
const steps = fc.oneof(
  step('deliver', 6, { batch }),
  step('wait', 4, { hours: oneOf([1, 71, 300, 500, 700]) }),
  step('close', 4),
  step('plan', 1, { plan }),
  step('reprice', 2, { name: oneOf(PLANS), day: oneOf(TURNS), prices }),
  step('choose', 2, { namespace: oneOf(NAMESPACES), name: oneOf([...PLANS, undefined]) }),
  step('credit', 1, { namespace: oneOf(NAMESPACES), amount: upTo(500, 1) }),
  step('chore', 2, { name: oneOf(['prices', 'rounding']) }),
);

const history = fc.record({
  timeZone: oneOf(ZONES),
  plans: fc.array(plan, { minLength: 1, maxLength: 4 }),
  calls: fc.array(call, { minLength: 15, maxLength: 50, size: 'max' }),
  warm: fc.array(warm, { maxLength: 6 }),
  steps: fc.array(steps, { minLength: 40, maxLength: 70, size: 'max' }),
});

/** JSON is YAML too. */
function yamlOf({ name, currency, first, changes }) {
  const fields = (one) => ({
    perMillionCalls: one.calls,
    perGbSecond: one.tiers.map((tier) => ({ upTo: tier.upTo, price: decimal(tier.price, 6) })),
    perWarmGbSecond: decimal(one.warm, 6),
    freeCalls: one.freeCalls,
    freeGbSeconds: one.freeGbSeconds,
    roundUpToMs: one.step,
    minimumMs: one.minimum,
  });
  const later = changes.map(([effective, one]) => ({ effective, ...fields(one) }));
  return JSON.stringify({ name, currency, ...fields(first), changes: later });
}

/** A long call has a record for each part, and they may be in any batches. */
function recordsOf({ parts, isBilled, ...call }) {
  const { id } = callAt(call.at);
  let runMs;
  return parts.map(({ ms, batch }, index) => {
    const [earlierMs, isRunning] = [runMs, index < parts.length - 1];
    runMs = (runMs ?? 0) + ms;
    return { ...call, id, batch, runMs, earlierMs, isRunning, isBilled: isRunning || isBilled };
  });
}

/** A database that can be told to fail. From then on it fails every write, as the process would be dead. */
function crashable(real) {
  const state = { crash: null, hasCrashed: false };
  function die() {
    state.hasCrashed = true;
    throw new Error('crashed');
  }
  async function write(work) {
    if (state.hasCrashed) die();
    if (!state.crash || state.crash.skip-- > 0) return real.write(work);
    let left = state.crash.statements;
    const plugin = {
      transformQuery: ({ node }) => node,
      transformResult: async ({ result }) => (--left === 0 ? die() : result),
    };
    await real.write((transaction) => work(transaction.withPlugin(plugin)));
    return die();
  }
  return { state, database: { write, read: (work) => real.read(work) } };
}

async function play(dsn, { timeZone, plans, calls, warm, steps }, seen) {
  const clock = new ManualClock(START);
  const real = openContext({ dsn, timeZone, clock });
  await using _closing = { [Symbol.asyncDispose]: () => real.database.close() };
  const { state, database } = crashable(real.database);
  const context = { ...real, database };
  const tenants = listedTenants(context);
  const replicas = [0, 1].map(() => replicaOn(context, { tenants }));
  const model = new Model(timeZone);
  const records = [...calls.flatMap(recordsOf), ...warm];
  const applied = new Map();
  let credits = 0;

  /** After a crash, the replica is made anew, and whoever asked asks again. */
  async function attempt({ crash = null, replica = 0 }, work) {
    state.crash = crash && { ...crash };
    const outcome = await Promise.allSettled([work(replicas[replica])]);
    const { hasCrashed } = state;
    Object.assign(state, { crash: null, hasCrashed: false });
    if (!hasCrashed) return outcome[0].status === 'fulfilled' ? outcome[0].value : Promise.reject(outcome[0].reason);
    seen.crashes++;
    replicas[replica] = replicaOn(context, { tenants });
    return work(replicas[replica]);
  }

  const actions = {
    wait: ({ hours }) => clock.advance(Math.min(hours * HOUR_MS, END - clock.now())),
    chore: (step) => attempt(step, ({ chore }) => chore(step.name)),
    async deliver(step) {
      const own = records.filter(({ batch }) => batch === step.batch);
      const [kept, made] = [true, false].map((isWarm) => own.filter((one) => 'instanceMs' in one === isWarm));
      const batch = {
        spool: 'spool',
        sequence: step.batch + 1,
        calls: made.map((one) => groupOf([callAt(one.at, one)], { namespace: one.namespace, function: one.name })),
        warm: kept.map((one) => ({ ...one, function: one.name })),
      };
      await attempt(step, ({ deliver }) => deliver(batch));
      model.deliver(step.batch, own);
    },
    async plan(step) {
      const answer = await attempt(step, ({ ask }) => ask('POST /plans', yamlOf(step.plan)));
      assert.equal(answer.status, model.applyPlan(step.plan) ? 200 : 409, answer.error);
      if (answer.status === 200) applied.set(step.plan.name, step.plan);
      else seen.refusedPlans++;
    },
    async reprice(step) {
      const before = applied.get(step.name);
      if (!before) return;
      const changes = [...before.changes.filter(([day]) => day < step.day), [step.day, step.prices]];
      await actions.plan({ ...step, plan: { ...before, changes } });
    },
    async choose(step) {
      tenants.set(step.namespace, { plan: step.name });
      await attempt(step, ({ chore }) => chore('prices'));
      model.choose(step.namespace, step.name, clock.now());
    },
    async credit({ namespace, amount, ...step }) {
      const request = { id: String(1000 + credits++), namespace, amount: String(amount), reason: 'Goodwill' };
      const answer = await attempt(step, ({ ask }) => ask('POST /credits', request));
      assert.equal(answer.status < 300, model.credit(namespace, amount, clock.now()), answer.error);
    },
    async close(step) {
      const rival = replicas[1 - step.replica];
      const answers = await attempt(step, (own) =>
        Promise.all([own, rival].map(({ ask }) => ask('POST /invoices/close'))),
      );
      for (const answer of answers) assert.equal(answer.status, 200, answer.error);
      model.close(clock.now() - GRACE_MS);
    },
  };

  for (const plan of plans) await actions.plan({ plan });
  for (const step of steps) await actions[step.kind](step);

  // In the end everything arrives, no plan is missing, and a further period closes.
  for (let batch = 0; batch < BATCHES; batch++) await actions.deliver({ batch });
  for (const name of PLANS) if (!applied.has(name)) await actions.plan({ plan: { ...plans[0], name } });
  await clock.advance(Math.max(clock.now(), Date.parse('2026-06-05')) + 35 * 24 * HOUR_MS - clock.now());
  await actions.close({ replica: 0 });

  const invoices = (await replicas[0].ask('GET /invoices?limit=1000')).invoices.reverse();
  const brief = ({ number, namespace, period, currency, lines, total }) => {
    const charged = lines.filter(({ kind }) => kind !== 'allowance');
    const texts = charged.map((line) => `${line.kind} ${line.period} ${line.amount}`);
    return { number, namespace, period, currency, lines: texts, total };
  };
  assert.equal(JSON.stringify(invoices.map(brief), null, 1), JSON.stringify(model.invoices, null, 1));

  // However the records came, a period has cost what its whole calls do, and its usage report says the same.
  const whole = records.filter(({ isRunning }) => !isRunning);
  const unitsOf = (rows) => rows.reduce((all, { amount }) => all + BigInt(amount.replace('.', '')), 0n);
  for (const period of ['2026-03', '2026-04', '2026-05', '2026-06']) {
    const { rows } = await replicas[1].ask(`GET /usage?period=${period}`);
    for (const namespace of NAMESPACES) {
      const lines = invoices.filter((one) => one.namespace === namespace).flatMap((one) => one.lines);
      const cost = model.costOf(namespace, period, whole);
      assert.equal(unitsOf(lines.filter((line) => line.period === period && line.kind !== 'credit')), cost);
      assert.equal(unitsOf(rows.filter((row) => row.namespace === namespace)), cost);
    }
  }
  for (const { kind, amount } of invoices.flatMap(({ lines }) => lines)) {
    if (kind === 'credit') seen.credits++;
    if (kind === 'adjustment') seen[amount.startsWith('-') ? 'refunds' : 'adjustments']++;
  }
}

/**
 * Two replicas take batches repeated, reordered and late, among changes of plans, credits, closings and crashes: their
 * invoices must be the model's. `openDsn` gives an empty database each time. Resolves to how often the hard cases came.
 */
export async function checkInvoiceHistories(openDsn: () => Promise<string> | string, numRuns: number) {
  const seen = { crashes: 0, refusedPlans: 0, credits: 0, adjustments: 0, refunds: 0 };
  const property = fc.asyncProperty(history, async (one) => play(await openDsn(), one, seen));
  // Shrinking a history takes many minutes.
  await fc.assert(property, { numRuns, endOnFailure: true, unbiased: true });
  return seen;
}
