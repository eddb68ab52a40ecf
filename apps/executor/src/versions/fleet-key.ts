import { objectKey } from '@isomer/api';
import { calleeName, type Runnable } from '@isomer/protocol/versions';

/** `namespace/function`, or for a version `namespace/function:version`. */
export const fleetKeyOf = (fn: Runnable) => calleeName(objectKey(fn), fn.version?.name);

export function splitFleetKey(key: string): { functionKey: string; version: string | undefined } {
  const [functionKey = '', version] = key.split(':', 2);
  return { functionKey, version };
}
