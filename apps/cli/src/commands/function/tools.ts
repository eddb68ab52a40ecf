import { type FissionFunction, functions, type Stored } from '@isomer/api';
import { currentCondition } from '@isomer/platform-client/conditions';
import { nameOfferedIn, TOOL_CONDITION, toolNameOf } from '@isomer/protocol/tools';
import { command } from '../../framework/command.ts';
import { outputFlag, showTable } from '../../output/formats.ts';
import { type Column, formatAge } from '../../output/table.ts';
import { howToConnect, howToEnableMcp, mcpUrlOf, NO_MCP } from '../../resources/tools.ts';

const MAX_DESCRIPTION_SHOWN = 60;

const verdictOn = (fn: FissionFunction) => currentCondition(fn, TOOL_CONDITION);

function descriptionOf({ spec }: FissionFunction): string {
  const characters = [...(spec.tool?.description ?? '').trim().replace(/\s+/g, ' ')];
  const isLong = characters.length > MAX_DESCRIPTION_SHOWN;
  return isLong ? `${characters.slice(0, MAX_DESCRIPTION_SHOWN - 3).join('')}...` : characters.join('');
}

const columns: Column<Stored<FissionFunction>>[] = [
  { title: 'TOOL', value: (fn) => nameOfferedIn(verdictOn(fn)?.message) ?? toolNameOf(fn, fn.spec.tool ?? {}) },
  { title: 'FUNCTION', value: ({ metadata }) => metadata.name },
  { title: 'NAMESPACE', value: ({ metadata }) => metadata.namespace },
  { title: 'DESCRIPTION', value: descriptionOf },
  { title: 'EXPOSED', value: (fn) => verdictOn(fn)?.status },
  { title: 'AGE', value: ({ metadata }) => formatAge(metadata.creationTimestamp) },
];

export const toolsCommand = command({
  name: 'tools',
  summary: 'List the functions that are MCP tools',
  examples: ['fn tools', 'fn tools -n shop -o json'],
  flags: outputFlag,
  async run(session, { output }) {
    const target = await session.target();
    const { client, namespace, terminal } = target;
    const [all, url] = await Promise.all([client.list(functions, { namespace }), mcpUrlOf(target)]);
    const tools = all.filter(({ spec }) => spec.tool);
    await showTable(terminal, output, columns, tools);
    if (url === null) return terminal.warn(`${NO_MCP} ${howToEnableMcp(target)}`);
    for (const fn of tools) {
      const verdict = verdictOn(fn);
      if (verdict && verdict.reason !== TOOL_CONDITION) terminal.warn(`${fn.metadata.name}: ${verdict.message}`);
    }
    if (url && tools.length > 0) terminal.progress(howToConnect(target, url));
  },
});
