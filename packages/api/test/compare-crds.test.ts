import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, test } from '@jest/globals';
import { crdDifferences } from '../scripts/crd-differences.ts';
import { reasonFor } from '../scripts/deliberate-differences.ts';
import { fissionResources, openApiSchema } from '../src/index.ts';

const scratch = mkdtempSync(join(tmpdir(), 'isomer-crds-'));
afterAll(() => rmSync(scratch, { recursive: true }));

/** CRDs that match our kinds, until `change` edits the one for Function. */
function crdsWith(change) {
  const crds = fissionResources.map((resource) => {
    const { group, kind, plural, singular, shortNames, namespaced, hasStatus } = resource;
    const version = {
      name: 'v1',
      subresources: hasStatus ? { status: {} } : {},
      schema: { openAPIV3Schema: openApiSchema(resource) },
    };
    const spec = {
      group,
      scope: namespaced ? 'Namespaced' : 'Cluster',
      names: { kind, plural, singular, shortNames },
      versions: [version],
    };
    return JSON.parse(JSON.stringify({ spec }));
  });
  const { spec: crd } = crds.find(({ spec }) => spec.names.kind === 'Function');
  change(crd.versions[0].schema.openAPIV3Schema.properties.spec.properties, crd);
  return crds;
}

const unexpected = (crds) =>
  crdDifferences(fissionResources, crds)
    .filter((difference) => !reasonFor(difference))
    .map(({ path, aspect }) => `${path} ${aspect}`);

test.each([
  [
    'Function.spec.secrets[].mode field',
    (spec) => Object.assign(spec.secrets.items.properties, { mode: { type: 'integer' } }),
  ],
  ['Function.spec.onceOnly field', (spec) => delete spec.onceOnly],
  ['Function.spec.concurrency type', (spec) => Object.assign(spec.concurrency, { type: 'string' })],
  ['Function.spec.podspec.hostPID type', (spec) => Object.assign(spec.podspec.properties.hostPID, { type: 'string' })],
  ['Function.spec.streaming.protocol enum', (spec) => spec.streaming.properties.protocol.enum.push('grpc')],
  ['Function.spec.streaming.protocol default', (spec) => delete spec.streaming.properties.protocol.default],
  ['Function.spec.environment required', (spec) => spec.environment.required.push('name')],
  ['Function short names', (_, crd) => crd.names.shortNames.push('func')],
  ['Function scope', (_, crd) => Object.assign(crd, { scope: 'Cluster' })],
  ['Function status subresource', (_, crd) => delete crd.versions[0].subresources],
])('catches %s', (found, change) => {
  expect(unexpected(crdsWith(change))).toEqual([found]);
});

test('catches a kind that only one side has', () => {
  expect(unexpected(crdsWith((_, crd) => Object.assign(crd.names, { kind: 'Lambda' })))).toEqual([
    'Function kind',
    'Lambda kind',
  ]);
});

test('the order of enum values, and the untyped fields of a PodSpec, are no differences', () => {
  const crds = crdsWith((spec) => {
    spec.streaming.properties.protocol.enum.reverse();
    spec.podspec.properties.dnsPolicy = { type: 'string' };
  });
  expect(unexpected(crds)).toEqual([]);
});

test('the script exits 0 on a match, 1 on a difference, and 2 on a file without CRDs', () => {
  const run = (items) => {
    writeFileSync(join(scratch, 'crds.json'), JSON.stringify({ items }));
    const script = fileURLToPath(new URL('../scripts/compare-crds.ts', import.meta.url));
    return spawnSync(process.execPath, [script, join(scratch, 'crds.json')], { encoding: 'utf8' });
  };
  expect(run(crdsWith(() => {})).status).toBe(0);
  expect(run(crdsWith((spec) => delete spec.onceOnly))).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('Function.spec.onceOnly'),
  });
  expect(run([])).toMatchObject({ status: 2, stderr: expect.stringContaining('has no CRD') });
});
