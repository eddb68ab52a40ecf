// The parts that an installation has only with a state store. One that is not there gives no finding.
import { type Check, failed, ok } from './finding.ts';
import { statefulSets } from './kinds.ts';
import { deploymentState, platformDeployment } from './services.ts';
import { deploymentProblem } from './workload-trouble.ts';

function optionalDeployment(name: string): Check {
  return { name, run: async (scope) => ((await platformDeployment(scope, name)) ? deploymentState(scope, name) : []) };
}

export const optionalStatefulSet = (name: string): Check => ({
  name,
  async run({ client, platformNamespace: namespace }) {
    const set = await client.get(statefulSets, { namespace, name });
    if (!set) return [];
    const subject = `StatefulSet ${namespace}/${name}`;
    const wanted = set.spec?.replicas ?? 1;
    if (wanted === 0) {
      const fix = `Run \`kubectl scale -n ${namespace} statefulset/${name} --replicas 1\`.`;
      return failed(`${subject} is scaled to 0.`, fix);
    }
    return (await deploymentProblem(client, set, subject, 'statefulset')) ?? ok(`${wanted} of ${wanted} pods ready.`);
  },
});

export const stateStoreChecks = [
  optionalStatefulSet('statestore'),
  optionalDeployment('statesvc'),
  optionalDeployment('mqtrigger-statestore'),
  optionalDeployment('event-trigger'),
  optionalDeployment('workflow'),
];
