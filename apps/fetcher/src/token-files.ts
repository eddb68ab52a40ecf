import { join } from 'node:path';
import { type Claim, INVOKE_TOKEN_FILE } from '@isomer/protocol/fetcher';
import type { Grants } from '@isomer/protocol/runtime';
import { STATE_TOKEN_FILE } from '@isomer/protocol/state-api';
import { writeWhole } from './mounted-files.ts';
import type { Settings } from './settings.ts';

/** For code that speaks to the platform's services itself. The pod's variables lead to these files. */
export function writeTokenFiles(claim: Claim, { state, invoke }: Grants, { folders, mode }: Settings): void {
  if (state && mode !== 'shared') {
    const { namespace, keyspace, token } = state;
    writeWhole(join(folders.code, STATE_TOKEN_FILE), JSON.stringify({ namespace, keyspace, token }), 'utf8');
  }
  // Our runtimes get this token in the specialization, which spares their cold starts a file.
  if (invoke && !claim.limits) {
    const name = mode === 'shared' ? `${INVOKE_TOKEN_FILE}.${claim.function.uid}` : INVOKE_TOKEN_FILE;
    writeWhole(join(folders.code, name), invoke.token, 'utf8');
  }
}
