import type { EnvVar } from '@isomer/api';
import { expect } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { attempt, type Outcome, run } from './commands.ts';
import { CHART, PLATFORM_NAMESPACE, RELEASE } from './target.ts';

const template = (flags: string[]) => [
  'template',
  RELEASE,
  CHART,
  '--namespace',
  PLATFORM_NAMESPACE,
  '--values=-',
  ...flags,
];

/** What the chart makes of these values, without asking the cluster. The CRDs and policies, which are large, are left out. */
export async function render(values: object = {}, ...flags: string[]) {
  const small = ['--set', 'crds.mode=none,admissionPolicies.enabled=false'];
  const text = await run('helm', template([...small, ...flags]), { input: JSON.stringify(values) });
  return parseAllDocuments(text).flatMap((document) => document.toJS() ?? []);
}

export function attemptRender(values: object, ...flags: string[]): Promise<Outcome> {
  return attempt('helm', template(flags), { input: JSON.stringify(values) });
}

type Rendered = Awaited<ReturnType<typeof render>>;
type Values = Record<string, unknown>;

export const find = (objects: Rendered, kind: string, name: string) =>
  objects.find((object) => object.kind === kind && object.metadata.name === name);
export const podOf = (objects: Rendered, name: string) => find(objects, 'Deployment', name).spec.template;
export const variablesOf = (objects: Rendered, name: string) =>
  Object.fromEntries(
    podOf(objects, name).spec.containers[0].env.map((entry: EnvVar) => [entry.name, entry.value ?? entry.valueFrom]),
  );

/** `{ 'a.b': 1 }` as `{ a: { b: 1 } }`. */
export function nested(flat: Values): Values {
  const values: Values = {};
  for (const [path, value] of Object.entries(flat)) {
    const keys = path.split('.');
    let parent = values;
    for (const key of keys.slice(0, -1)) {
      parent[key] ??= {};
      parent = parent[key] as Values;
    }
    parent[keys.at(-1) as string] = value;
  }
  return values;
}

export async function problemsWith(flat: Values, ...flags: string[]) {
  const { code, stderr } = await attemptRender(nested(flat), ...flags);
  expect(code).not.toBe(0);
  return stderr;
}
