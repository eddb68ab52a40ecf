import { FOLLOW_HEADER } from '@isomer/protocol/runtime';
import { systemClock } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { expect } from '@jest/globals';
import { SWEEP_MS } from '../../src/metering/meter.ts';
import { startAsyncHarness } from './async-harness.ts';

const realNow = performance.now.bind(performance);
let skippedMs = 0;
performance.now = () => realNow() + skippedMs;

/** Moves on the clock by which calls are timed. */
export function skip(seconds) {
  skippedMs += seconds * 1000;
}

/** The asynchronous harness, with a spool that is a list and a sweep that the test runs. */
export async function startMeterHarness(variables = {}) {
  const records = [];
  const spool = {
    isFull: false,
    steps: [],
    call: (source, record) => records.push({ ...source, ...record, source }),
    leave: () => spool.steps.push(['leave', records.length]),
    close: async () => spool.steps.push(['close', records.length]),
  };
  const sweeps = new Set();
  let aheadMs = 0;
  const clock = {
    ...systemClock,
    now: () => Date.now() + aheadMs,
    after(ms, callback) {
      if (ms !== SWEEP_MS) return systemClock.after(ms, callback);
      sweeps.add(callback);
      return () => sweeps.delete(callback);
    },
  };
  const h = await startAsyncHarness(variables, undefined, { clock, openSpool: async () => spool });
  let names = 0;

  function sweep() {
    const due = [...sweeps];
    sweeps.clear();
    aheadMs = 1000;
    for (const callback of due) callback();
    aheadMs = 0;
  }

  const recordsOf = (id) => records.filter((record) => record.id === id);
  /** Of an id, or of the request or reply that has one. */
  const lastRecord = (call) =>
    eventually(() => {
      const record = recordsOf(call.headers?.['x-isomer-call-id'] ?? call).at(-1);
      expect(record).toMatchObject({ isRunning: false });
      return record;
    });

  /** A function whose calls the test answers. With `refuses`, it takes a router's questions as our runtime does. */
  async function manual(address = {}, spec = {}) {
    const path = `/manual-${++names}`;
    const [calls, asked] = [[], new Map()];
    const handler = (req, res) => {
      if (!req.headers[FOLLOW_HEADER]) return calls.push({ req, res, id: req.headers['x-isomer-call-id'] });
      if (address.isOlder) return res.writeHead(503, { 'x-isomer-refused': 'gone' }).end();
      res.flushHeaders();
      req.on('data', (ids) => {
        for (const id of String(ids).split('\n')) asked.set(id, res);
      });
    };
    const served = await h.serve({ prefix: path }, handler, { functionTimeout: 3600, ...spec }, address);
    const next = () => eventually(() => calls.shift() ?? Promise.reject(new Error('no call yet')));
    /** Resolves, once the router has asked, to the function that tells it that the call is over. */
    const followed = async (id) => {
      await eventually(() => expect(asked.has(id)).toBe(true));
      return () => asked.get(id).write(`${id}\n`);
    };
    return { ...served, path, next, followed, asked };
  }

  return { ...h, spool, records, recordsOf, lastRecord, sweep, manual };
}
