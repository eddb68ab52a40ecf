import { httpTriggers, triggerMethods } from '@isomer/api';
import { type KubeClient, writeConditions } from '@isomer/controller';
import type { RouteTable } from './route-table.ts';

/** Every router reaches the same verdict from the same objects, so they need no leader: all but one find it written. */
export async function writeRouteStatus(client: KubeClient, routes: RouteTable, key: string): Promise<void> {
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
  ]);
}
