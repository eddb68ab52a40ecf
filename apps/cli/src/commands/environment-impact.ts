import { environments, type FunctionVersion, functionAliases, functions, functionVersions } from '@isomer/api';
import { versionsOf } from '@isomer/protocol/versions';
import { versionsAmong } from '@isomer/releases';
import { command } from '../framework/command.ts';
import { outputFlag, showTable } from '../output/formats.ts';
import type { Column } from '../output/table.ts';
import { nameFlag } from '../resources/shared-flags.ts';
import { listAll, mustFind } from '../resources/store.ts';

interface Row {
  function: string;
  /** This and the next two are absent for the function's newest code. */
  version?: string;
  aliases?: string[];
  /** The environment has changed since the version was published. */
  drifted?: boolean | undefined;
}

const columns: Column<Row>[] = [
  { title: 'FUNCTION', value: (row) => row.function },
  { title: 'VERSION', value: ({ version }) => version ?? '(newest code)' },
  { title: 'ALIASES', value: ({ aliases }) => aliases?.join() },
  { title: 'DRIFTED', value: ({ drifted }) => drifted },
];

export const impactCommand = command({
  name: 'impact',
  summary: 'List the functions, versions and aliases that a change to an environment reaches',
  details: 'A version does not pin its environment. DRIFTED says that it has changed since the version was published.',
  examples: ['env impact --name node', 'env impact node -o json'],
  flags: { ...nameFlag('environment'), ...outputFlag },
  async run(session, { name, output }) {
    const target = await session.target();
    const { generation } = (await mustFind(target, environments, name)).metadata;
    const [all, versions, aliases] = await Promise.all([
      listAll(target, functions),
      listAll(target, functionVersions),
      listAll(target, functionAliases),
    ]);
    const rowOf = ({ metadata, spec }: FunctionVersion): Row => ({
      function: spec.functionName,
      version: metadata.name,
      aliases: aliases.filter((alias) => versionsOf(alias).includes(metadata.name)).map((alias) => alias.metadata.name),
      drifted: spec.envObservedGeneration ? spec.envObservedGeneration !== generation : undefined,
    });
    const inIt = versions.filter(({ spec }) => spec.snapshot.environment.name === name);
    const rows = all.flatMap((fn): Row[] => [
      ...(fn.spec.environment.name === name ? [{ function: fn.metadata.name }] : []),
      ...versionsAmong(inIt, fn).map(rowOf),
    ]);
    await showTable(session.terminal, output, columns, rows);
  },
});
