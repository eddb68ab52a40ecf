import { ManualClock } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { FunctionQueue } from '../src/queue/function-queue.ts';
import { Waiter } from '../src/queue/waiting-line.ts';

class Caller extends Waiter {
  onSlot(instance) {
    this.instance = instance;
  }
  onNoSlot(failure) {
    this.reason = failure.reason;
  }
}

const address = (id, slots = 1, onceOnly = false) => ({
  id,
  host: '127.0.0.1',
  port: 1,
  slots,
  onceOnly,
  refuses: true,
});

function setUp({ room = { free: 100 }, maxWaitMs = 60_000 } = {}) {
  const clock = new ManualClock();
  const sent = [];
  const executor = { downSince: undefined, send: (message) => sent.push(message) };
  const totals = { hits: 0, misses: 0, quarantines: 0 };
  const queue = new FunctionQueue('uid', {
    totals,
    clock,
    executor,
    room,
    maxWaitingPerFunction: 50,
    executorPatienceMs: 5000,
  });
  queue.maxWaitMs = maxWaitMs;
  const call = () => {
    const caller = new Caller();
    queue.admit(caller);
    return caller;
  };
  return { clock, sent, executor, queue, call, room, totals };
}

const seatOf = (caller) => caller.instance?.address.id;

test('a waiting call takes the first slot that frees, on an old instance or a new one', () => {
  const { queue, call } = setUp();
  queue.slots.set([address('old')]);
  const callers = [call(), call(), call(), call()];
  queue.slots.set([address('old'), address('new')]);
  queue.slots.release(callers[0].instance, 'answered', 7);
  expect(callers.map(seatOf)).toEqual(['old', 'new', 'old', undefined]);
});

test('calls go to the least loaded instance, and to the first of equals', () => {
  const { queue, call } = setUp();
  queue.slots.set([address('a', 5), address('b', 5)]);
  expect([call(), call(), call()].map(seatOf)).toEqual(['a', 'b', 'a']);
});

test('a call that was turned away keeps its place and its deadline', async () => {
  const { queue, call, clock } = setUp({ maxWaitMs: 1000 });
  const first = call();
  await clock.advance(900);
  const second = call();
  queue.slots.set([address('a')]);
  queue.slots.release(first.instance, 'busy');
  first.instance = undefined;
  queue.readmit(first);
  await clock.advance(10);
  expect([seatOf(first), seatOf(second)]).toEqual(['a', undefined]);
  queue.slots.release(first.instance, { unansweredWithMs: 5000 });
  queue.readmit(first);
  await clock.advance(150);
  expect([first.reason, second.reason]).toEqual(['capacity_exceeded', undefined]);
});

test('the reason for a missed deadline says what was lacking', async () => {
  const { call, clock, executor } = setUp({ maxWaitMs: 1000 });
  const unstarted = call();
  await clock.advance(1025);
  executor.downSince = clock.now();
  const unheard = call();
  await clock.advance(1025);
  expect([unstarted.reason, unheard.reason]).toEqual(['specialization_failed', 'executor_unavailable']);
});

test('a doubted instance gets no calls until the executor vouches for it', () => {
  const { queue, call } = setUp();
  queue.slots.set([address('a')]);
  queue.slots.release(call().instance, { unansweredWithMs: 0 });
  const next = call();
  expect(seatOf(next)).toBeUndefined();
  queue.slots.vouch('a');
  expect(seatOf(next)).toBe('a');
});

test('nor does one that another router doubts', () => {
  const { queue, call } = setUp();
  queue.slots.set([address('a')]);
  queue.slots.doubt('a', 0);
  const next = call();
  expect(seatOf(next)).toBeUndefined();
  queue.slots.vouch('a');
  expect(seatOf(next)).toBe('a');
});

test('a once-only instance gets one call', () => {
  const { queue, call, sent } = setUp();
  queue.slots.set([address('a', 1, true)]);
  queue.slots.release(call().instance, 'answered', 7);
  expect(seatOf(call())).toBeUndefined();
  expect(sent).toMatchObject([{ type: 'spent' }, { type: 'load', waiting: 1 }]);
});

test('an instance that was spent while the executor was away is reported again', () => {
  const { queue, call, sent } = setUp();
  queue.slots.set([address('used', 1, true), address('running', 1, true), address('fresh', 1, true)]);
  const [first] = [call(), call()];
  queue.slots.release(first.instance, 'answered', 1);
  sent.length = 0;
  queue.slots.onLinkUp();
  expect(sent).toEqual([{ type: 'spent', functionUid: 'uid', instanceId: 'used' }]);
});

test('when all functions together fill the waiting room, each can still queue one call', () => {
  const room = { free: 2 };
  const [flooded, quiet] = [setUp({ room }), setUp({ room })];
  expect([flooded.call(), flooded.call(), flooded.call()].map(({ reason }) => reason)).toEqual([
    ...[undefined, undefined, 'capacity_exceeded'],
  ]);
  expect(quiet.call().reason).toBeUndefined();
});

test('an idle function reports once that it is, and then keeps no timer', async () => {
  const { queue, call, clock, sent } = setUp();
  queue.slots.set([address('a')]);
  queue.slots.release(call().instance, 'answered', 7);
  await clock.advance(60_000);
  expect(sent).toEqual([
    { type: 'load', functionUid: 'uid', waiting: 0, longestWaitMs: 0, finished: 1, finishedMs: 7, running: { a: 0 } },
  ]);
});

test('whatever happens, slots are never exceeded or leaked, and nothing is released while in use', async () => {
  const step = fc.oneof(
    fc.constant({ kind: 'call' }),
    fc.record({ kind: fc.constantFrom('finish', 'hang up'), index: fc.nat(20) }),
    fc.record({ kind: fc.constant('instances'), ids: fc.subarray(['a', 'b', 'c']) }),
  );
  await fc.assert(
    fc.property(fc.array(step, { maxLength: 80, size: 'max' }), (steps) => {
      const { queue, call, sent, room } = setUp();
      let callers = [];
      let serving = [];
      const on = (id) => callers.filter((caller) => seatOf(caller) === id).length;
      for (const { kind, index, ids } of steps) {
        const chosen = callers.filter((caller) => Boolean(caller.instance) === (kind === 'finish'))[index];
        callers = callers.filter((caller) => caller !== chosen);
        if (kind === 'call') callers.push(call());
        else if (kind === 'instances') {
          queue.slots.set(
            ids.map((id) => address(id, 2)),
            serving.filter((id) => !ids.includes(id)),
          );
          serving = ids;
        } else if (chosen?.instance) queue.slots.release(chosen.instance, 'answered', 7);
        else if (chosen) queue.withdraw(chosen);

        callers = callers.filter(({ reason }) => !reason);
        const waiting = callers.filter(({ instance }) => !instance).length;
        expect([queue.waiting, queue.slots.running, room.free]).toEqual([
          waiting,
          callers.length - waiting,
          100 - waiting,
        ]);
        expect(Math.max(...['a', 'b', 'c'].map(on))).toBeLessThanOrEqual(2);
        if (waiting > 0) expect(serving.map(on)).toEqual(serving.map(() => 2));
        for (const { type, instanceId } of sent.splice(0)) if (type === 'released') expect(on(instanceId)).toBe(0);
      }
    }),
  );
});

test('a wait is counted once, however it ends, and a call that does not wait is only a hit', async () => {
  const { queue, call, clock, totals } = setUp({ maxWaitMs: 2000 });
  queue.isSticky = true;
  const [served, leaving] = [call(), call(), call()];
  await clock.advance(1000);
  queue.slots.set([address('a')]);
  for (const caller of [served, leaving, leaving]) queue.withdraw(caller);
  await clock.advance(1000);
  queue.slots.release(served.instance, 'answered', 1);
  queue.slots.release(call().instance, 'faulty', 1);
  expect(queue.waits.samples({}).slice(-2)).toMatchObject([{ value: 1 + 1 + 2 }, { value: 3 }]);
  expect([totals, queue.unkeyedCalls]).toEqual([{ hits: 1, misses: 3, quarantines: 1 }, 4]);
});
