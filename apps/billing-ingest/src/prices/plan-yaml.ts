import { isDeepStrictEqual } from 'node:util';
import { describeError } from '@isomer/service';
import { createYamlExpander, firstErrorIn, parseYamlDocuments } from '@isomer/service/yaml';
import { type Document, isNode, isScalar, LineCounter, stringify } from 'yaml';
import { Refusal } from '../api/http.ts';
import { NO_CHARGE, type Plan, type Prices } from './plan.ts';
import { planSchema } from './plan-schema.ts';

export const MAX_PLANS_BYTES = 2 ** 20;
const MAX_PROBLEMS = 10;
/** The failsafe schema knows only text, lists and mappings. */
const YAML_OPTIONS = { schema: 'failsafe', merge: true, logLevel: 'silent' } as const;

type Path = readonly PropertyKey[];

/** Windows PowerShell writes UTF-16. The decoder drops a byte order mark. */
export function decodeText(bytes: Uint8Array): string {
  const mark = Buffer.from(bytes.subarray(0, 2)).toString('hex');
  return new TextDecoder({ fffe: 'utf-16le', feff: 'utf-16be' }[mark] ?? 'utf-8').decode(bytes);
}

/** Of the nearest thing on the path that exists. */
function offsetOf(document: Document, path: Path): number {
  const node = document.getIn(path, true);
  if (isNode(node) && node.range) return node.range[0];
  return path.length > 0 ? offsetOf(document, path.slice(0, -1)) : 0;
}

const nameOf = (path: Path) =>
  path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${JSON.stringify(String(step)).slice(1, -1)}`))
    .join('')
    .slice(1, 200) || 'a plan';

/** Each document is a plan, a list of plans, or empty. */
export function parsePlans(text: string): Plan[] {
  const lineCounter = new LineCounter();
  const plans = new Map<string, Plan>();
  const problems: string[] = [];
  const expand = createYamlExpander();
  const complain = (offset: number, problem: string) =>
    problems.push(`line ${lineCounter.linePos(offset).line}: ${problem}`);

  function readPlan(document: Document, place: Path, given: unknown): void {
    if (problems.length >= MAX_PROBLEMS) return;
    function report(path: Path, message: string): void {
      // A single price is checked as a list of one tier, which its author never wrote.
      const written = isScalar(document.getIn([...place, ...path.slice(0, -2)], true)) ? path.slice(0, -2) : path;
      complain(offsetOf(document, [...place, ...written]), `${nameOf(written)} ${message}`);
    }
    const { data: plan, error } = planSchema.safeParse(given);
    for (const issue of error?.issues.slice(0, MAX_PROBLEMS) ?? []) {
      if (issue.code !== 'unrecognized_keys') report(issue.path, issue.message);
      else for (const key of issue.keys.slice(0, MAX_PROBLEMS)) report([...issue.path, key], issue.message);
    }
    if (!plan) return;
    if (plans.has(plan.name)) report(['name'], `"${plan.name}" is there twice. Later prices go under "changes"`);
    plans.set(plan.name, plan);
  }

  for (const document of parseYamlDocuments(text, { ...YAML_OPTIONS, lineCounter })) {
    if (problems.length >= MAX_PROBLEMS) break;
    const error = firstErrorIn(document);
    if (error) complain(error.pos[0], error.message);
    else {
      try {
        const content = expand(document);
        if (Array.isArray(content)) for (const [index, one] of content.entries()) readPlan(document, [index], one);
        else if (content) readPlan(document, [], content);
      } catch (cause) {
        // An alias that leads nowhere, or too many of them.
        complain(offsetOf(document, []), describeError(cause));
      }
    }
  }
  if (problems.length > 0) throw new Refusal('bad_request', problems.slice(0, MAX_PROBLEMS).join('\n'));
  return [...plans.values()];
}

function differences(prices: Prices, before: Prices): Record<string, unknown> {
  const changed = Object.entries(prices).filter(([key, value]) => !isDeepStrictEqual(value, Reflect.get(before, key)));
  return Object.fromEntries(
    changed.map(([key, value]) => [key, Array.isArray(value) && value.length === 1 ? value[0].price : value]),
  );
}

export function formatPlan({ name, currency, versions }: Plan): string {
  const [first, ...changes] = versions.map(({ from, prices }, index) => ({
    ...(from && { effective: from }),
    ...differences(prices, versions[index - 1]?.prices ?? NO_CHARGE),
  }));
  const plan = { name, currency, ...first, ...(changes.length > 0 && { changes }) };
  return stringify(plan, { schema: 'failsafe', aliasDuplicateObjects: false });
}
