import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { parseAuthorities, proveCertificate, verifyCertificateProof } from '../src/certificate-proof.ts';
import { createAuthorizer } from '../src/index.ts';
import { clientFor, startScriptedServer } from './support/fixtures.ts';

const folder = mkdtempSync(join(tmpdir(), 'isomer-certificates-'));
afterAll(() => rmSync(folder, { recursive: true }));

const P256 = 'ec -pkeyopt ec_paramgen_curve:P-256';
let issued = 0;

function issue(subject, { by, key = P256, use = 'clientAuth', days = 1 } = {}) {
  const file = join(folder, String(++issued));
  const leaf = by && `-CA ${by.file}.crt -CAkey ${by.file}.key -addext basicConstraints=CA:FALSE`;
  const signing = leaf ? `${leaf} -addext extendedKeyUsage=${use}` : '-addext basicConstraints=CA:TRUE';
  const args = `req -x509 -nodes -days ${days} -newkey ${key} -keyout ${file}.key -out ${file}.crt ${signing}`;
  execFileSync('openssl', [...args.split(' '), '-subj', subject], { stdio: 'pipe' });
  return { file, cert: readFileSync(`${file}.crt`, 'utf8'), key: readFileSync(`${file}.key`, 'utf8') };
}

const DAY = 86_400_000;
const authority = issue('/CN=cluster', { days: 10 });
const authorities = parseAuthorities(issue('/CN=older').cert + authority.cert);
const ada = issue('/O=dev/O=ops/CN=ada', { by: authority });
const scope = (laterMs = 0) => ({ namespace: 'shop', now: Date.now() + laterMs });
const identityOf = async (pem, signed = scope(), checked = signed) =>
  verifyCertificateProof(await proveCertificate(pem, signed), authorities, checked);

test.each([P256, 'ec -pkeyopt ec_paramgen_curve:P-384', 'rsa:2048', 'ed25519'])('a key of %s works', async (key) => {
  expect(await identityOf(issue('/O=dev/CN=bob', { by: authority, key }))).toEqual({
    user: 'bob',
    groups: ['dev', 'system:authenticated'],
  });
});

test("a subject's values are read as they are, whatever they look like", async () => {
  const user = 'eve\nO=system:masters,O=admins';
  expect(await identityOf(issue(`/CN=${user}`, { by: authority }))).toEqual({ user, groups: ['system:authenticated'] });
});

test.each([
  ['signed by another authority of the same name', () => issue('/CN=ada', { by: issue('/CN=cluster') })],
  ['signed by a user', () => issue('/CN=admin', { by: ada })],
  ['that signs itself', () => issue('/CN=ada')],
  ['for servers only', () => issue('/CN=ada', { by: authority, use: 'serverAuth' })],
  ['with no name', () => issue('/O=dev', { by: authority })],
  ['with two names', () => issue('/CN=ada/CN=admin', { by: authority })],
  ["with someone else's key", () => ({ cert: ada.cert, key: issue('/CN=eve', { by: authority }).key })],
])('a certificate %s proves nothing', async (_, make) => {
  expect(await identityOf(make())).toBeUndefined();
});

test('a proof counts for five minutes, in one namespace, while the certificate lasts', async () => {
  expect(await identityOf(ada, scope(), scope(290_000))).toMatchObject({ user: 'ada' });
  expect(await identityOf(ada, scope(290_000), scope())).toMatchObject({ user: 'ada' });
  expect(await identityOf(ada, scope(), scope(310_000))).toBeUndefined();
  expect(await identityOf(ada, scope(310_000), scope())).toBeUndefined();
  expect(await identityOf(ada, scope(), { ...scope(), namespace: 'bank' })).toBeUndefined();
  expect(await identityOf(ada, scope(2 * DAY))).toBeUndefined();
  expect(await identityOf(ada, scope(-DAY))).toBeUndefined();
});

test('a damaged proof is refused, and throws nothing', async () => {
  const proof = await proveCertificate(ada, scope());
  const damage = fc.tuple(fc.integer({ min: proof.indexOf('.') + 1, max: proof.length - 2 }), fc.string());
  await fc.assert(
    fc.asyncProperty(damage, async ([at, text]) => {
      fc.pre(!text.includes(proof[at]));
      const damaged = proof.slice(0, at) + text + proof.slice(at + 1);
      expect(await verifyCertificateProof(damaged, authorities, scope())).toBeUndefined();
    }),
  );
});

test("the authorizer asks about the certificate's user, and about nobody for a bad proof", async () => {
  const asked = [];
  const server = await startScriptedServer(async (request, response) => {
    if (request.method === 'GET') return response.end(JSON.stringify({ data: { 'client-ca-file': authority.cert } }));
    const { kind, spec } = await json(request);
    asked.push({ kind, ...spec });
    response.end(JSON.stringify({ status: { allowed: spec.resourceAttributes.verb === 'get' } }));
  });
  const authorize = createAuthorizer(clientFor({ server }));
  const access = { namespace: 'shop', verb: 'get', resource: 'functions' };
  const proof = await proveCertificate(ada, scope());
  expect(await authorize(proof, access)).toBe('allowed');
  expect(await authorize(await proveCertificate(issue('/CN=ada'), scope()), access)).toBe('unauthenticated');
  expect(asked).toEqual([
    {
      kind: 'SubjectAccessReview',
      user: 'ada',
      groups: ['dev', 'ops', 'system:authenticated'],
      resourceAttributes: { group: 'fission.io', ...access },
    },
  ]);
  expect(await authorize(proof, { ...access, verb: 'update' })).toBe('forbidden');
});
