// The annotations by which a spec directory owns an object.
import type { KubeObject } from '@isomer/api';

/** Fission's, so that either CLI can go on where the other left off. */
export const DEPLOYMENT_NAME = 'fission-name';

export const DEPLOYMENT_UID = 'fission-uid';

/** Holds an `Applied`. */
export const APPLIED = 'isomer.dev/applied';

export const isOwnedBySpec = ({ metadata }: KubeObject) => Boolean(metadata.annotations?.[DEPLOYMENT_UID]);

export function detachFromSpec({ metadata }: KubeObject): void {
  for (const mark of [DEPLOYMENT_UID, DEPLOYMENT_NAME, APPLIED]) delete metadata.annotations?.[mark];
}
