import { command } from '../../framework/command.ts';
import { text } from '../../framework/flags.ts';
import { show, tableIn } from '../../output/formats.ts';
import { type Column, formatAge } from '../../output/table.ts';
import { listFlags, readyColumn } from '../../resources/commands.ts';
import { Findings } from '../../specs/findings.ts';
import { findOwned, namespacesOf, type Owned } from '../../specs/inventory.ts';
import { isPackage } from '../../specs/model.ts';
import { deploymentOf, readSpecs } from '../../specs/read.ts';
import { locationFlags } from './flags.ts';

const COLUMNS: Column<Owned>[] = [
  { title: 'KIND', value: ({ kind }) => kind.resource.kind },
  { title: 'NAMESPACE', value: ({ object }) => object.metadata.namespace },
  { title: 'NAME', value: ({ object }) => object.metadata.name },
  { title: 'READY', value: ({ object }) => readyColumn.value(object) },
  { title: 'BUILD_STATUS', value: ({ object }) => (isPackage(object) ? object.status?.buildstatus : undefined) },
  { title: 'AGE', value: ({ object }) => formatAge(object.metadata.creationTimestamp) },
  { title: 'COMMIT', value: ({ object }) => object.metadata.labels?.commit, wide: true },
];

export const list = command({
  name: 'list',
  aliases: ['ls'],
  summary: 'List the objects that the specs have made on the platform',
  examples: ['spec list', 'spec list --deployid 0d2e4c1a-7b55-4c0e-9a43-5f1c8e6b2d90 -A -o json'],
  flags: {
    ...locationFlags,
    deployid: text('id', "the deployment's uid (default: that of the spec directory)", { aliases: ['id'] }),
    ...listFlags,
  },
  async run(session, flags) {
    const target = await session.target();
    const specs = flags.deployid ? undefined : await readSpecs(flags, target, new Findings());
    const owned = await findOwned(target, {
      uid: specs ? deploymentOf(specs).uid : (flags.deployid ?? ''),
      namespaces: namespacesOf(session.chosenNamespace ? undefined : specs, target),
      everywhere: flags['all-namespaces'] ?? false,
      whole: true,
    });
    const objects = owned.map(({ object }) => object);
    await show(session.terminal, flags.output, objects, () => tableIn(flags.output, COLUMNS, owned));
  },
});
