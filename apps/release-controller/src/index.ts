import { electLeader, type KubeClient, leadAlone } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import type { RunningService, ServiceContext } from '@isomer/service';
import { runEdgeController } from './edge/controller.ts';
import { type ReleasesDependencies, runReleases } from './releases.ts';
import { countsFrom, type FindRouters, pendingCallsFrom, routersIn } from './routers.ts';
import type { ReleaseSettings } from './settings.ts';

export { type ReleaseSettings, releaseSettings } from './settings.ts';

export interface ReleaseDependencies extends ServiceContext {
  client: KubeClient;
  settings: ReleaseSettings;
  /** To ask the routers for their counts, and about queued calls. */
  masters?: Masters | undefined;
}

const questionsTo = (routers: FindRouters, masters: Masters | undefined) => ({
  readCounts: countsFrom(routers, masters),
  hasPendingCalls: pendingCallsFrom(routers, masters),
});

/** Ready at once, leader or not: a rolling update ends the old leader only after its successor is ready. */
export async function start(deps: ReleaseDependencies): Promise<RunningService> {
  const { client, settings, masters, log, clock } = deps;
  const lease = { namespace: settings.POD_NAMESPACE, name: 'isomer-release-controller' };
  const questions = questionsTo(routersIn(client, settings.POD_NAMESPACE), masters);
  return electLeader(client, { ...lease, log, clock }, async (term) => {
    await Promise.all([runEdgeController(deps, term), runReleases({ ...deps, ...questions }, term)]);
  });
}

export interface StandaloneDependencies extends Omit<ReleasesDependencies, 'readCounts' | 'hasPendingCalls'> {
  masters: Masters | undefined;
  routerInternalUrl: string;
}

/** With one router, no edge, and no rival to elect a leader with. */
export function startStandalone(deps: StandaloneDependencies): RunningService {
  const questions = questionsTo(async () => [deps.routerInternalUrl], deps.masters);
  return leadAlone(deps.log, 'the release controller failed', (term) => runReleases({ ...deps, ...questions }, term));
}
