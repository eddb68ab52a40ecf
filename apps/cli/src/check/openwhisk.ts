import { functions } from '@isomer/api';
import { listWithStates } from '@isomer/openwhisk/credentials';
import { ENTITY_LABELS } from '@isomer/openwhisk/mapping';
import { howToEnableOpenwhisk, NO_OPENWHISK, openwhiskUrlOf } from '../resources/openwhisk.ts';
import { unlessForbidden } from '../target/refusals.ts';
import { type Check, ok, warning } from './finding.ts';
import { deploymentState, silenceAt } from './services.ts';

const NAME = 'openwhisk';
export const openwhisk: Check = {
  name: NAME,
  async run(scope) {
    const { client, namespace, platformNamespace, kind } = scope;
    const [actions, url] = await Promise.all([
      client.list(functions, { namespace, labelSelector: ENTITY_LABELS.type }),
      openwhiskUrlOf(scope),
    ]);
    if (!url) return url === null && actions.length > 0 ? warning(NO_OPENWHISK, howToEnableOpenwhisk(scope)) : [];
    const state = await (kind === 'cluster'
      ? deploymentState(scope, NAME).catch(unlessForbidden)
      : silenceAt(url, '/api/v1'));
    if (state && state.status !== 'ok') return state;
    const keys = await listWithStates(client, platformNamespace, namespace).catch(unlessForbidden);
    if (actions.length === 0 || !keys || keys.some((key) => key.state === 'active')) {
      return ok(`At ${url}. Actions of "${namespace}": ${actions.length}.`);
    }
    const fix = `Run \`isomer openwhisk key create -n ${namespace}\`, or import one.`;
    return warning(`"${namespace}" has no credential, so its actions, web actions and feeds do not run.`, fix);
  },
};
