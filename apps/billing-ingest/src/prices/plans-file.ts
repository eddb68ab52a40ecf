import { readFile, stat } from 'node:fs/promises';
import { describeError, PlatformError } from '@isomer/service';
import { Refusal } from '../api/http.ts';
import type { PartContext } from '../parts.ts';
import { applyPlans } from './plan-store.ts';
import { decodeText, MAX_PLANS_BYTES, parsePlans } from './plan-yaml.ts';

async function readText(path: string): Promise<string> {
  try {
    const file = await stat(path);
    if (!file.isFile() || file.size > MAX_PLANS_BYTES) throw new Error('It must be a file of 1 MiB at most.');
    return decodeText(await readFile(path));
  } catch (error) {
    throw new Refusal('bad_request', describeError(error));
  }
}

/** Returns the function that applies the file, if it has changed since that last worked. */
export function followPlansFile({ database, log }: PartContext, path: string | undefined): () => Promise<void> {
  let applied: string | undefined;
  return async () => {
    if (!path) return;
    try {
      const text = await readText(path);
      if (text === applied) return;
      const plans = parsePlans(text);
      const changes = await database.write((transaction) => applyPlans(transaction, plans));
      applied = text;
      const changed = changes.filter(({ change }) => change !== 'unchanged');
      if (changed.length > 0) log.info({ path, plans: changed }, 'applied the plans file');
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const problem = `BILLING_PLANS_FILE (${path}) cannot be applied, and no period closes until it can: ${error.message}`;
      throw new PlatformError('BAD_PLANS_FILE', problem);
    }
  };
}
