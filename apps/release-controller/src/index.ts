import { electLeader, type KubeClient } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import type { RunningService, ServiceContext } from '@isomer/service';
import { countsFrom, routersIn } from './canaries/routers.ts';
import { runEdgeController } from './edge/controller.ts';
import { type ReleasesDependencies, runReleases } from './releases.ts';
import type { ReleaseSettings } from './settings.ts';

export { type ReleaseSettings, releaseSettings } from './settings.ts';

export interface ReleaseDependencies extends ServiceContext {
  client: KubeClient;
  settings: ReleaseSettings;
  /** Only canaries need them, to read the routers' counts. */
  masters?: Masters | undefined;
}

/** Ready at once, leader or not: a rolling update ends the old leader only after its successor is ready. */
export async function start(deps: ReleaseDependencies): Promise<RunningService> {
  const { client, settings, masters, log, clock } = deps;
  const lease = { namespace: settings.POD_NAMESPACE, name: 'isomer-release-controller' };
  const readCounts = countsFrom(routersIn(client, settings.POD_NAMESPACE), masters);
  return electLeader(client, { ...lease, log, clock }, async (term) => {
    await Promise.all([runEdgeController(deps, term), runReleases({ ...deps, readCounts }, term)]);
  });
}

export interface StandaloneDependencies extends Omit<ReleasesDependencies, 'readCounts'> {
  masters: Masters | undefined;
  routerInternalUrl: string;
}

/** With one router, no edge, and no rival to elect a leader with. */
export function startStandalone(deps: StandaloneDependencies): RunningService {
  const term = new AbortController();
  const readCounts = countsFrom(async () => [deps.routerInternalUrl], deps.masters);
  const running = runReleases({ ...deps, readCounts }, term.signal).catch((err: unknown) => {
    if (!term.signal.aborted) deps.log.error({ err }, 'the release controller failed');
  });
  return {
    async stop() {
      term.abort();
      await running;
    },
  };
}
