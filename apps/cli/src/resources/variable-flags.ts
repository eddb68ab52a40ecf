import type { EnvFromSource, EnvVar, FissionFunction } from '@isomer/api';
import { InvalidArgumentError } from 'commander';
import { type Flag, parsePair, repeated, splitOnce, text, type Values } from '../framework/flags.ts';
import { commaList } from './shared-flags.ts';

/** A variable to set, or with no value, to remove. */
const variable: Flag<{ name: string; value?: string }> = {
  placeholder: 'NAME=value',
  short: 'e',
  help: 'set a variable; NAME- removes one',
  parse(given) {
    if (/^[^=]+-$/.test(given)) return { name: given.slice(0, -1) };
    const [name, value] = parsePair(given);
    return { name, value };
  },
};

interface Source {
  name: string;
  key?: string;
  variable?: string;
}

function source(noun: string): Flag<Source[]> {
  return commaList({
    placeholder: 'name',
    help: `take variables from a ${noun}: all keys, or name/key, or name/key:NAME`,
    parse(given) {
      const [name, rest] = splitOnce(given, '/');
      const [key, variable] = rest === undefined ? [] : splitOnce(rest, ':');
      if (name && key !== '' && variable !== '') return { name, key, variable };
      throw new InvalidArgumentError('Expected name, name/key or name/key:NAME.');
    },
  });
}

export const variableFlags = {
  'env-var': repeated(variable),
  'env-from-secret': source('Secret'),
  'env-from-configmap': source('ConfigMap'),
  secret: commaList(text('name', "give the function a Secret's keys as files")),
  configmap: commaList(text('name', "give the function a ConfigMap's keys as files")),
};

/** Replaces the entries that have these names in place, and adds the others. */
export function mergeByName<T extends { name: string }>(current: readonly T[] | null | undefined, added: readonly T[]) {
  return [...new Map([...(current ?? []), ...added].map((entry) => [entry.name, entry])).values()];
}

type Spec = FissionFunction['spec'];

function replaceSources(spec: Spec, kind: 'secret' | 'configMap', sources: readonly Source[]): void {
  const whole: EnvFromSource[] = [];
  const single: EnvVar[] = [];
  for (const { name, key, variable } of sources) {
    if (key === undefined) whole.push({ [`${kind}Ref`]: { name } });
    else single.push({ name: variable ?? key, valueFrom: { [`${kind}KeyRef`]: { name, key } } });
  }
  // The new list takes the place of the old, because the order decides which source wins.
  const others = (spec.envFrom ?? []).filter((entry) => !entry[`${kind}Ref`]);
  const place = spec.envFrom?.findIndex((entry) => entry[`${kind}Ref`]) ?? -1;
  spec.envFrom = others.toSpliced(place < 0 ? others.length : place, 0, ...whole);
  spec.env = mergeByName(spec.env, single).filter(
    (entry) => single.includes(entry) || !entry.valueFrom?.[`${kind}KeyRef`],
  );
}

/** `-e` changes single variables. Each of the other flags replaces the whole list that it stands for. */
export function applyVariables({ metadata, spec }: FissionFunction, flags: Values<typeof variableFlags>): void {
  if (flags['env-from-secret']) replaceSources(spec, 'secret', flags['env-from-secret']);
  if (flags['env-from-configmap']) replaceSources(spec, 'configMap', flags['env-from-configmap']);
  for (const { name, value } of flags['env-var'] ?? []) {
    const others = spec.env?.filter((entry) => entry.name !== name);
    spec.env = value === undefined ? others : mergeByName(spec.env, [{ name, value }]);
  }
  const namespace = metadata.namespace ?? '';
  const mounts = (names: string[], current: Spec['secrets']) =>
    names.map((name) => current?.find((mount) => mount.name === name) ?? { name, namespace });
  if (flags.secret) spec.secrets = mounts(flags.secret, spec.secrets);
  if (flags.configmap) spec.configmaps = mounts(flags.configmap, spec.configmaps);
}
