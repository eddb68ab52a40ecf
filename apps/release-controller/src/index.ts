import { electLeader, type KubeClient } from '@isomer/controller';
import type { RunningService, ServiceContext } from '@isomer/service';
import { runEdgeController } from './edge/controller.ts';
import type { ReleaseSettings } from './settings.ts';

export { type ReleaseSettings, releaseSettings } from './settings.ts';

export interface ReleaseDependencies extends ServiceContext {
  client: KubeClient;
  settings: ReleaseSettings;
}

/** Ready at once, leader or not: a rolling update ends the old leader only after its successor is ready. */
export async function start(deps: ReleaseDependencies): Promise<RunningService> {
  const { client, settings, log, clock } = deps;
  const lease = { namespace: settings.POD_NAMESPACE, name: 'isomer-release-controller' };
  return electLeader(client, { ...lease, log, clock }, (term) => runEdgeController(deps, term));
}
