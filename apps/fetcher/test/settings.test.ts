import { keyDigest } from '@isomer/protocol/fetcher';
import { expect, test } from '@jest/globals';
import { parseSettings } from '../src/settings.ts';

test('of the two keys of a rotation, a fetcher keeps only the one that its pod was made for', () => {
  const keys = [1, 2].map((byte) => Buffer.alloc(32, byte));
  const [first, second] = keys.map((key) => key.toString('hex'));
  const pod = { POD_UID: 'u', POD_NAMESPACE: 'n', FETCHER_MODE: 'pool', STORAGE_URL: 'http://storage' };
  const secret = { FISSION_FETCHER_KEY: first, FISSION_FETCHER_KEY_OLD: second, FISSION_STORAGE_KEY: first };
  const keptWith = (FETCHER_KEY_DIGEST) => parseSettings({ ...pod, ...secret, FETCHER_KEY_DIGEST }, []).fetcherKeys;
  expect([...keys.map(keyDigest), ''].map(keptWith)).toEqual([[keys[0]], [keys[1]], keys]);
});
