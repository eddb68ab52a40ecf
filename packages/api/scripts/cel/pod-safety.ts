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
import { type Field, literal, type Rule } from './rule.ts';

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

export function podSafety(pod: Field): Rule[] {
  return [
    compile(POD, pod),
    pod.at('volumes').each(volumeKindSafety),
    along(pod, ['containers|initContainers', '*'], (container) => compile(CONTAINER, container)),
  ].flat();
}

export function overrideSafety(overrides: Field): Rule[] {
  return [
    compile(CONTAINER, overrides.at('container')),
    podSafety(overrides.at('podspec')),
    compile(BESIDE_THE_FETCHER, overrides),
  ].flat();
}
