import { execFile } from 'node:child_process';
import { randomUUID, sign, X509Certificate } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { secrets } from '@isomer/api';
import { unpack } from '@isomer/archive';
import { beforeAll, expect, test } from '@jest/globals';
import { tarOf } from '../../apps/storage/test/layers.ts';
import { fileWith, newPath, read, serverWith, startStorage } from '../../apps/storage/test/support.ts';
import { eventually } from '../support/patience.ts';
import { Platform } from '../support/platform.ts';
import { addEnvironment, addFunction, base64, readiness } from '../support/resources.ts';
import { call } from '../support/traffic.ts';
import { startRegistry } from './servers.ts';

const namespace = 'team';
const login = { username: 'me', password: 'secret' };
const wrongLogin = { username: 'me', password: 'hunter2' };
const HTPASSWD = 'me:$2b$04$JW2T9R/dsAA7gEHrAFUIw./.Dz20oOPF7fCR1BDNa2dzyvCb6ebku\n';
const [noLogins, key, certificate] = [newPath(), newPath(), newPath()];
let open;

const run = async (program, ...args) =>
  (
    await promisify(execFile)(program, args, { env: { PATH: process.env.PATH, DOCKER_CONFIG: noLogins } })
  ).stdout.trim();

/** Resolves to the image's digest. */
async function push(name, layers, ...flags) {
  const files = await Promise.all(layers.map(async (layer) => `--new_layer=${fileWith(await tarOf(layer))}`));
  return (await run('crane', 'append', `--new_tag=${open}/${name}`, ...files, ...flags)).split('@')[1];
}

async function filesOf(client, oci, refreshKey = undefined) {
  const { id } = await client.importImage({ oci, namespace, refreshKey });
  const folder = newPath();
  await unpack(fileWith(await read(client, id)), folder);
  return Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}

beforeAll(async () => {
  const subject = ['-subj', '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1'];
  await run(
    'openssl',
    'req',
    '-x509',
    '-newkey',
    'rsa:2048',
    '-nodes',
    '-keyout',
    key,
    '-out',
    certificate,
    ...subject,
  );
  open = await startRegistry();
  await push('private:1', [{ a: 'private' }]);
});

test.each([
  ['docker', []],
  ['oci', ['--oci-empty-base']],
])('an image in the %s format gives the files of its subPath, and the same zip each time', async (name, flags) => {
  const { service } = await startStorage();
  await push(
    name,
    [
      { 'app/a': 'old', 'app/b': 'b', other: '' },
      { 'app/a': 'new', 'app/.wh.b': '' },
    ],
    ...flags,
  );
  const oci = { image: `${open}/${name}`, subPath: 'app' };
  expect(await filesOf(service, oci)).toEqual({ a: 'new' });
  const [one, two] = [await service.importImage({ oci, namespace }), await service.importImage({ oci, namespace })];
  expect([one.id === two.id, one.sha256 === two.sha256]).toEqual([false, true]);
});

test('a digest holds when its tag moves, and a tag is read once for each refreshKey', async () => {
  const { service } = await startStorage();
  const image = `${open}/moving:1`;
  const digest = await push('moving:1', [{ a: 'first' }]);
  expect(await filesOf(service, { image }, 'a')).toEqual({ a: 'first' });
  await push('moving:1', [{ a: 'second' }]);
  expect(await filesOf(service, { image }, 'a')).toEqual({ a: 'first' });
  expect(await filesOf(service, { image }, 'b')).toEqual({ a: 'second' });
  expect(await filesOf(service, { image, digest }, 'c')).toEqual({ a: 'first' });
  expect(await filesOf(service, { image: `${image}@${digest}` }, 'c')).toEqual({ a: 'first' });
});

test("of an index, the image for this machine's processor is taken", async () => {
  const { service } = await startStorage();
  const platforms = ['unknown/unknown', 'linux/s390x', 'linux/amd64', 'linux/arm64'];
  const manifests = await Promise.all(
    platforms.map(async (platform, tag) => {
      await push(`multi:${tag}`, [{ platform }]);
      await run('crane', 'mutate', `${open}/multi:${tag}`, `--set-platform=${platform}`);
      return `--manifest=${open}/multi:${tag}`;
    }),
  );
  await run('crane', 'index', 'append', `--tag=${open}/multi:all`, ...manifests);
  const platform = `linux/${process.arch.replace('x64', 'amd64')}`;
  expect(await filesOf(service, { image: `${open}/multi:all` })).toEqual({ platform });
});

test('a wrong tag, folder or reference, and a certificate that is not trusted, are named', async () => {
  const { service } = await startStorage();
  const untrusted = await startRegistry({ tls: { certificate, key } });
  for (const [oci, message] of [
    [{ image: `${open}/private:2` }, /private:2: it answered 404/],
    [{ image: `${open}/private:1`, subPath: 'src' }, /no files in a folder "src"/],
    [{ image: `http://${open}/private:1` }, /not an image reference/],
    [{ image: `${untrusted}/private:1` }, /self-signed certificate/],
  ]) {
    await expect(service.importImage({ oci, namespace })).rejects.toThrow(message);
  }
});

/** Gives `login` the access that it asks for, and those with no login none. */
async function tokenAuth() {
  const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
  const x5c = [new X509Certificate(readFileSync(certificate)).raw.toString('base64')];
  const { url } = await serverWith(({ url, headers: { authorization } }, response) => {
    if (authorization && authorization !== `Basic ${btoa('me:secret')}`) return response.writeHead(401).end();
    const query = new URLSearchParams(url.split('?')[1]);
    const [type, name, action] = query.get('scope').split(':');
    const access = authorization ? [{ type, name, actions: [action] }] : [];
    const claims = {
      iss: 'test',
      aud: query.get('service'),
      exp: Math.floor(Date.now() / 1000) + 600,
      jti: randomUUID(),
      access,
    };
    const text = `${encode({ typ: 'JWT', alg: 'RS256', x5c })}.${encode(claims)}`;
    response.end(
      JSON.stringify({
        token: `${text}.${sign('sha256', Buffer.from(text), readFileSync(key)).toString('base64url')}`,
      }),
    );
  });
  return { token: { realm: `${url}/token`, service: 'registry', issuer: 'test', rootcertbundle: certificate } };
}

const passwordAuth = () => ({ htpasswd: { realm: 'test', path: fileWith(HTPASSWD) } });

test.each([
  ['passwords', passwordAuth],
  ['tokens', tokenAuth],
])('a registry with %s needs a right login, from each namespace', async (_, auth) => {
  const { service } = await startStorage();
  const image = `${await startRegistry({ auth: await auth() })}/private:1`;
  expect(await filesOf(service, { image, logins: [wrongLogin, login] }, 'a')).toEqual({ a: 'private' });
  const pull = (logins) => service.importImage({ oci: { image, logins }, namespace: 'other', refreshKey: 'a' });
  await expect(pull([])).rejects.toThrow('without a login');
  await expect(pull([wrongLogin])).rejects.toThrow('with the login in the pull secrets');
});

test('standalone runs a private image over TLS once its pull secret exists, even under keeparchive', async () => {
  const registry = await startRegistry({ auth: passwordAuth(), tls: { certificate, key } });
  const code = {
    'index.js': "module.exports = async () => ({ status: 200, body: require('./word.js') });",
    'word.js': "module.exports = 'pulled';",
  };
  await push('function:1', [code]);
  const platform = await Platform.start({ variables: { NODE_EXTRA_CA_CERTS: certificate } });
  try {
    const { client } = platform;
    await addEnvironment(client, 'node', { poolsize: 0, keeparchive: true });
    const oci = { image: `${registry}/function:1`, imagePullSecrets: [{ name: 'login' }] };
    await addFunction(client, 'image', { type: 'oci', oci });
    expect(await readiness(client, 'image')).toMatchObject({
      reason: 'PackageUnavailable',
      message: expect.stringMatching(/without a login.*has no Secret "login"/),
    });
    await client.create(secrets, {
      metadata: { name: 'login', namespace: 'default' },
      type: 'kubernetes.io/dockerconfigjson',
      data: { '.dockerconfigjson': base64(JSON.stringify({ auths: { [registry]: login } })) },
    });
    await eventually(async () =>
      expect(await call(`${platform.url}/image`)).toMatchObject({ status: 200, text: 'pulled' }),
    );
  } finally {
    await platform[Symbol.asyncDispose]();
  }
}, 120_000);
