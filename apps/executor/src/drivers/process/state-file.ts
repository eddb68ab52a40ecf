import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { STATE_TOKEN_FILE, STATE_TOKEN_PATH_VARIABLE, STATE_URL_VARIABLE } from '@isomer/protocol/state-api';
import type { Revision } from '../../revisions/revision.ts';

/**
 * For code that speaks to the state service itself, as Fission's functions do. The file goes in the instance's own
 * folder, since other functions may have the same code. Returns the revision with the variables that lead to it.
 */
export function withStateFile(revision: Revision, instanceDirectory: string): Revision {
  if (!revision.grants?.state) return revision;
  const { url, ...credentials } = revision.grants.state;
  const path = join(instanceDirectory, STATE_TOKEN_FILE);
  writeFileSync(path, JSON.stringify(credentials), { mode: 0o444 });
  return {
    ...revision,
    variables: { ...revision.variables, [STATE_URL_VARIABLE]: url, [STATE_TOKEN_PATH_VARIABLE]: path },
  };
}
