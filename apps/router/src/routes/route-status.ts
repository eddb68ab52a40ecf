import { type HttpTrigger, httpTriggers, triggerMethods } from '@isomer/api';
import { type ConditionUpdate, type KubeClient, writeConditions } from '@isomer/controller';
import type { Clock } from '@isomer/service';
import { heldCondition, NOT_HELD, recordOf } from './path-claim.ts';
import type { RouteTable } from './route-table.ts';

/** For a tenant's trigger that seeks a shared segment, or once did. */
export function holdingConditions(
  routes: RouteTable,
  key: string,
  trigger: HttpTrigger,
  now: number,
): ConditionUpdate[] {
  const holding = routes.holdingOf(key);
  if (!holding) return recordOf(trigger) ? [NOT_HELD] : [];
  const { segment, isHeld, since = new Date(now).toISOString().replace(/\.\d+Z$/, 'Z') } = holding;
  return [isHeld ? heldCondition(segment, since) : NOT_HELD];
}

/** Every router reaches the same verdict from the same objects, so they need no leader: all but one find it written. */
export async function writeRouteStatus(
  client: KubeClient,
  routes: RouteTable,
  key: string,
  clock: Clock,
): Promise<void> {
  const trigger = routes.trigger(key);
  if (!trigger) return;
  const rejection = routes.rejectionOf(key);
  const message =
    triggerMethods(trigger).length > 0 ? 'The route is being served.' : 'No call can match: spec.methods is empty.';
  const verdict = rejection
    ? { status: 'False' as const, ...rejection }
    : { status: 'True' as const, reason: 'RouteAdmitted', message };
  await writeConditions(client, httpTriggers, trigger, [
    { type: 'RouteAdmitted', ...verdict },
    { type: 'Ready', ...verdict },
    ...holdingConditions(routes, key, trigger, clock.now()),
  ]);
}
