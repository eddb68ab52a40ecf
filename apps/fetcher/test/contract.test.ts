import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { LIMITS, literal, startPod, zipOf } from './harness.ts';

const base64 = (text) => Buffer.from(text, 'latin1').toString('base64');

describe("with a runtime that knows only Fission's contract", () => {
  test('version 1 gets an empty request, and its code as /userfunc/user', async () => {
    const pod = await startPod();
    const answer = await pod.claim({ envVersion: 1, code: literal('one', 'hello.js') });
    expect(answer).toEqual({ status: 200, body: { refuses: false } });
    expect(await pod.loads()).toEqual([{ path: '/specialize', type: 'text/plain', code: 'one' }]);
  });

  test.each([2, 3])('version %d gets a zip unpacked, and never the variables', async (envVersion) => {
    const pod = await startPod();
    const code = literal(await zipOf({ 'main.py': 'a', 'lib/b.py': 'b' }));
    await pod.claim({ envVersion, code, entryPoint: 'main.run', variables: { TOKEN: 'secret' } });
    const sent = {
      ...{ filepath: join(pod.folders.code, 'deployarchive'), functionName: 'main.run', url: '', envVersion },
      FunctionMetadata: { name: 'hello', namespace: 'team', uid: 'uid-1' },
    };
    expect(await pod.loads()).toEqual([
      { path: '/v2/specialize', type: 'application/json', sent, code: { 'main.py': 'a', lib: { 'b.py': 'b' } } },
    ]);
    expect(readdirSync(pod.folders.code)).toEqual(['deployarchive']);
  });

  test('keeparchive leaves a zip as it is', async () => {
    const [pod, zip] = [await startPod(), await zipOf({ 'A.class': 'a' })];
    await pod.claim({ code: literal(zip, 'a.jar'), keepArchive: true });
    const filepath = join(pod.folders.code, 'deployarchive');
    expect(await pod.loads()).toMatchObject([{ sent: { filepath }, code: zip.toString('latin1') }]);
  });

  test('Secrets and ConfigMaps are files that a runtime of any user can read', async () => {
    const pod = await startPod();
    const large = 'x'.repeat(1024 * 1024);
    const files = [
      { root: 'secrets', path: 'team/db/password', base64: base64('\xff\0\n') },
      { root: 'configs', path: 'team/app/.env', base64: base64(large) },
    ];
    await pod.claim({ files });
    const { secrets, configs } = (await pod.call()).body;
    expect(secrets).toEqual({ team: { db: { password: '\xff\0\n' } } });
    expect(configs).toEqual({ team: { app: { '.env': large } } });
    const modeOf = (path) => (statSync(join(pod.root, path)).mode & 0o777).toString(8);
    const paths = ['secrets/team/db', 'secrets/team/db/password', 'userfunc/deployarchive'];
    expect(paths.map(modeOf)).toEqual(['755', '444', '755']);
  });

  test('a shared pod loads each function under its UID, replaces a revision, and undoes a failure', async () => {
    const pod = await startPod({ mode: 'shared' });
    const claim = (id, uid, code) => pod.claim({ id, code, function: { name: uid, namespace: 'team', uid } });
    const answers = [
      await claim('1', 'a', literal(await zipOf({ old: '1' }))),
      await claim('2', 'b', literal('refuse no')),
      await claim('3', 'c', literal('three')),
      await claim('4', 'a', literal(await zipOf({ new: '4' }))),
      await claim('3', 'c', literal('three')),
      await claim('5', 'a', literal('refuse no')),
    ];
    expect(answers.map(({ status }) => status)).toEqual([200, 422, 200, 200, 200, 422]);
    expect(readdirSync(pod.folders.code, { recursive: true }).toSorted()).toEqual(['a', 'a/new', 'c']);
    expect((await pod.loads()).map(({ sent, code }) => [sent.filepath.slice(pod.root.length), code])).toEqual([
      ['/userfunc/a', { old: '1' }],
      ['/userfunc/c', 'three'],
      ['/userfunc/a', { new: '4' }],
    ]);
    expect(await pod.isReady()).toBe(true);
  });

  test.each([
    ['refuse no module named main', 'LoadFailed', /answered 500 when asked to load the function: no module named main/],
    ['refuse {}', 'LoadFailed', /answered 500 when asked to load the function\./],
    ['exit', 'RuntimeUnavailable', /stopped while loading the code/],
    ['PK\x03\x04 cut short', 'LoadFailed', /cannot be unpacked: The zip is damaged/],
  ])('code %j fails with its cause, and the pod is not ready again', async (source, code, message) => {
    const pod = await startPod();
    const answer = await pod.claim({ code: literal(source) });
    expect(answer).toEqual({ status: 422, body: { code, message: expect.stringMatching(message) } });
    expect([await pod.isReady(), await pod.probe()]).toEqual([false, 410]);
  });

  test('its unsigned reports of WebSockets succeed, and do not end the pod', async () => {
    const pod = await startPod();
    await pod.claim();
    const answers = [await pod.unsigned('/wsevent/start'), await pod.unsigned('/wsevent/end')];
    expect([...answers.map(({ status }) => status), await pod.probe()]).toEqual([200, 200, 204]);
  });

  test('code that does not match its checksum never reaches the runtime', async () => {
    const pod = await startPod();
    const answer = await pod.claim({ code: { ...literal('changed'), sha256: literal('original').sha256 } });
    expect(answer).toMatchObject({ status: 422, body: { code: 'ChecksumMismatch' } });
    expect([await pod.loads(), readdirSync(pod.folders.code)]).toEqual([[], []]);
  });
});

describe('with our Node.js runtime', () => {
  test.each([1, 3])('version %d gets its variables, files, limits and file name', async (envVersion) => {
    const pod = await startPod({ ownRuntime: true });
    const source = `import { readFileSync } from 'node:fs';
      const body: string = process.env.GREETING + readFileSync('/secrets/team/db/user', 'utf8');
      export default async () => ({ status: 200, body });`;
    const answer = await pod.claim({
      ...{ envVersion, code: literal(source, 'hello.ts'), limits: { ...LIMITS, onceOnly: true } },
      variables: { GREETING: 'hello ' },
      files: [{ root: 'secrets', path: 'team/db/user', base64: base64('ada') }],
    });
    expect(answer).toEqual({ status: 200, body: { refuses: true } });
    expect(await pod.probe()).toBe(204);
    expect(await pod.call()).toEqual({ status: 200, body: 'hello ada' });
    expect((await pod.call()).status).toBe(503);
  });

  test('a load error names the file and line', async () => {
    const pod = await startPod({ ownRuntime: true });
    const { status, body } = await pod.claim({ code: literal('\nmodule.exports = (;', 'hello.js'), limits: LIMITS });
    expect([status, body]).toEqual([422, { code: 'LoadFailed', message: expect.stringMatching(/^hello\.js:2: /) }]);
  });

  test('a file name cannot lead out of /userfunc', async () => {
    const pod = await startPod({ ownRuntime: true });
    await pod.claim({ code: literal('module.exports = () => ({ status: 200 })', '../hello.js'), limits: LIMITS });
    expect([readdirSync(pod.folders.code), (await pod.call()).status]).toEqual([['deployarchive'], 200]);
  });
});
