import { setImmediate as nextTurn } from 'node:timers/promises';
import * as fc from 'fast-check';
import { countValues, MAX_DOCUMENT_VALUES } from '../src/core/values.ts';
import { Journal } from '../src/engine/journal.ts';
import { Memory } from '../src/engine/memory.ts';
import { Slots } from '../src/engine/slots.ts';
import { createWorld, machine, task } from './support.ts';

const MIB = 1024 * 1024;
/** JSON with this many values. */
const zeros = (values) => `[${'0,'.repeat(values - 2)}0]`;

test('counts in the text the values that parsing makes', async () => {
  const count = (value) =>
    Object.values(typeof value === 'object' ? (value ?? {}) : {}).reduce((sum, child) => sum + count(child), 1);
  const property = fc.property(fc.jsonValue(), fc.nat(2), fc.constantFrom('', '\ufeff\r\n'), (value, indent, start) => {
    expect(countValues(Buffer.from(start + JSON.stringify(value, null, indent)))).toBe(count(value));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
  expect(countValues(Buffer.from('a,b\n1,2'))).toBe(1);
});

test('4 MiB of ordinary records are within the limit', () => {
  const record = '{"id":12345,"name":"Ann","paid":true},';
  expect(countValues(Buffer.from(`[${record.repeat((4 * MIB) / record.length)}0]`))).toBeLessThan(MAX_DOCUMENT_VALUES);
});

test('namespaces share one bound on heavy work, and one on what is kept', async () => {
  const memory = new Memory();
  const leaves = [];
  for (const namespace of 'abc') void memory.admit(namespace, 40 * MIB).then((leave) => leaves.push(leave));
  await nextTurn();
  expect(leaves).toHaveLength(2);
  expect(memory.admit('d', MIB)).toBeUndefined();
  leaves[0]();
  await nextTurn();
  expect(leaves).toHaveLength(3);
  const [first, second] = [{}, {}];
  expect([memory.keep(first, 40 * MIB), memory.keep(second, 40 * MIB)]).toEqual([true, false]);
  memory.drop(first);
  expect(memory.keep(second, 40 * MIB)).toBe(true);
});

describe('an engine', () => {
  let world;
  beforeAll(async () => {
    world = await createWorld();
    await world.replica();
    world.router.functions.zeros = ({ input }) => [200, zeros(input)];
  });
  beforeEach(() => void world.router.calls.splice(0));
  afterAll(() => world.close());

  const caught = { catch: [{ errorType: 'Fission.All', next: 'caught' }] };
  const map = { type: 'Map', itemsPath: '$', branches: [machine({ one: task('zeros') })], end: true };
  test.each([
    ['a reply', task('zeros'), 500_001, 'Fission.FunctionError', 'reply has over 500000 values'],
    ['a join', map, [250_000, 250_000], 'Fission.PermanentError', 'would have over 500000 values'],
    ['branches', map, Array(5).fill(450_000), 'Fission.PermanentError', 'over 2000000 values together'],
  ])('lets a catch see too many values in %s', async (_, state, input, errorType, cause) => {
    const run = await world.run(machine({ first: { ...state, ...caught }, caught: { type: 'Succeed' } }), input);
    await world.shows(run, { phase: 'Succeeded', output: { errorType, cause: expect.stringContaining(cause) } });
  });

  test("refuses a callback's body with too many values", async () => {
    await world.run(machine({ ask: task('echo', { callback: { timeout: '1h' } }) }));
    const path = (await world.called(1))[0].headers['x-isomer-callback-path'];
    const { status, body } = await world.send('POST', path, zeros(500_001), null);
    expect([status, JSON.stringify(body)]).toEqual([400, expect.stringContaining('over 500000 values')]);
  });

  test('holds no large document of a run that stands in line', async () => {
    const [reply, turn] = [Promise.withResolvers(), Promise.withResolvers()];
    world.router.functions.slow = () => reply.promise;
    const input = { text: 'x'.repeat(100_000) };
    const [{ append }, { take }] = [Journal.prototype, Slots.prototype];
    let journal;
    try {
      Journal.prototype.append = function (next) {
        if (this.state?.execution?.root.state === 'queued' || this.state?.seq === 0) journal = this;
        return append.call(this, next);
      };
      const run = await world.run(machine({ queued: task('slow', { resultPath: '$.reply' }) }), input);
      await world.called(1);
      await world.shows(run, { phase: 'Running' });
      expect(journal.state).toBeDefined();
      Slots.prototype.take = function (...given) {
        return turn.promise.then(() => take.apply(this, given));
      };
      reply.resolve([200, 1]);
      await world.until(() => expect(journal.state === undefined).toBe(true));
      turn.resolve();
      await world.shows(run, { phase: 'Succeeded' });
      expect((await world.history(run, { io: true })).at(-1).output).toEqual({ ...input, reply: 1 });
    } finally {
      turn.resolve();
      Journal.prototype.append = append;
      Slots.prototype.take = take;
    }
  });
});
