import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { parseImageReference } from '../src/image-reference.ts';

const digest = `sha256:${'a'.repeat(64)}`;

test.each([
  ['app', 'docker.io', 'library/app', 'latest', undefined],
  ['me/app:1.0', 'docker.io', 'me/app', '1.0', undefined],
  ['index.docker.io/app', 'docker.io', 'library/app', 'latest', undefined],
  ['localhost/app', 'localhost', 'app', 'latest', undefined],
  [`GHCR.io:443/a/b_c/d--e:V1@${digest}`, 'ghcr.io:443', 'a/b_c/d--e', 'V1', digest],
  [' [2001:db8::1]:5000/app\n', '[2001:db8::1]:5000', 'app', 'latest', undefined],
])('%j is read', (text, registry, repository, tag, digest) => {
  expect(parseImageReference(text)).toEqual({ registry, repository, tag, digest });
});

test.each(['', 'https://ghcr.io/app', 'ghcr.io/App', 'a.io/../b', 'me@a.io/b', 'a.io:99999/b', 'a@sha256:1', 'a:'])(
  '%j is refused',
  (text) => expect(parseImageReference(text)).toBeUndefined(),
);

test('whatever is accepted adds nothing but its own path to a URL', async () => {
  const pieces = fc.constantFrom(...'/:@.?#%\\-_', '..', 'a', 'a', '/b', '/b', 'a.io', '5000', digest);
  await fc.assert(
    fc.property(fc.string({ unit: pieces, maxLength: 6 }), (text) => {
      const { registry, repository, tag } = parseImageReference(text) ?? {};
      if (!registry) return;
      const path = `/v2/${repository}/manifests/${tag}`;
      expect(new URL(`https://${registry}${path}`)).toMatchObject({ pathname: path, username: '', search: '' });
    }),
    { numRuns: 2000 },
  );
});
