import { randomUUID } from 'node:crypto';
import { request } from 'node:http';
import { CreateBucketCommand, ListObjectsV2Command, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { backendConformance } from '../../apps/storage/test/backend-conformance.ts';
import { filesIn, fileWith, read, serverWith, sha256, startStorage } from '../../apps/storage/test/support.ts';
import { startSeaweed } from './servers.ts';

const Bucket = 'functions';
const credentials = { accessKeyId: 'isomer', secretAccessKey: randomUUID() };
const namespace = 'team';
let [endpoint, s3] = [];

const put = (Key, Body) => s3.send(new PutObjectCommand({ Bucket, Key, Body, ContentLength: Body.length }));

beforeAll(async () => {
  endpoint = await startSeaweed(credentials, async (url) => {
    const options = { region: 'us-east-1', forcePathStyle: true, maxAttempts: 1, defaultsMode: 'standard' };
    s3 ??= new S3Client({ endpoint: url, credentials: { ...credentials }, ...options });
    await s3.send(new CreateBucketCommand({ Bucket })).catch(() => {});
    await put('probe', 'ready');
  });
}, 120_000);
afterAll(() => s3?.destroy());

const variablesWith = (changes = {}) => ({
  STORAGE_TYPE: 's3',
  STORAGE_S3_ENDPOINT: endpoint,
  STORAGE_S3_BUCKET_NAME: Bucket,
  STORAGE_S3_SUB_DIR: randomUUID(),
  STORAGE_S3_ACCESS_KEY_ID: credentials.accessKeyId,
  STORAGE_S3_SECRET_ACCESS_KEY: credentials.secretAccessKey,
  ...changes,
});

backendConformance('S3', () => {
  const variables = variablesWith();
  async function leaveAsFission(key, content) {
    await put(`${variables.STORAGE_S3_SUB_DIR}/${key}`, content);
    return `${variables.STORAGE_S3_SUB_DIR}/${key}`;
  }
  return { variables, leaveAsFission };
});

/** Passes requests on to the S3 server. `meddle` returns true where it has dealt with one itself. */
function proxyWith(meddle) {
  return serverWith((incoming, response) => {
    const { method, headers, url } = incoming;
    const forward = () =>
      request(endpoint + url, { method, headers, agent: false }, (answer) => {
        answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      }).on('error', () => response.destroy());
    if (!meddle(incoming, response, forward)) incoming.pipe(forward());
  });
}

test('a missing bucket is made, and a wrong key is named without being shown', async () => {
  const { service } = await startStorage(variablesWith({ STORAGE_S3_BUCKET_NAME: 'new', STORAGE_S3_SUB_DIR: '' }));
  expect(await service.list(namespace)).toEqual([]);
  await s3.send(new ListObjectsV2Command({ Bucket: 'new' }));
  const error = await startStorage(variablesWith({ STORAGE_S3_SECRET_ACCESS_KEY: 'hunter2' })).catch(
    (failure) => failure,
  );
  expect(error).toMatchObject({
    code: 'STORAGE_UNUSABLE',
    hint: expect.stringContaining('STORAGE_S3_SECRET_ACCESS_KEY'),
  });
  expect(error.message).not.toContain('hunter2');
});

test("the AWS URL that Fission's CLI wrote is served from the bucket, to the archive's owner", async () => {
  const key = `_tenant_/team/${randomUUID()}`;
  await put(key, 'code');
  // Storage then refuses every download, which keeps this test off the network even if it fails.
  const { service } = await startStorage(variablesWith({ STORAGE_S3_SUB_DIR: '' }), {
    platformUrls() {
      throw new Error('This URL must not be downloaded.');
    },
  });
  const url = `https://${Bucket}.s3.amazonaws.com/${key}`;
  expect(await service.importUrl({ url, namespace })).toEqual({ id: key, sha256: sha256('code'), size: 4 });
  await expect(service.importUrl({ url, namespace, sha256: sha256('other') })).rejects.toThrow('was expected');
  await expect(service.importUrl({ url, namespace: 'other' })).rejects.toMatchObject({ code: 'ARCHIVE_NOT_FOUND' });
});

test('a write that fails or is cut is sent again, and one that is changed on its way is refused', async () => {
  const faults = [
    (_, response) => response.writeHead(503).end(),
    (_, response) => response.destroy(),
    () => false,
    (incoming, _, forward) => incoming.resume() && forward().end('c0de'),
  ];
  const proxy = await proxyWith(
    (incoming, ...rest) =>
      incoming.url.includes('/archives/') && incoming.method === 'PUT' && faults.shift()?.(incoming, ...rest),
  );
  const { service, directory } = await startStorage(variablesWith({ STORAGE_S3_ENDPOINT: proxy.url }));
  const { id } = await service.upload(fileWith('code'), namespace);
  expect(String(await read(service, id))).toBe('code');
  await expect(service.upload(fileWith('code'), namespace)).rejects.toMatchObject({ code: 'STORAGE_FAILED' });
  expect(await service.list(namespace)).toEqual([id]);
  expect(filesIn(directory)).toEqual([]);
});

test('a bucket that is down is a failure, never a missing archive, and works again when it is back', async () => {
  let isDown = false;
  const proxy = await proxyWith((_, response) => isDown && response.destroy());
  const { service } = await startStorage(variablesWith({ STORAGE_S3_ENDPOINT: proxy.url }));
  const { id } = await service.upload(fileWith('code'), namespace);
  isDown = true;
  await expect(read(service, id)).rejects.toMatchObject({ code: 'STORAGE_FAILED' });
  isDown = false;
  expect(String(await read(service, id))).toBe('code');
});

test('a list goes on past its first page', async () => {
  const variables = variablesWith();
  const ids = Array.from({ length: 1001 }, (_, index) => `team/${index}`);
  for (const batch of Object.values(Object.groupBy(ids, (_, index) => index % 50))) {
    await Promise.all(batch.map((id) => put(`${variables.STORAGE_S3_SUB_DIR}/isomer/archives/${id}`, '')));
  }
  const { service } = await startStorage(variables);
  expect(await service.list(namespace)).toEqual(ids.sort());
});
