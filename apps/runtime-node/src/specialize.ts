import { join } from 'node:path';
import { ACTION_VARIABLES } from '@isomer/protocol/openwhisk';
import type { SpecializeRequest } from '@isomer/protocol/runtime';
import { Instance } from './calls/instance.ts';
import { libraries } from './libraries.cjs';
import { findEntry } from './load/entry.ts';
import { loadHandler } from './load/load.ts';
import { parseBodyLimit, removeControlVariables, type Settings } from './settings.ts';

/** The parts of a specialization request that this runtime acts on. */
export type Specialization = Pick<SpecializeRequest, 'filepath' | 'functionName' | 'isomer'> & { uid?: string };

export function versionOneSpecialization(settings: Settings): Specialization {
  return { filepath: join(settings.codeDirectory, 'user'), functionName: '' };
}

/** The body of `POST /v2/specialize`; nothing if it is not one. */
export function parseSpecialization(body: Buffer): Specialization | undefined {
  try {
    const { filepath, functionName, FunctionMetadata, isomer }: Partial<SpecializeRequest> = JSON.parse(`${body}`);
    if (typeof filepath !== 'string' || filepath === '') return undefined;
    if (isomer && !(isomer.slots >= 1 && isomer.timeoutSeconds > 0)) return undefined;
    return { filepath, functionName: functionName?.trim() ?? '', uid: FunctionMetadata?.uid, isomer };
  } catch {
    return undefined;
  }
}

/** Turns the process into the function's: its variables, its working directory, and then its code. */
export async function specialize(
  specialization: Specialization,
  settings: Settings,
  environment: NodeJS.ProcessEnv,
): Promise<Instance> {
  Object.assign(environment, specialization.isomer?.env);
  removeControlVariables(environment);
  const bodyLimit = parseBodyLimit(environment.BODY_PARSER_LIMIT);
  if (environment[ACTION_VARIABLES.action]) {
    const handler = libraries.openWhisk().adapt(specialization, settings.mounts, environment);
    return new Instance(handler, specialization, bodyLimit, { parsesBodies: false });
  }
  const preferCommonJs = environment.LOAD_ESM === 'false';
  const entry = findEntry(specialization.filepath, specialization.functionName, preferCommonJs);
  process.chdir(entry.root);
  environment.PWD = entry.root;
  const { handler } = await loadHandler(entry, settings.mounts);
  return new Instance(handler, specialization, bodyLimit);
}
