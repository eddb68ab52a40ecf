import { hash } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { deriveKey, keysFromMasters, serviceKeys, signRequest } from '../src/index.ts';

const master = '0123456789abcdefghijklmnopqrstuv';

test.each([
  {
    service: 'router-internal',
    request: { method: 'GET', uri: '/fission-function/hello?x=1' },
    timestamp: 1767225600,
    key: 'eff690dac5679d2edfa5a44f2865dd99e1b089fbe5ad919fa9dc3e6299d1deb7',
    signature: '7c1b34442babbafb954888ee032d61c7b719ec557b99ee8f3b676da3669fe53c',
  },
  {
    service: 'storagesvc',
    request: { method: 'HEAD', uri: '/v1/archive?id=%2Ffission%2Ffission-functions%2Fabc', namespace: 'team-a' },
    timestamp: 1767225659,
    key: '9a70a04620e1624ea532e54a8e13b0493e008e4ed781e5df54c5a8ed16e098f8',
    signature: '3b7749229b0cc40d7ed2611d59e26c15e38e0ff26bb4dad8813bf9d884e2d24a',
  },
  {
    service: 'fetcher',
    request: { method: 'POST', uri: '/specialize', body: '{"a":1}' },
    timestamp: 1767225725,
    key: 'e2bc4e99a1fc80220f25a5d5a29fb62c05c7677bb9f5b3464bd64495c85ff8fc',
    signature: 'e6379f59a95c1b3588b24e357691c1b6b797ebe0303f5fad0ba64e71063caed8',
  },
])('the test vector for $service', ({ service, request, timestamp, key, signature }) => {
  const derived = deriveKey(master, service, request.namespace);
  expect(derived.toString('hex')).toBe(key);
  expect(deriveKey(Buffer.from(master), service, request.namespace)).toEqual(derived);
  const headers = {
    'x-fission-auth-timestamp': String(timestamp),
    'x-fission-auth-signature': signature,
    'x-fission-auth-namespace': request.namespace,
  };
  const { body = '', ...bodiless } = request;
  const now = timestamp * 1000 + 999;
  expect(signRequest(derived, { ...request, now })).toEqual(headers);
  expect(signRequest(derived, { ...bodiless, bodySha256: hash('sha256', body), now })).toEqual(headers);
});

test('the current key comes first, and an empty previous master gives none', () => {
  expect(serviceKeys({ current: 'new', previous: 'old' }, 's')).toEqual([deriveKey('new', 's'), deriveKey('old', 's')]);
  expect(serviceKeys({ current: 'new', previous: '' }, 's')).toHaveLength(1);
});

test('namespace keys are offered only on request', () => {
  const scopes = (options) => keysFromMasters({ current: master }, 's', options)('a').map((key) => key.namespace);
  expect(scopes()).toEqual([undefined]);
  expect(scopes({ namespaced: true })).toEqual(['a', undefined]);
});

test.each([
  [() => deriveKey('', 's'), 'master secret is empty'],
  [() => deriveKey(master, 'storagesvc:team-a'), 'without ":"'],
  [() => deriveKey(master, 's', ''), 'namespace is empty'],
  [() => signRequest(Buffer.alloc(0), { method: 'GET', uri: '/' }), 'key is empty'],
  [() => signRequest(Buffer.alloc(32), { method: 'GET', uri: '/', bodySha256: 'AB' }), 'bodySha256'],
])('misuse %# is explained', (misuse, message) => {
  expect(misuse).toThrow(message);
});
