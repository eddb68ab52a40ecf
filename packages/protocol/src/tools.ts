/** What the MCP service shares with the CLI. */
import type { FissionFunction } from '@isomer/api';

export const MCP_PATH = '/mcp';
/** A further key of the endpoints' ConfigMap, absent if the service is off: the whole URL that clients use. */
export const MCP_URL_KEY = 'mcpUrl';
/** On a Function with `spec.tool`. */
export const TOOL_CONDITION = 'ToolExposed';

export function toolNameOf({ metadata }: FissionFunction, tool: { toolName?: string | undefined }): string {
  return tool.toolName || `${metadata.namespace}-${metadata.name}`;
}

/** The message of a true condition. It names the tool, which for an alias may not be what the live spec says. */
export const offeredAs = (name: string): string => `Offered as "${name}".`;

export const nameOfferedIn = (message = ''): string | undefined => /^Offered as "([^"]+)"\./.exec(message)?.[1];
