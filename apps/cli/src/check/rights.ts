import { configMaps } from '@isomer/api';
import { callerMay, type Permission } from '@isomer/controller/access-review';
import { accessPodsIn } from '@isomer/protocol/access';
import { ENDPOINTS_CONFIG_MAP } from '@isomer/protocol/discovery';
import { unlessForbidden } from '../target/refusals.ts';
import { cliRoleFix } from '../target/tunnel.ts';
import { type Check, failed, type Scope, unlessAny } from './finding.ts';

const each = (verbs: string, resources: string, group = ''): Permission[] =>
  resources.split(' ').flatMap((resource) => verbs.split(' ').map((verb) => ({ verb, group, resource })));

const TO_DEVELOP = [
  ...each('get list create update delete', 'functions packages environments httptriggers', 'fission.io'),
  ...each('get create update', 'secrets'),
];

const TO_REACH_SERVICES: Permission[] = [
  { verb: 'get', resource: 'configmaps', name: ENDPOINTS_CONFIG_MAP },
  { verb: 'get', resource: 'services' },
  { verb: 'list', resource: 'pods' },
  { verb: 'get', resource: 'pods', subresource: 'portforward' },
];

async function lacking({ client }: Scope, namespace: string, permissions: readonly Permission[], fix: string) {
  const allowed = await Promise.all(permissions.map((permission) => callerMay(client, { ...permission, namespace })));
  const denied = permissions.filter((_, at) => !allowed[at]);
  const byResource = Map.groupBy(denied, ({ resource, subresource }) => [resource, subresource ?? []].flat().join('/'));
  const parts = [...byResource].map(([resource, some]) => `${some.map(({ verb }) => verb).join(', ')} ${resource}`);
  return denied.length > 0 ? failed(`In "${namespace}" you may not: ${parts.join('; ')}.`, fix) : undefined;
}

async function mayUseRelay({ client, platformNamespace: namespace }: Scope): Promise<boolean> {
  const published = await client.get(configMaps, { namespace, name: ENDPOINTS_CONFIG_MAP }).catch(unlessForbidden);
  const mayForwardTo = (name: string) =>
    callerMay(client, { verb: 'get', resource: 'pods', subresource: 'portforward', namespace, name });
  return (await Promise.all(accessPodsIn(published?.data).map(mayForwardTo))).includes(true);
}

async function lackingAWayIn(scope: Scope) {
  const { platformNamespace } = scope;
  const problem = await lacking(scope, platformNamespace, TO_REACH_SERVICES, cliRoleFix(platformNamespace));
  return problem && (await mayUseRelay(scope)) ? undefined : problem;
}

export const rights: Check = {
  name: 'rights',
  async run(scope) {
    const { namespace } = scope;
    const binding = `kubectl create rolebinding NAME -n ${namespace} --clusterrole isomer-developer --user USER`;
    const problems = await Promise.all([
      lacking(scope, namespace, TO_DEVELOP, `An administrator can allow it: \`${binding}\`.`),
      lackingAWayIn(scope),
    ]);
    return unlessAny(problems, `You may deploy to "${namespace}" and reach the services.`);
  },
};
