import { type EnvFromSource, type EnvVar, isReservedVariable } from '@isomer/api';
import { PlatformError } from '@isomer/service/errors';

export type DataKind = 'Secret' | 'ConfigMap';

/** The keys of a Secret or ConfigMap, with values in base64. It throws for a missing one unless `optional`. */
export type ReadData = (
  kind: DataKind,
  name: string,
  optional?: boolean | null,
) => Promise<ReadonlyMap<string, string>>;

export interface VariableSources {
  env?: readonly EnvVar[] | null;
  envFrom?: readonly EnvFromSource[] | null;
}

const asText = (base64: string) => Buffer.from(base64, 'base64').toString();

async function variableValue({ name, value, valueFrom }: EnvVar, read: ReadData): Promise<string | undefined> {
  const reference = valueFrom?.secretKeyRef ?? valueFrom?.configMapKeyRef;
  // The other sources are fields of a pod.
  if (!reference) return valueFrom ? undefined : (value ?? '');
  const kind = valueFrom?.secretKeyRef ? 'Secret' : 'ConfigMap';
  const found = (await read(kind, reference.name ?? '', reference.optional)).get(reference.key);
  if (found !== undefined) return asText(found);
  if (reference.optional) return undefined;
  throw new PlatformError(
    'KeyNotFound',
    `${kind} "${reference.name}" has no key "${reference.key}", which the variable ${name} needs. Add the key, or correct the reference.`,
  );
}

/** Later sources win, and within one `env` wins over `envFrom`, as in a container. */
export async function resolveVariables(sources: VariableSources[], read: ReadData): Promise<Record<string, string>> {
  const variables = new Map<string, string>();
  for (const { env, envFrom } of sources) {
    for (const { prefix, secretRef, configMapRef } of envFrom ?? []) {
      const reference = secretRef ?? configMapRef;
      if (!reference) continue;
      for (const [key, value] of await read(
        secretRef ? 'Secret' : 'ConfigMap',
        reference.name ?? '',
        reference.optional,
      )) {
        // Admission cannot see these names, so the reserved ones are dropped here.
        const name = (prefix ?? '') + key;
        if (!isReservedVariable(name)) variables.set(name, asText(value));
      }
    }
    for (const variable of env ?? []) {
      const value = await variableValue(variable, read);
      if (value !== undefined) variables.set(variable.name, value);
    }
  }
  for (const [name, value] of variables) {
    if (!value.includes('\0')) continue;
    const message = `The value of ${name} has a NUL byte, which no variable can hold. Encode it, or mount it as a file.`;
    throw new PlatformError('InvalidVariable', message);
  }
  return Object.fromEntries([...variables].sort(([a], [b]) => (a < b ? -1 : 1)));
}
