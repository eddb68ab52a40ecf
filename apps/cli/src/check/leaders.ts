import { leases } from '@isomer/api';
import { poll } from '@isomer/platform-client/poll';
import { TENANTS_SERVICE } from '@isomer/protocol/tenant-api';
import { type Check, failed, type Outcome, ok, type Scope } from './finding.ts';
import { PROBE_MS, platformDeployment, RELEASE_CONTROLLER } from './services.ts';

/** Beyond the Lease's own duration: the time that a contender takes to claim it. */
const TAKEOVER_MS = 3000;
const BUILDER = 'buildermgr';

/** Clocks differ, so a Lease is alive only if we see it renewed. */
async function leaderOf(scope: Scope, name: string): Promise<Outcome> {
  const lease = name === BUILDER ? 'isomer-builder' : `isomer-${name}`;
  const { client, platformNamespace: namespace } = scope;
  const read = () => client.get(leases, { namespace, name: lease });
  const first = await read();
  const limitMs = Math.min((first?.spec?.leaseDurationSeconds ?? 0) * 1000 + TAKEOVER_MS, PROBE_MS);
  const holder = await poll(async () => {
    const { renewTime, holderIdentity } = (await read())?.spec ?? {};
    return (renewTime !== first?.spec?.renewTime && holderIdentity) || undefined;
  }, limitMs);
  if (holder) return ok(`The ${name} is led by ${holder.split('_')[0]}.`);
  const fix = `Read its log: \`kubectl logs -n ${namespace} deploy/${name}\`.`;
  return failed(`No ${name} is renewing the Lease ${namespace}/${lease}.`, fix);
}

export const leaders: Check = {
  name: 'leader',
  async run(scope) {
    const optional: string[] = [];
    for (const name of [RELEASE_CONTROLLER, TENANTS_SERVICE, BUILDER])
      if (await platformDeployment(scope, name)) optional.push(name);
    return Promise.all(['executor', ...optional].map((name) => leaderOf(scope, name)));
  },
};
