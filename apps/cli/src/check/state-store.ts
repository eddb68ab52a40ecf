// The parts that an installation has only with a state store. One that is not there gives no finding.

import type { Check } from './finding.ts';
import { statefulSets } from './kinds.ts';
import { deploymentState, platformDeployment, workloadState } from './services.ts';

function optionalDeployment(name: string): Check {
  return { name, run: async (scope) => ((await platformDeployment(scope, name)) ? deploymentState(scope, name) : []) };
}

export const optionalStatefulSet = (name: string): Check => ({
  name,
  async run(scope) {
    const set = await scope.client.get(statefulSets, { namespace: scope.platformNamespace, name });
    return set ? workloadState(scope, set, name, 'statefulset') : [];
  },
});

export const stateStoreChecks = [
  optionalStatefulSet('statestore'),
  optionalDeployment('statesvc'),
  optionalDeployment('mqtrigger-statestore'),
  optionalDeployment('event-trigger'),
  optionalDeployment('workflow'),
];
