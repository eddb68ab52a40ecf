import { hash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createNodeVerifier } from '@isomer/hmac-auth';
import { ARCHIVE_PATH } from '@isomer/protocol/storage';
import { expect, test } from '@jest/globals';
import { download } from '../src/download.ts';
import { KEYS, listen, newFolder, startPod, zipOf } from './harness.ts';

const ID = '/fission/fission-functions/_tenant_/team/a b&c';

/** Checks each request as storage does, and answers with the next of `replies`. */
function storageWith(...replies) {
  const verify = createNodeVerifier({ keys: (namespace) => (namespace === 'team' ? [{ key: KEYS.storage }] : []) });
  return listen(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://storage');
    if (!(await verify(request)).ok) response.writeHead(401).end();
    else if (pathname !== ARCHIVE_PATH || searchParams.get('id') !== ID) response.writeHead(404).end();
    else (replies.length > 1 ? replies.shift() : replies[0])(response);
  });
}

async function fetchFrom(storageUrl, storageKeys = [KEYS.storage]) {
  const file = join(newFolder(), 'archive');
  const sha256 = await download({ storageUrl, storageKeys, namespace: 'team' }, ID, file, [1, 1, 1]);
  return { sha256, text: readFileSync(file, 'utf8') };
}

const whole = (response) => response.end('whole');

test('a large package comes from storage, and must be the one that was claimed', async () => {
  const text = randomBytes(1024 * 1024).toString('hex');
  const zip = await zipOf({ 'data.txt': text });
  const pod = await startPod({ mode: 'shared', storageUrl: await storageWith((response) => response.end(zip)) });
  const claim = (id, bytes) => pod.claim({ id, code: { sha256: hash('sha256', bytes), source: { archiveId: ID } } });
  expect(await claim('1', 'other')).toMatchObject({ status: 422, body: { code: 'ChecksumMismatch' } });
  expect((await claim('2', zip)).status).toBe(200);
  expect(await pod.loads()).toMatchObject([{ code: { 'data.txt': text } }]);
});

test('a dropped connection, a 503 and a body that is cut short are tried again', async () => {
  const url = await storageWith(
    (response) => response.destroy(),
    (response) => response.writeHead(503).end(),
    (response) => response.writeHead(200, { 'content-length': 99 }).write('more than whole', () => response.destroy()),
    whole,
  );
  expect(await fetchFrom(url)).toEqual({ sha256: hash('sha256', 'whole'), text: 'whole' });
});

test('the retries end', async () => {
  await expect(fetchFrom(await storageWith((response) => response.destroy()))).rejects.toMatchObject({
    code: 'PackageUnavailable',
    message: expect.stringMatching(/No complete answer from storage at http/),
  });
});

test("a refusal is final, and has storage's own words", async () => {
  const refusal = JSON.stringify({ code: 'ARCHIVE_NOT_FOUND', message: 'No such archive.', hint: 'Upload it.' });
  const url = await storageWith((response) => response.writeHead(404).end(refusal), whole);
  await expect(fetchFrom(url)).rejects.toMatchObject({ message: 'No such archive. Upload it.' });
});

test('the old key is tried when storage does not know the new one', async () => {
  const url = await storageWith(whole);
  expect((await fetchFrom(url, [randomBytes(32), KEYS.storage])).text).toBe('whole');
  await expect(fetchFrom(url, [randomBytes(32)])).rejects.toThrow(/refused the key of namespace "team"/);
});
