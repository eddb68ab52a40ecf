import { isRecord } from '@isomer/api';
import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { PbfWriter } from 'pbf';
import { parseFieldSelector } from '../src/formats/field-selector.ts';
import { canonicalJson } from '../src/formats/json.ts';
import { applyJsonPatch } from '../src/formats/json-patch.ts';
import { parseLabelSelector } from '../src/formats/label-selector.ts';
import { applyMergePatch } from '../src/formats/merge-patch.ts';
import { decodeProtobuf } from '../src/formats/protobuf.ts';
import { applyStrategicPatch } from '../src/formats/strategic-patch.ts';

const check = (...parts) => fc.assert(fc.property(...parts), { numRuns: 500 });
const soup = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((list) => list.join(''));

/** Bad input must be the client's error, never ours. */
function expectResultOrRefusal(work) {
  let status = 200;
  try {
    work();
  } catch (error) {
    status = error.httpStatus ?? error;
  }
  expect([200, 400, 415, 422]).toContain(status);
}

describe('label selectors', () => {
  const key = fc.constantFrom('a', 'in', 'notin', 'example.com/b', 'constructor');
  const value = fc.constantFrom('', 'x', 'in', '1', '10', 'v1.2_b');
  const values = fc.array(value, { minLength: 1, maxLength: 3 });
  const requirement = fc.oneof(
    fc.constant({ text: (k) => [k], holds: (found) => found !== undefined }),
    fc.constant({ text: (k) => ['!', k], holds: (found) => found === undefined }),
    fc.tuple(fc.constantFrom('=', '==', '!='), value).map(([operator, wanted]) => ({
      text: (k) => [k, operator, wanted],
      holds: (found) => (found === wanted) === (operator !== '!='),
    })),
    fc.tuple(fc.constantFrom(' in', ' notin'), values).map(([operator, set]) => ({
      text: (k) => [k, operator, '(', set.join(','), ')'],
      holds: (found) => set.includes(found) === (operator === ' in'),
    })),
    fc.nat(11).map((bound) => ({ text: (k) => [k, '<', bound], holds: (found) => Number.parseInt(found, 10) < bound })),
    fc.nat(11).map((bound) => ({ text: (k) => [k, '>', bound], holds: (found) => Number.parseInt(found, 10) > bound })),
  );

  test('each requirement means what it says, however it is spaced', () => {
    const labels = fc.array(fc.tuple(key, value)).map((pairs) => new Map(pairs));
    return check(fc.array(fc.tuple(key, requirement)), labels, fc.constantFrom('', ' ', '\t '), (parts, given, gap) => {
      const tests = parseLabelSelector(parts.map(([k, { text }]) => text(k).join(gap)).join(`${gap},${gap}`));
      const results = tests.map((holds) => holds(Object.fromEntries(given)));
      expect(results).toEqual(parts.map(([k, { holds }]) => holds(given.get(k))));
    });
  });

  test.each(['=a', 'a b', 'a=b=c', 'a in (b', '!a=b', 'a>b', 'a,,b', 'A.com/b', '/a', 'a/b/c', `a=${'x'.repeat(64)}`])(
    '%s is refused',
    (text) => expect(() => parseLabelSelector(text)).toThrow('invalid label selector'),
  );

  test('any text is parsed or refused', () => {
    return check(soup(...'a1/=!<>(), é', 'in'), (text) => expectResultOrRefusal(() => parseLabelSelector(text)));
  });
});

describe('field selectors', () => {
  test('escaped values come back as they were', () => {
    const term = fc.record({ field: fc.constant('metadata.name'), equal: fc.boolean(), value: soup(...'a\\,=!\né') });
    return check(fc.array(term), fc.constantFrom('=', '=='), (terms, equals) => {
      const texts = terms.map(
        ({ field, equal, value }) => field + (equal ? equals : '!=') + value.replace(/[\\,=]/g, '\\$&'),
      );
      expect(parseFieldSelector(texts.join(','))).toEqual(terms);
    });
  });

  test.each(['a', 'a=b=c', 'a=b\\', 'a=\\n'])('%s is refused', (text) => {
    expect(() => parseFieldSelector(text)).toThrow('invalid field selector');
  });
});

describe('patches', () => {
  const objectOf = (names, value) => fc.array(fc.tuple(names, value), { maxLength: 4 }).map(Object.fromEntries);
  const documentOf = (names, leaf, depth = 3) => {
    const inner = depth === 0 ? leaf : documentOf(names, leaf, depth - 1);
    return objectOf(names, fc.oneof(leaf, inner, fc.array(inner, { maxLength: 2 })));
  };
  const document = documentOf(fc.constantFrom('a', 'b', '__proto__', 'toString'), fc.constantFrom(0, '', 'x', false));

  function difference(from, to) {
    if (!isRecord(from) || !isRecord(to)) return to;
    const old = new Map(Object.entries(from));
    const changed = Object.entries(to).map(([name, value]) => [name, difference(old.get(name), value)]);
    return Object.fromEntries([...[...old.keys()].map((name) => [name, null]), ...changed]);
  }

  test.each([applyMergePatch, applyStrategicPatch])(
    '%p turns any document into any other, and changes neither',
    (apply) => {
      return check(document, document, (from, to) => {
        const before = JSON.stringify([from, to]);
        expect(canonicalJson(apply(from, difference(from, to)))).toBe(canonicalJson(to));
        expect(JSON.stringify([from, to])).toBe(before);
      });
    },
  );

  test('a strategic patch as kubectl makes it gives the wanted owners in the wanted order', () => {
    const owners = fc.uniqueArray(fc.record({ uid: fc.constantFrom(...'abcd'), name: fc.string() }), {
      selector: (o) => o.uid,
    });
    return check(owners, owners, (from, to) => {
      const dropped = from.filter(({ uid }) => !to.some((owner) => owner.uid === uid));
      const metadata = {
        '$setElementOrder/ownerReferences': to.map(({ uid }) => ({ uid })),
        ownerReferences: [...to, ...dropped.map(({ uid }) => ({ uid, $patch: 'delete' }))],
      };
      expect(applyStrategicPatch({ metadata: { ownerReferences: from } }, { metadata })).toEqual({
        metadata: { ownerReferences: to },
      });
    });
  });

  test('any strategic patch is applied or refused', () => {
    const names = fc.constantFrom(
      'metadata',
      'ownerReferences',
      'uid',
      '$patch',
      '$retainKeys',
      '$setElementOrder/ownerReferences',
    );
    const odd = documentOf(names, fc.constantFrom(null, 1, 'replace', 'delete'));
    return check(odd, odd, (target, patch) => expectResultOrRefusal(() => applyStrategicPatch(target, patch)));
  });

  test('any JSON patch is applied or refused, and touches neither its target nor a prototype', () => {
    const path = soup('/a', '/b', '/0', '/-', '/__proto__', '/constructor', '/prototype', '/toString', '~');
    const op = fc.constantFrom('add', 'remove', 'replace', 'move', 'copy', 'test', '_get');
    const shortPath = path.map((text) => text.split('/', 4).join('/'));
    const operations = fc.array(fc.record({ op, path: shortPath, from: shortPath, value: fc.nat() }), { maxLength: 2 });
    const inherited = () =>
      [Object, Object.prototype, Object.prototype.toString].map((shared) => Reflect.ownKeys(shared));
    const pristine = inherited();
    return fc.assert(
      fc.property(operations, (patch) => {
        const target = { a: [{ b: 1 }], b: {} };
        expectResultOrRefusal(() => applyJsonPatch(target, patch, 1000));
        expect([target, inherited()]).toEqual([{ a: [{ b: 1 }], b: {} }, pristine]);
      }),
      { numRuns: 3000 },
    );
  });

  test('a JSON patch does to a list what splice does', () => {
    const step = fc.record({
      op: fc.constantFrom('add', 'remove', 'replace', 'move', 'copy'),
      a: fc.nat(),
      b: fc.nat(),
    });
    return check(fc.array(step, { maxLength: 5 }), (steps) => {
      const start = [...'uvwxyz'];
      const list = [...start];
      const patch = steps.map(({ op, a, b }) => {
        const [from, to] = [a % list.length, b % list.length];
        const taken = op === 'move' ? list.splice(from, 1)[0] : list[from];
        const added = { add: [a], replace: [a], remove: [], move: [taken], copy: [taken] }[op];
        list.splice(to, op === 'remove' || op === 'replace' ? 1 : 0, ...added);
        return { op, from: `/a~1~01/${from}`, path: `/a~1~01/${to}`, value: a };
      });
      expect(applyJsonPatch({ 'a/~1': start }, patch, 1000)).toEqual({ 'a/~1': list });
    });
  });

  test.each([
    { op: 'add', path: '/list/2', value: 0 },
    { op: 'add', path: '/list/01', value: 0 },
    { op: 'add', path: '/absent/a', value: 0 },
    { op: 'add', path: '/a' },
    { op: 'add', path: 'a', value: 0 },
    { op: 'replace', path: '/list/length', value: 0 },
    { op: 'remove', path: '/list/-' },
    { op: 'move', from: '/list', path: '/list/0' },
    { op: 'copy', from: '/constructor', path: '' },
  ])('%j is refused', (operation) => {
    expect(() => applyJsonPatch({ list: [1] }, [operation], 1000)).toThrow('JSON patch');
  });

  test('a failed JSON patch does not quote the document', () => {
    const fail = () => applyJsonPatch({ password: 'hunter2' }, [{ op: 'test', path: '/password', value: 'x' }], 1000);
    expect(fail).toThrow('the JSON patch failed: "/password" does not have the tested value');
  });
});

describe('protobuf', () => {
  function encode(...fields) {
    const writer = new PbfWriter();
    for (const [number, value] of fields) writer.writeBytesField(number, Buffer.from(value));
    return Buffer.from(writer.finish());
  }
  const secretOf = (raw) =>
    Buffer.concat([Buffer.from('k8s\0'), encode([1, encode([1, 'v1'], [2, 'Secret'])], [2, raw])]);

  test('a Secret keeps its bytes, and unknown fields are skipped', () => {
    return check(fc.dictionary(fc.string({ unit: 'grapheme' }), fc.uint8Array()), (data) => {
      const entries = Object.entries(data);
      const raw = encode([99, 'later'], ...entries.map(([key, bytes]) => [2, encode([1, key], [2, bytes])]));
      const expected = entries.map(([key, bytes]) => [key, Buffer.from(bytes).toString('base64')]);
      expect(Object.entries(decodeProtobuf(secretOf(raw)).data ?? {})).toEqual(expected);
    });
  });

  test('a body that is cut short is refused', () => {
    const whole = secretOf(encode([1, encode([1, 'name'])], [3, 'Opaque']));
    for (let length = 0; length < whole.length; length++) {
      expect(() => decodeProtobuf(whole.subarray(0, length))).toThrow('not valid protobuf');
    }
  });

  test('any bytes are decoded or refused', () => {
    return check(fc.uint8Array(), (bytes) => expectResultOrRefusal(() => decodeProtobuf(secretOf(bytes))));
  });
});
