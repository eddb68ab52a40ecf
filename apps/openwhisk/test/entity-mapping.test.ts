import { admit, isDnsLabel } from '@isomer/api';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { decodeCode, resolveKind } from '../src/entities/kinds.ts';
import { fromResources, secretNameOf, toResources } from '../src/entities/mapping.ts';
import { isEntityName, namespaceFor, resourceName } from '../src/entities/names.ts';
import { resourceOf } from '../src/entities/objects.ts';

const SECRET = 'hunter2';
const name = fc
  .oneof(
    fc.stringMatching(/^\w[\w@ .&-]{0,12}$/),
    fc.constantFrom('_', '__proto__', 'a'.repeat(256), 'kube-x_', 'default'),
  )
  .filter(isEntityName);
const actionName = fc.array(name, { minLength: 1, maxLength: 2 }).map((parts) => parts.join('/'));
const json = fc.jsonValue({ maxDepth: 2, stringUnit: 'binary' }).map((value) => JSON.parse(JSON.stringify(value)));
const listOf = (pair) => fc.uniqueArray(pair, { selector: ({ key }) => key, maxLength: 3 });
const plain = (fields) => fc.record(fields, { noNullPrototype: true });
const webAuth = plain({ key: fc.constant('require-whisk-auth'), value: fc.constantFrom(SECRET, 1234, true, false) });
const common = {
  name,
  version: fc.constantFrom('0.0.1', '2.10.3'),
  publish: fc.boolean(),
  updated: fc.nat(),
  annotations: listOf(fc.oneof(webAuth, plain({ key: fc.string(), value: json }))),
  parameters: listOf(plain({ key: fc.string(), value: fc.oneof(json, fc.constant(SECRET)), init: fc.boolean() })),
};
const limits = fc.constant({ timeout: 1500, memory: 128, logs: 1, concurrency: 2 });
const exec = plain({ kind: fc.constantFrom('nodejs:20', 'python:3.11'), binary: fc.boolean(), main: fc.string() });
const entity = fc.oneof(
  plain({ ...common, type: fc.constant('action'), name: actionName, limits, exec }),
  plain({ ...common, type: fc.constant('sequence'), name: actionName, limits, components: fc.array(actionName) }),
  plain({ ...common, type: fc.constant('package'), binding: fc.option(name, { nil: undefined }) }),
  plain({ ...common, type: fc.constant('trigger') }),
  plain({ ...common, type: fc.constant('rule'), trigger: name, action: actionName, status: fc.constant('inactive') }),
);

test('every entity becomes valid resources, with secrets only in Secrets, and comes back the same', async () => {
  await fc.assert(
    fc.property(entity, (given) => {
      const placement = { namespace: 'shop', name: 'a@example.com', archive: { literal: 'eA==' }, apiKey: SECRET };
      const { head, parts } = JSON.parse(JSON.stringify(toResources(given, placement)));
      for (const object of [head, ...parts]) {
        expect(admit(resourceOf(object), object).problems ?? []).toEqual([]);
        expect(isDnsLabel(object.metadata.name)).toBe(true);
        if (object.kind !== 'Secret') expect(JSON.stringify(object)).not.toContain(SECRET);
      }
      const secret = parts.find(({ kind, metadata }) => kind === 'Secret' && metadata.name === secretNameOf(head));
      expect(fromResources(head, secret)).toEqual(given);
    }),
  );
});

test.each([resourceName, namespaceFor])(
  'names stay apart, even if only case or punctuation differs: %p',
  async (map) => {
    await fc.assert(
      fc.property(name, (one) => {
        const variants = new Set([
          one,
          one.toUpperCase(),
          one.toLowerCase(),
          one.replace(/\W|_/g, '-'),
          `${one}.`,
          map(one),
        ]);
        const mapped = [...variants].map(map);
        expect(new Set(mapped).size).toBe(variants.size);
        expect(mapped.filter((each) => !isDnsLabel(each) || /^(kube-|default$)/.test(each))).toEqual([]);
      }),
    );
  },
);

test('a copy of a head under another name is no entity', () => {
  const trigger = {
    type: 'trigger',
    name: 't',
    version: '0.0.1',
    publish: false,
    updated: 1,
    annotations: [],
    parameters: [],
  };
  const { head } = toResources(trigger, { namespace: 'shop', name: 'shop' });
  expect(fromResources({ ...head, metadata: { ...head.metadata, name: 'copy' } })).toBeUndefined();
});

test('tells kinds and archives as OpenWhisk does', () => {
  const kinds = ['python:default', 'nodejs:12', 'python:2', 'java:8'].map((kind) => resolveKind(kind)?.kind);
  expect(kinds).toEqual(['python:3.10', 'nodejs:12', undefined, undefined]);
  expect(['UEsDBA==\n', 'main = f', 'abc', ''].map((code) => decodeCode(code).binary)).toEqual([
    true,
    false,
    false,
    false,
  ]);
});
