import { parseImageReference } from '@isomer/protocol/image-reference';
import { archiveUrl } from '@isomer/protocol/storage';
import { PlatformError } from '@isomer/service';
import { ManualClock } from '@isomer/service/testing';
import { expect, jest, test } from '@jest/globals';
import { PackageCode } from '../src/revisions/package-code.ts';
import { loginsIn } from '../src/revisions/pull-secrets.ts';

const login = { username: 'me', password: 'a:b' };
const base64 = (text) => Buffer.from(text).toString('base64');
const pullSecret = (auths) => ({ '.dockerconfigjson': base64(JSON.stringify({ auths })) });
const stored = { id: 'team/copy', sha256: 'sum', size: 1 };

function setUp(deployment) {
  const [clock, secrets, held] = [new ManualClock(), new Map(), []];
  const storage = { importUrl: jest.fn(), importImage: jest.fn(), list: jest.fn(async () => [stored.id]) };
  const client = { get: async (_, { namespace, name }) => secrets.get(`${namespace}/${name}`) };
  const code = new PackageCode({ storage, client, clock, onImported() {}, heldArchives: () => held });
  const pkg = { metadata: { name: 'app', namespace: 'team', uid: 'u', generation: 1 }, spec: { deployment } };
  async function after(ms) {
    await clock.advance(ms);
    return code.codeOf(pkg);
  }
  return { storage, secrets, held, clock, pkg, code, after };
}

test.each([
  ['https://index.docker.io/v1/', 'me/app', true],
  ['docker.io', 'app', true],
  ['https://GHCR.io', 'ghcr.io/me/app', true],
  ['ghcr.io/me', 'ghcr.io/me/app', true],
  ['*.azurecr.io', 'mine.azurecr.io/app', true],
  ['registry.example:5000', 'registry.example:5000/app', true],
  ['ghcr.io/me', 'ghcr.io/mean/app', false],
  ['ghcr.io', 'ghcr.io.example/app', false],
  ['*.azurecr.io', 'a.b.azurecr.io/app', false],
  ['registry.example', 'registry.example:5000/app', false],
  ['registry.*', 'registry:5000/app', false],
])('a login for %s goes with %s: %s', (key, image, isSent) => {
  expect(loginsIn(pullSecret({ [key]: login }), parseImageReference(image))).toEqual(isSent ? [login] : []);
});

test('pull secrets are read in both formats, as people make them', () => {
  const reference = parseImageReference('ghcr.io/me/app');
  const auths = { 'ghcr.io': { auth: base64('me:a:b\n') } };
  expect(loginsIn({ '.dockercfg': base64(JSON.stringify(auths)) }, reference)).toEqual([login]);
  expect(loginsIn({ '.dockerconfigjson': base64(`\uFEFF${JSON.stringify({ auths })}\r\n`) }, reference)).toEqual([
    login,
  ]);
  expect(loginsIn({ password: base64('x') }, reference)).toBeUndefined();
});

test('a failed pull says what is wrong with each Secret, and is tried again as soon as one changes', async () => {
  const imagePullSecrets = ['missing', 'opaque', 'elsewhere'].map((name) => ({ name }));
  const { storage, secrets, code, after } = setUp({ oci: { image: 'ghcr.io/me/app', imagePullSecrets } });
  secrets.set('team/opaque', { data: {} }).set('team/elsewhere', { data: pullSecret({ 'quay.io': login }) });
  storage.importImage.mockRejectedValueOnce(new PlatformError('FETCH_FAILED', 'Refused.')).mockResolvedValue(stored);
  await after(0);
  await expect(after(0)).rejects.toThrow(/Refused.*no Secret "missing".*"opaque" is no pull.*"elsewhere" has no login/);
  expect(storage.importImage.mock.lastCall[0].oci.logins).toEqual([]);

  secrets.set('team/missing', { data: pullSecret({ 'ghcr.io': login }) });
  code.secretChanged('team/missing');
  expect(await after(0)).toMatchObject({ source: { archiveId: stored.id }, isImage: true });
  expect(storage.importImage.mock.lastCall[0].oci.logins).toEqual([login]);
});

test('storage that is being replaced is reported only if it stays away', async () => {
  const { storage, after } = setUp({ url: 'https://example.test/a.zip' });
  storage.importUrl.mockRejectedValue(new PlatformError('STORAGE_BUSY', 'Storage is shutting down.'));
  await after(0);
  expect(await after(1000)).toBeUndefined();
  await expect(after(500)).rejects.toThrow('shutting down');
});

test('a copy that storage has lost is imported again, and no other', async () => {
  const { storage, after } = setUp({ url: 'https://example.test/a.zip' });
  storage.importUrl.mockResolvedValueOnce(stored).mockResolvedValue({ ...stored, sha256: 'newer' });
  await after(0);
  expect(await after(60_000)).toMatchObject({ sha256: 'sum' });
  storage.list.mockRejectedValueOnce(new Error('down')).mockResolvedValueOnce([]);
  expect(await after(60_000)).toMatchObject({ sha256: 'sum' });
  expect(await after(60_000)).toMatchObject({ sha256: 'newer' });
});

test('an archive that a revision holds is asked for each minute, from when its Package stops naming it', async () => {
  const { storage, held, clock, pkg, code, after } = setUp({ url: 'https://example.test/a.zip' });
  storage.importUrl.mockResolvedValueOnce(stored).mockRejectedValue(new Error('down'));
  await after(0);
  held.push({ namespace: 'team', id: stored.id }, { namespace: 'team', id: stored.id });
  code.packageChanged('team/app', pkg);
  await clock.advance(60_000);
  code.packageChanged('team/app', { ...pkg, metadata: { ...pkg.metadata, generation: 2 } });
  await clock.advance(60_000);
  await clock.advance(60_000);
  held.length = 0;
  await clock.advance(60_000);
  const head = { namespace: 'team', url: archiveUrl(stored.id) };
  expect(storage.importUrl.mock.calls.slice(1).map(([request]) => request)).toEqual([head, head]);
});
