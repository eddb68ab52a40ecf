// The Helm values and the manifests that the manual shows, most of which no test can apply.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { admit, fissionResources } from '@isomer/api';
import { expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { codeSpansOf, parsePage, ROOT, readPages } from './support/pages.ts';

const chart = JSON.parse(readFileSync(join(ROOT, 'infra/chart/values.schema.json'), 'utf8'));

function isValue([key, ...rest], schema = chart) {
  if (key === undefined) return true;
  if (schema.$ref) return isValue([key, ...rest], chart.definitions[schema.$ref.split('/').at(-1)]);
  if (schema.properties?.[key]) return isValue(rest, schema.properties[key]);
  return schema.additionalProperties !== false && [schema.type].flat().includes('object');
}

const pathsIn = (value) =>
  value?.constructor === Object
    ? Object.entries(value).flatMap(([key, inner]) => pathsIn(inner).map((path) => [key, ...path]))
    : [[]];

const documentsOf = ({ blocks }) =>
  blocks
    .filter(({ language }) => language === 'yaml')
    .flatMap(({ text }) => parseAllDocuments(text).map((document) => document.toJS()));

/** In prose, a dotted name is taken for a value if it starts as one and is no host or file. */
const VALUE_IN_PROSE = /^(?!.*\.(?:fission|svc|db|yaml|json|ts|js)\b)(\w+(?:\.\w+)+)(?:[=:].*)?$/;

function unknownValues(page) {
  const text = [page.prose, ...page.blocks.map(({ text }) => text)].join('\n');
  const set = [...text.matchAll(/--set(?:-file|-string)? ([\w.]+)=/g)].map(([, name]) => name.split('.'));
  const named = codeSpansOf(page).map((span) => VALUE_IN_PROSE.exec(span)?.[1].split('.') ?? []);
  const shown = documentsOf(page).flatMap(pathsIn);
  return [...set, ...[...named, ...shown].filter(([first]) => Object.hasOwn(chart.properties, first))]
    .filter((path) => !isValue(path))
    .map((path) => `${page.path}: ${path.join('.')}`);
}

function refusedManifests(page) {
  return documentsOf(page)
    .filter((document) => document?.apiVersion === 'fission.io/v1')
    .flatMap((manifest) => {
      const resource = fissionResources.find(({ kind }) => kind === manifest.kind);
      const metadata = { ...(resource.namespaced && { namespace: 'default' }), ...manifest.metadata };
      const verdict = admit(resource, { ...manifest, metadata });
      const faults = verdict.ok ? verdict.unknownFields : verdict.problems.map(({ field }) => field);
      return faults.map((fault) => `${page.path}: ${manifest.kind}: ${fault}`);
    });
}

test('every Helm value in the manual is one of the chart', () =>
  expect(readPages().flatMap(unknownValues)).toEqual([]));

test('every manifest in the manual is admitted', () => expect(readPages().flatMap(refusedManifests)).toEqual([]));

test('these checks find what is wrong', () => {
  const manifest =
    'apiVersion: fission.io/v1\nkind: FissionTenant\nmetadata: { name: a }\nspec: { namespace: a, b: 1 }';
  const page = parsePage(
    'page.md',
    `\`--set tag=1\` \`router.copies\` \`router.env.A\`\n\`\`\`yaml\nmcp: { on: true }\n---\n${manifest}\n\`\`\`\n`,
  );
  expect(unknownValues(page)).toEqual(['page.md: tag', 'page.md: router.copies', 'page.md: mcp.on']);
  expect(refusedManifests(page)).toEqual(['page.md: FissionTenant: spec.b']);
});
