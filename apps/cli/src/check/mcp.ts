import { functions } from '@isomer/api';
import { currentCondition } from '@isomer/platform-client/conditions';
import { TOOL_CONDITION } from '@isomer/protocol/tools';
import { howToEnableMcp, mcpUrlOf, NO_MCP } from '../resources/tools.ts';
import { unlessForbidden } from '../target/refusals.ts';
import { type Check, ok, warning } from './finding.ts';
import { deploymentState } from './services.ts';

const NAME = 'mcp';

export const mcp: Check = {
  name: NAME,
  async run(scope) {
    const { client, namespace, kind } = scope;
    const [all, url] = await Promise.all([client.list(functions, { namespace }), mcpUrlOf(scope)]);
    const tools = all.filter(({ spec }) => spec.tool);
    if (!url) return url === null && tools.length > 0 ? warning(NO_MCP, howToEnableMcp(scope)) : [];
    const state = kind === 'cluster' ? await deploymentState(scope, NAME).catch(unlessForbidden) : undefined;
    if (state && state.status !== 'ok') return state;
    const withheld = tools.filter((fn) => currentCondition(fn, TOOL_CONDITION)?.status !== 'True').length;
    if (withheld === 0) return ok(`At ${url}. Tools of "${namespace}": ${tools.length}.`);
    const fix = `See why with \`isomer fn tools -n ${namespace}\`.`;
    return warning(`Tools of "${namespace}" that are not offered: ${withheld} of ${tools.length}.`, fix);
  },
};
