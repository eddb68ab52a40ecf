import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { isSecretName, redactText, redactValue, secretsIn, spellingsOf } from '../src/logs/redact.ts';

/** `§` is where the secret stands. */
const PLACES = [
  'postgres://isomer:§@db:5432/state',
  'redis://:§@cache',
  'nats://§@one:4222,nats://§@two:4222',
  'amqp://guest:a/§#@b@rabbit/vhost',
  'couch://admin:1§@[::1]:5984',
  'alice:§@kafka:9092',
  'host=db password=§ user=isomer',
  "password='a §'",
  'https://bucket.example/code.zip?X-Amz-Signature=§&X-Amz-Credential=§',
  'https://files.example/code.zip?anything=§',
  'https://files.example/code.zip?§',
  'http://127.0.0.1:8899/#code=§',
  '/download?sig=§',
  'Authorization: Digest nonce="§"',
  'cookie: a=b; session=§',
  'x-isomer-token: §',
  'Bearer §',
  'Basic §==',
  '{"client_secret":"§"}',
  '{\\"apiKey\\": \\"§\\"}',
  "{ password: 'x', 'token': '§' }",
  "{ apiKey: '§' }",
  "{\n  client_secret: 'it\\'s §'\n}",
  'const token = "§";',
  `{"token":"${'x'.repeat(3000)}§"}`,
  'SECRET_KEY=§',
  'DB_PASS=§',
  'STRIPE_KEY="a §"',
  'AccountName=shop;AccountKey=§',
  'Server=db;Pwd=§',
  'FISSION_INTERNAL_AUTH_SECRET_OLD=§',
  'eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.§',
  'isomer_key_0a1b2c3d_§',
  '/isomer-callback/ns.run.§/fail',
  '23bc46b1-71f6-4ed5-8c54-816aa4f8c502:§§',
  '-----BEGIN RSA PRIVATE KEY-----\nAAAA\n§\n-----END RSA PRIVATE KEY-----',
  '-----BEGIN PRIVATE KEY-----\n§',
];

const secrets = fc.stringMatching(/^Z9[A-Za-z0-9]{16,40}$/);
const pieces = ['://', '@', ':', '"', "'", '\\', '?', '=', '/', '\n', ' ', 'eyJ', 'Bearer ', 'token=', 'http://a', 'é'];
const noise = fc.array(fc.constantFrom(...pieces, ...PLACES), { maxLength: 8 }).map((some) => some.join(''));

test.each(PLACES)('a secret is masked in %j', (place) => {
  expect(redactText(`cannot use ${place.replaceAll('§', 'Z9abcdefgh12345678')} (refused)`)).not.toMatch(/Z9|5678/);
});

test('a secret is masked by its shape, whatever lines stand around it', async () => {
  await fc.assert(
    fc.property(fc.constantFrom(...PLACES), secrets, noise, noise, (place, secret, before, after) => {
      // An open quote before it would make its name part of another secret.
      const text = `${before.replace(/["'\\]/g, '')}\n${place.replaceAll('§', secret)}\n${after}`;
      expect(redactText(text)).not.toContain(secret.slice(-10));
    }),
    { numRuns: 1000 },
  );
});

test('a known value is masked anywhere, and in each of its spellings', async () => {
  const values = fc.string({ unit: 'binary', maxLength: 20 }).map((middle) => `Z9Q${middle}Q9Z`);
  await fc.assert(
    fc.property(values, noise, noise, (value, before, after) => {
      const base64 = Buffer.from(value).toString('base64');
      for (const spelled of [value, JSON.stringify(value), encodeURIComponent(value), base64]) {
        expect(redactText(before + spelled + after, spellingsOf([value]))).not.toMatch(/Z9Q|Q9Z|WjlR/);
      }
    }),
  );
});

test.each([
  'connect ECONNREFUSED 127.0.0.1:5432',
  'No answer from http://127.0.0.1:8888 (silent).',
  'http://storagesvc.fission/v1/archive?id=shop/0a1b',
  'oci://ghcr.io/acme/code@sha256:0a1b and ghcr.io/acme/env:1@sha256:0a1b and env:1@sha256:0a1b',
  'https://registry.npmjs.org/@scope/name',
  'Send a bearer token, or use Basic authentication.',
  'Namespace "shop" has no Secret "db". AUTH_PASSWORD: AUTHENTICATION_ENABLED needs it',
  "index.js:2: SyntaxError: Unexpected token ';'",
  "Unexpected token: ';'",
  "{ key: 'shop/cart' } STATE_MAX_KEYS=5 sort_key=name",
  '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----',
])('%j is left alone', (text) => {
  expect(redactText(text, spellingsOf(['shop', '']))).toBe(text);
});

test('what says where and which is kept', () => {
  expect(redactText('postgres://u:p@db:5432/state: refused')).toBe('postgres://[redacted]@db:5432/state: refused');
  expect(redactText('GET https://a.example/b?s=1&t=2: 403')).toBe(
    'GET https://a.example/b?s=[redacted]&t=[redacted]: 403',
  );
  expect(redactText("{'token': 'x', 'host': 'db'}")).toBe("{'token': '[redacted]', 'host': 'db'}");
  expect(redactText('isomer_key_0a1b2c3d_ffff')).toBe('isomer_key_0a1b2c3d_[redacted]');
});

// A quadratic pattern would need minutes for each of these, and so fail by the test's time limit.
test('no run of near misses makes a pattern go back over the text', () => {
  const nearMisses = [
    'a',
    ' a:',
    '://',
    '://a:',
    '?',
    '.',
    'eyJ',
    'token":"',
    "token: \\'",
    'x-a',
    '-----BEGIN ',
    'Bearer ',
    '\\',
    '=a:b',
  ];
  for (const piece of nearMisses) {
    expect(redactText(`://h?${piece.repeat(500_000 / piece.length)}\npassword=hunter2`)).not.toContain('hunter2');
  }
});

test('fields are masked by name at any depth, and a flag or a count of nothing is no secret', () => {
  const given = {
    key: 'ns/a',
    a: [{ headers: { Authorization: 'x', 'x-api-key': 'y' } }],
    masters: [1],
    hasToken: true,
  };
  expect(redactValue(given)).toEqual({
    ...given,
    a: [{ headers: { Authorization: '[redacted]', 'x-api-key': '[redacted]' } }],
    masters: '[redacted]',
  });
  expect(['INGEST_TOKEN_OLD', 'PGPASSWORD', 'JWT_SIGNING_KEY'].filter(isSecretName)).toHaveLength(3);
  expect(['STATE_MAX_KEYS', 'FISSION_STATE_TOKEN_PATH', 'AUTH_USERNAME'].filter(isSecretName)).toEqual([]);
});

test("a process's secrets are found among its variables", () => {
  const found = secretsIn({
    AUTH_PASSWORD: 'one',
    STATESTORE_DSN: 'postgres://u:t%2Fwo@db/state',
    OTEL_EXPORTER_OTLP_HEADERS: 'a=three,X-Scope-OrgID=default,b=Bearer%20four',
    BILLING_ALERT_URL: 'https://chat.example/hooks/five',
    EXECUTOR_URL: 'http://executor/path',
  });
  expect(found.filter(Boolean)).toEqual(['one', 't%2Fwo', 't/wo', 'three', 'four', '/hooks/five']);
});
