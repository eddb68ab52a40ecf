import { command } from '../../framework/command.ts';
import { toggle } from '../../framework/flags.ts';
import { counted } from '../../output/wording.ts';
import { Findings } from '../../specs/findings.ts';
import { deleteAll, findDeletable } from '../../specs/inventory.ts';
import { identityOf } from '../../specs/model.ts';
import { readSpecs } from '../../specs/read.ts';
import { locationFlags } from './flags.ts';

export const destroy = command({
  name: 'destroy',
  summary: 'Delete the objects that the specs name and have made',
  details: 'An object of the same name that was made in another way stays.',
  examples: ['spec destroy', 'spec destroy --force -n staging --dry-run'],
  flags: {
    ...locationFlags,
    force: toggle("delete all of this deployment's objects, named in the files or not; with -n, in that namespace"),
    'dry-run': toggle('show what would be deleted, and delete nothing', { aliases: ['dry'] }),
  },
  async run(session, flags) {
    const { terminal } = session;
    const target = await (flags['dry-run'] ? session.target() : session.platformToChange());
    const findings = new Findings();
    const isForced = Boolean(flags.force && session.chosenNamespace);
    const specs = await readSpecs(flags, { namespace: target.namespace, isForced }, findings);
    if (!flags.force && findings.errors.length > 0) findings.report(terminal);
    const owned = await findDeletable(target, specs, { everywhere: Boolean(flags.force) && !isForced });
    const doomed = owned.filter((one) => flags.force || specs.declared.has(identityOf(one)));
    if (flags['dry-run']) for (const one of doomed.toReversed()) terminal.result(`${identityOf(one)} would be deleted`);
    else await deleteAll(target, doomed);
    if (doomed.length === 0) terminal.result('Nothing to delete: the specs name no object that they have made.');
    if (doomed.length === owned.length) return;
    const others = counted(owned.length - doomed.length, 'object');
    terminal.warn(`The deployment still has ${others} that the specs do not name. --force deletes those too.`);
  },
});
