import { expect, test } from '@jest/globals';
import { readyFor } from '../src/observed-inputs.ts';

const inputs = [
  { kind: 'Package', name: 'code', version: '2' },
  { kind: 'Secret', name: 'db', version: '7' },
];

function judged(reason, read, observedGeneration = 1) {
  const status = reason === 'Available' ? 'True' : 'False';
  const conditions = [
    { type: 'Ready', status, reason, observedGeneration },
    { type: 'InputsObserved', status: 'True', message: read, observedGeneration },
  ];
  return { metadata: { generation: 1 }, status: { conditions } };
}

test.each([
  ['every input was read', judged('Available', 'Package/code@2 Secret/db@9'), true],
  ['an input is older', judged('Available', 'Package/code@1 Secret/db@7'), false],
  ['an input was not read', judged('LoadFailed', 'Package/code@2'), false],
  ['the spec has changed since', judged('Available', 'Package/code@2 Secret/db@7', 2), false],
  ['an earlier problem hid the inputs', judged('EnvironmentNotFound', 'Environment/node@0'), true],
  ['another Secret is missing', judged('SecretNotFound', 'Package/code@2 Secret/api@0'), true],
  ['the missing Secret exists by now', judged('SecretNotFound', 'Package/code@2 Secret/db@0'), false],
  ['the Secret that lacked a key has changed', judged('KeyNotFound', 'Package/code@2 Secret/db@6'), false],
])('whether a verdict counts when %s', (_, fn, counts) => {
  expect(readyFor(fn, inputs) !== undefined).toBe(counts);
});
