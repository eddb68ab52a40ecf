// Compiles the tables of src/rules/pod-safety.ts.
import {
  BESIDE_THE_FETCHER,
  type Check,
  type Checks,
  CONTAINER,
  ESCAPES,
  POD,
  VOLUME_KINDS,
} from '../../src/rules/pod-safety.ts';
import { Field, FUNCTION_SPEC, literal, type Policy, type Rule } from './rule.ts';

function allows(field: Field, { bars }: Check): string {
  // An empty object can mean a lot here: as a selector, it matches everything.
  if (bars === 'anything') return `(${field.isUnset} && type(${field.value}) != map)`;
  if ('value' in bars) return `${field.value} != ${literal(bars.value)}`;
  if ('prefix' in bars) return `${field.value} == null || !${field.value}.startsWith(${literal(bars.prefix)})`;
  return `${field.value} == null || ${field.value}.all(item, item == ${literal(bars.itemsBut)})`;
}

function along(field: Field, [step, ...rest]: string[], rules: (found: Field) => Rule[]): Rule[] {
  if (step === undefined) return rules(field);
  if (step === '*') return field.each((item) => along(item, rest, rules));
  return step.split('|').flatMap((key) => along(field.at(key), rest, rules));
}

export function compile(checks: Checks, subject: Field): Rule[] {
  return Object.entries(checks).flatMap(([path, check]) =>
    along(subject, path.split('.'), (field) => field.must(allows(field, check), check.message)),
  );
}

function volumeKindSafety(volume: Field): Rule[] {
  const allowed = literal(['name', ...VOLUME_KINDS]);
  return [
    volume.at('hostPath').must(`!${volume.at('hostPath').isPresent}`, ESCAPES),
    volume.must(
      `${volume.value}.all(kind, kind in ${allowed} || ${volume.value}[kind] == null)`,
      `is of a kind that is not allowed; use one of ${VOLUME_KINDS.join(', ')}`,
    ),
  ].flat();
}

/** The items of a list in each of an object's pods, of which there are at most two. */
function inPods(key: string): string {
  return ['0', '1'].map((index) => `variables.pods[${index}].?${key}.orValue([])`).join(' + ');
}

export function podSafety(): Policy {
  const parts = '[variables.spec.?runtime.orValue({}), variables.spec.?builder.orValue({})]';
  const list = (name: string) => new Field(name, `variables.${name}`);
  return {
    kinds: ['Environment', 'Function', 'FunctionVersion'],
    variables: {
      parts,
      holders: `request.kind.kind == "Environment" ? variables.parts : [${FUNCTION_SPEC}, dyn({})]`,
      pods: 'variables.holders.map(holder, holder.?podspec.orValue({}))',
      containers: [
        'variables.holders.map(holder, holder.?container.orValue({}))',
        inPods('containers'),
        inPods('initContainers'),
      ].join(' + '),
    },
    rules: [
      list('pods').each((pod) => [...compile(POD, pod), ...pod.at('volumes').each(volumeKindSafety)], 'podspec'),
      list('containers').each((container) => compile(CONTAINER, container), 'container'),
      list('parts').each((part) => compile(BESIDE_THE_FETCHER, part), ''),
    ].flat(),
  };
}
