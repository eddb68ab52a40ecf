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
