import { expect, test } from '@jest/globals';
import { verdictOn } from '../src/resources/settle.ts';

const inputs = [
  { kind: 'Package', name: 'code', version: '2' },
  { kind: 'Secret', name: 'db', version: '7' },
];

function judged(reason, message, read, observedGeneration = 1) {
  const status = reason === 'Available' ? 'True' : 'False';
  const conditions = [
    { type: 'Ready', status, reason, message, observedGeneration },
    { type: 'InputsObserved', status: 'True', message: read, observedGeneration },
  ];
  return { metadata: { generation: 1 }, status: { conditions } };
}

test.each([
  ['every input was read', judged('Available', '', 'Package/code@2 Secret/db@9'), true],
  ['an input is older', judged('Available', '', 'Package/code@1 Secret/db@7'), false],
  ['an input was not read', judged('LoadFailed', '', 'Package/code@2'), false],
  ['the spec has changed since', judged('Available', '', 'Package/code@2 Secret/db@7', 2), false],
  ['an earlier problem hid the inputs', judged('EnvironmentNotFound', 'no Environment "node"', ''), true],
  ['another Secret is missing', judged('SecretNotFound', 'no Secret "api"', 'Package/code@2'), true],
  ['the missing Secret exists by now', judged('SecretNotFound', 'no Secret "db"', 'Package/code@2'), false],
  ['the Secret that lacked a key has changed', judged('KeyNotFound', '', 'Package/code@2 Secret/db@6'), false],
])('whether a verdict counts when %s', (_, fn, counts) => {
  expect(verdictOn(fn, inputs) !== undefined).toBe(counts);
});
