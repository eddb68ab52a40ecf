// What a function is given: variables, and Secrets and ConfigMaps as files.
import { posix } from 'node:path';
import { hasReservedPrefix, isReservedVariable } from '../names.ts';
import { type Problems, problem, quote } from '../problem.ts';
import type { MountedObject } from '../shapes/function.ts';
import type { ObjectMeta } from '../shapes/metadata.ts';
import type { EnvFromSource, EnvVar } from '../shapes/pod.ts';
import { sameNamespace } from './common.ts';

export const VARIABLE_NAME = /^[ -<>-~]+$/;
export const VARIABLE_ADVICE = 'must be printable ASCII without "=", such as DATABASE_URL';

/** Absolute, with a `..` part, the root itself, or with a backslash or NUL. */
export const BAD_MOUNT_PATH = /^\/|(^|\/)\.\.(\/|$)|^(\.(\/+|$))+$|[\\\0]/;
export const MOUNT_PATH_ADVICE = 'must be a relative path without "..", with "/" between parts, such as "db"';

function* valueSourceRules(field: string, { value, valueFrom }: EnvVar): Problems {
  if (!valueFrom) return;
  if (value) yield problem(field, 'has both value and valueFrom; keep one');
  const source = valueFrom.secretKeyRef ?? valueFrom.configMapKeyRef;
  if (!source || Object.keys(valueFrom).length > 1) {
    yield problem(`${field}.valueFrom`, 'must have exactly one of secretKeyRef and configMapKeyRef');
  } else if (!source.name || !source.key) {
    yield problem(`${field}.valueFrom`, 'must give the name of the object and one of its keys');
  }
}

export function* envRules(field: string, variables: readonly EnvVar[]): Problems {
  const seen = new Set<string>();
  for (const [index, variable] of variables.entries()) {
    const { name } = variable;
    const at = `${field}[${index}]`;
    if (!VARIABLE_NAME.test(name)) yield problem(`${at}.name`, VARIABLE_ADVICE);
    if (isReservedVariable(name))
      yield problem(`${at}.name`, `${quote(name)} is reserved for the platform; choose another name`);
    if (seen.has(name)) yield problem(`${at}.name`, `repeats ${quote(name)}; set it once`);
    seen.add(name);
    yield* valueSourceRules(at, variable);
  }
}

export function* envFromRules(field: string, sources: readonly EnvFromSource[]): Problems {
  for (const [index, { prefix, secretRef, configMapRef }] of sources.entries()) {
    const at = `${field}[${index}]`;
    if ((secretRef && configMapRef) || !(secretRef ?? configMapRef)?.name) {
      yield problem(at, 'must have exactly one of secretRef and configMapRef, with a name');
    }
    if (!prefix) continue;
    if (!VARIABLE_NAME.test(prefix)) yield problem(`${at}.prefix`, VARIABLE_ADVICE);
    if (hasReservedPrefix(prefix))
      yield problem(`${at}.prefix`, `${quote(prefix)} is reserved for the platform; choose another prefix`);
  }
}

export function* mountRules(field: string, mounts: readonly MountedObject[], owner: ObjectMeta): Problems {
  const folders = new Map<string, string>();
  for (const [index, { name, namespace, mountPath }] of mounts.entries()) {
    const at = `${field}[${index}]`;
    if (!namespace) yield problem(`${at}.namespace`, "must not be empty; set it to the function's namespace");
    yield* sameNamespace(`${at}.namespace`, namespace, owner);

    const folder = posix.join(mountPath || `${namespace}/${name}`, '.');
    if (mountPath && BAD_MOUNT_PATH.test(mountPath)) yield problem(`${at}.mountPath`, MOUNT_PATH_ADVICE);
    const holder = folders.get(folder) ?? name;
    if (holder !== name) yield problem(`${at}.mountPath`, `is also the folder of ${quote(holder)}; give each its own`);
    folders.set(folder, holder);
  }
}
