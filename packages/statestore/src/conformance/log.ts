import type { LoggedEvent } from '../log.ts';
import {
  type Cases,
  EVERY_BYTE,
  events,
  has,
  ODD_NAMES,
  race,
  range,
  START,
  same,
  tally,
  text,
  untilHeard,
} from './support.ts';

const payloads = (page: LoggedEvent[]) => page.map(({ payload }) => text(payload));
const seqs = (page: LoggedEvent[]) => page.map(({ seq }) => seq);
const unknown = { stream: 's', head: 0, trimmed: 0, bytes: 0 };

export const logCases: Cases = {
  async 'events come back as they were given, numbered from 1, with their time'({ log, clock }) {
    const first = { type: '"\u{1f600}\\', payload: EVERY_BYTE };
    const second = { type: 'empty', payload: new Uint8Array(), metadata: '{"a":"\u{1f600}"}' };
    const reused = Buffer.from(EVERY_BYTE);
    same(await log.append('s', [{ ...first, payload: reused }]), { status: 'appended', head: 1 });
    reused.fill(0);
    (await log.read('s'))[0]?.payload.fill(0);
    clock.advance(5);
    same(await log.append('s', [second, first]), { status: 'appended', head: 3 });
    same(await log.read('s'), [
      { ...first, seq: 1, at: START },
      { ...second, seq: 2, at: START + 5 },
      { ...first, seq: 3, at: START + 5 },
    ]);
    same(await log.info('s'), { stream: 's', head: 3, trimmed: 0, bytes: 512 });
  },

  async 'looking at a stream, trimming it or failing to append does not create it'({ log }) {
    same([await log.info('s'), await log.read('s')], [unknown, []]);
    await log.trim('s', { through: 5 });
    await log.remove('s');
    same(await log.append('s', events('a'), { expectedHead: 1 }), { status: 'conflict', head: 0 });
    same(await log.append('s', events('a', 'b'), { maxEvents: 1 }), { status: 'full', head: 0 });
    same(await log.streams(), []);
  },

  async 'an append at the wrong head stores nothing, and reports the head'({ log }) {
    same(await log.append('s', events('a', 'b'), { expectedHead: 0 }), { status: 'appended', head: 2 });
    for (const expectedHead of [0, 1, 3]) {
      same(await log.append('s', events('x'), { expectedHead }), { status: 'conflict', head: 2 });
    }
    same(await log.append('s', events('c'), { expectedHead: 2 }), { status: 'appended', head: 3 });
    same(payloads(await log.read('s')), ['a', 'b', 'c']);
  },

  async 'of 12 racing appends at one head, one wins'({ log }) {
    for (const expectedHead of range(2)) {
      const results = await race(12, (n) => log.append('s', events(`${n}`), { expectedHead }));
      same(tally(results.map(({ status }) => status)), { appended: 1, conflict: 11 });
      for (const { head } of results) same(head, expectedHead + 1);
      const winner = results.findIndex(({ status }) => status === 'appended');
      same(payloads(await log.read('s', { after: expectedHead })), [`${winner}`]);
    }
  },

  async 'racing batches, checked and unchecked, land whole and without holes'({ log }) {
    const checkOf = (n: number) => (n % 2 ? { expectedHead: n - 1 } : {});
    const results = await race(24, (n) => log.append('s', events(`${n}a`, `${n}b`), checkOf(n)));
    const stored = await log.read('s');
    same(seqs(stored), range(2 * results.filter(({ status }) => status === 'appended').length, 1));
    for (const [n, { status, head }] of results.entries()) {
      if (n % 2 && status === 'conflict') continue;
      same(payloads(stored.slice(head - 2, head)), [`${n}a`, `${n}b`]);
      if (n % 2) same(head, n + 1);
    }
  },

  async 'a stream fills up to its bounds exactly, a conflict outranks that, and trimming makes room'({ log }) {
    const bounds = { maxEvents: 3, maxBytes: 6 };
    same(await log.append('s', events('aa', 'bb'), bounds), { status: 'appended', head: 2 });
    same(await log.append('s', events('c', 'd'), bounds), { status: 'full', head: 2 });
    same(await log.append('s', events('ccc'), bounds), { status: 'full', head: 2 });
    same(await log.append('s', events('ccc'), { ...bounds, expectedHead: 1 }), { status: 'conflict', head: 2 });
    same(await log.append('s', events('cc'), bounds), { status: 'appended', head: 3 });
    await log.trim('s', { through: 1 });
    same(await log.append('s', events('dd'), bounds), { status: 'appended', head: 4 });
    same(payloads(await log.read('s')), ['bb', 'cc', 'dd']);
  },

  async 'racing appends do not pass a bound'({ log }) {
    const results = await race(16, () => log.append('s', events('a'), { maxEvents: 4 }));
    same(tally(results.map(({ status }) => status)), { appended: 4, full: 12 });
  },

  async 'a page ends at its limit, or with the event that reaches its size'({ log }) {
    for (const _ of range(2)) await log.append('s', events(...range(600).map(() => 'ab')));
    same(seqs(await log.read('s')), range(1000, 1));
    same(seqs(await log.read('s', { after: 1000 })), range(200, 1001));
    same(seqs(await log.read('s', { after: 5, limit: 2 })), [6, 7]);
    same(seqs(await log.read('s', { maxBytes: 1 })), [1]);
    same(seqs(await log.read('s', { after: 5, maxBytes: 4 })), [6, 7]);
    same(seqs(await log.read('s', { after: 5, maxBytes: 5 })), [6, 7, 8]);
    same(await log.read('s', { after: 1200 }), []);
    await log.trim('s', { through: 1199 });
    same(await log.info('s'), { stream: 's', head: 1200, trimmed: 1199, bytes: 2 });
  },

  async 'trimming only goes forward, stops at the head and never moves it'({ log }) {
    for (const stream of ['s', 'other']) await log.append(stream, events('a', 'bb', 'ccc'));
    await race(4, () => log.trim('s', { through: 2 }));
    await log.trim('s', { through: 1 });
    same(await log.info('s'), { stream: 's', head: 3, trimmed: 2, bytes: 3 });
    same(seqs(await log.read('s', { limit: 1 })), [3]);
    await log.trim('s', { through: Number.MAX_SAFE_INTEGER });
    same(await log.streams({ prefix: 's' }), [{ stream: 's', head: 3, trimmed: 3, bytes: 0 }]);
    same(await log.append('s', events('d'), { expectedHead: 3 }), { status: 'appended', head: 4 });
    same([seqs(await log.read('s')), seqs(await log.read('other'))], [[4], [1, 2, 3]]);
  },

  async 'trimming by age stops at the first event that is young enough'({ log, clock }) {
    // The fourth comes from a process whose clock is behind.
    for (const step of [0, 10, 10, -15, 25]) {
      clock.advance(step);
      await log.append('s', events('a'));
    }
    const trimmed = async (through: number, age: number) => {
      await log.trim('s', { through, before: START + age });
      return (await log.info('s')).trimmed;
    };
    same([await trimmed(5, 0), await trimmed(5, 10), await trimmed(2, 99), await trimmed(5, 99)], [0, 1, 2, 5]);
  },

  async 'a removed stream starts again at 1, and one whose head has moved on is spared'({ log }) {
    for (const stream of ['s', 's2']) await log.append(stream, events('a', 'b'));
    await log.trim('s', { through: 1 });
    await log.remove('s', { ifHead: 2 });
    await log.remove('s2', { ifHead: 1 });
    same([await log.info('s'), await log.read('s')], [unknown, []]);
    same(await log.streams(), [{ stream: 's2', head: 2, trimmed: 0, bytes: 2 }]);
    same(await log.append('s', events('c', 'd'), { expectedHead: 0 }), { status: 'appended', head: 2 });
    same(payloads(await log.read('s')), ['c', 'd']);
  },

  async 'the bytes under each prefix are those that its streams still hold'({ log }) {
    for (const stream of ['a/1', 'a/2', 'a0', 'A/1', 'é/1']) await log.append(stream, events('a', 'bb'));
    await log.trim('a/2', { through: 1 });
    same(await log.bytesUnder(['a/', '%', 'a', 'é', 'a/']), [5, 0, 8, 3, 5]);
    same(await log.bytesUnder([]), []);
  },

  async 'streams are listed in the order of their bytes, and a prefix is no pattern'({ log }) {
    await Promise.all(ODD_NAMES.toReversed().map((stream) => log.append(stream, events(stream))));
    const names = async (page = {}) => (await log.streams(page)).map(({ stream }) => stream);
    same(await names(), ODD_NAMES);
    for (const [index, stream] of ODD_NAMES.entries()) {
      has(await log.info(stream), { stream, head: 1 });
      same(await names({ after: stream, limit: 2 }), ODD_NAMES.slice(index + 1, index + 3));
      same(
        await names({ prefix: stream }),
        ODD_NAMES.filter((name) => name.startsWith(stream)),
      );
    }
  },

  async 'a watch hears of appends until it is ended'({ log, clock }) {
    const [ended, kept] = [new Set<string>(), new Set<string>()];
    const end = log.watch((stream) => ended.add(stream));
    log.watch((stream) => kept.add(stream));
    const odd = `topic/"\u{1f600}',${'\u0001'.repeat(1000)}`;
    await untilHeard(
      clock,
      () => log.append(odd, events('a')),
      () => ended.has(odd),
    );
    end();
    await untilHeard(
      clock,
      () => log.append('later', events('a')),
      () => kept.has('later'),
    );
    same([...ended], [odd]);
  },
};
