import { type FissionFunction, functions } from '@isomer/api';
import { currentCondition } from '@isomer/platform-client/conditions';
import { poll } from '@isomer/platform-client/poll';
import { MCP_URL_KEY, nameOfferedIn, TOOL_CONDITION } from '@isomer/protocol/tools';
import { PlatformError } from '@isomer/service/errors';
import { anyGiven, type Values } from '../framework/flags.ts';
import { inNamespace } from '../output/wording.ts';
import { publishedUrl } from '../target/published.ts';
import type { Target } from '../target/target.ts';
import { BRIEF_WAIT_MS } from './settle.ts';
import { mustFind } from './store.ts';
import { toolFlags } from './tool-flags.ts';

export const NO_MCP = 'The platform runs no MCP server, so no tool is offered.';

export const howToEnableMcp = ({ kind }: Target) =>
  kind === 'cluster'
    ? 'The operator can set mcp.enabled=true in the chart.'
    : 'Restart `isomer up`, without MCP_ENABLED=false.';

export function howToConnect(target: Target, url: string): string {
  const command = `isomer apikey create agent --mcp${inNamespace(target)}`;
  return `Give an MCP client the URL ${url} and the header "Authorization: Bearer KEY", with a key from \`${command}\`.`;
}

export const mcpUrlOf = (target: Target) => publishedUrl(target, MCP_URL_KEY);

/**
 * Waits briefly until the MCP server has judged the function's tool, if it has one, and reports that. A tool that is
 * not offered fails only a command whose `flags` describe it: the function itself works.
 */
export async function settleTool(
  target: Target,
  { metadata: { name }, spec }: FissionFunction,
  flags: Values<typeof toolFlags>,
  signal?: AbortSignal,
): Promise<void> {
  if (!spec.tool) return;
  const { terminal } = target;
  const url = await mcpUrlOf(target);
  if (url === null) terminal.warn(`${NO_MCP} ${howToEnableMcp(target)}`);
  if (!url) return;
  const verdict = await poll(
    async () => currentCondition(await mustFind(target, functions, name), TOOL_CONDITION),
    BRIEF_WAIT_MS,
    signal,
  );
  if (!verdict) return terminal.warn('The MCP server has not acted on the tool yet. Check `isomer check`.');
  const { status, reason, message } = verdict;
  if (status !== 'True') {
    const trouble = `Function "${name}" is saved, but its tool is not offered (${reason}): ${message}`;
    if (anyGiven(toolFlags, flags)) throw new PlatformError('NOT_READY', trouble);
    return terminal.warn(trouble);
  }
  if (reason === TOOL_CONDITION) terminal.progress(`It is the tool "${nameOfferedIn(message)}".`);
  else terminal.warn(message);
  if (flags['expose-as-mcp']) terminal.progress(howToConnect(target, url));
}
