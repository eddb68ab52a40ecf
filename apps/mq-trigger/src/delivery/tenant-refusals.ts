import type { RouterClient } from '@isomer/router-client';
import type { Pauses } from '../triggers/pauses.ts';

/** A pause takes a running call's instance or its state away, so whatever fails during one is put down to it. */
export function heedingPauses(router: Pick<RouterClient, 'call'>, pauses: Pauses): Pick<RouterClient, 'call'> {
  return {
    async call(target, call) {
      const reply = pauses.of(target.namespace) ?? (await router.call(target, call));
      const hasFailed = 'status' in reply && (reply.status >= 300 || reply.isBroken);
      return (hasFailed && pauses.of(target.namespace)) || reply;
    },
  };
}
