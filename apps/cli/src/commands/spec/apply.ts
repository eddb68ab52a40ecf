import { PlatformError } from '@isomer/service/errors';
import { onEverySave, type Round } from '../../deploy/on-every-save.ts';
import { command } from '../../framework/command.ts';
import { text, toggle, type Values } from '../../framework/flags.ts';
import { withScratchFile } from '../../input/scratch.ts';
import { counted } from '../../output/wording.ts';
import { applyPlan, printPlan } from '../../specs/apply.ts';
import { checkReferences } from '../../specs/check.ts';
import { pinArchives } from '../../specs/code.ts';
import { labelWithCommit } from '../../specs/commit-label.ts';
import { directoryOf } from '../../specs/files.ts';
import { Findings } from '../../specs/findings.ts';
import { fixedPartOf } from '../../specs/globs.ts';
import { findDeletable, type Owned } from '../../specs/inventory.ts';
import { identityOf } from '../../specs/model.ts';
import { packArchives } from '../../specs/pack.ts';
import { planSteps, type Run } from '../../specs/plan.ts';
import { deploymentOf, readSpecs } from '../../specs/read.ts';
import { awaitSpecs } from '../../specs/wait.ts';
import type { Target } from '../../target/target.ts';
import { conflictFlag, locationFlags } from './flags.ts';

const applyFlags = {
  ...locationFlags,
  ...conflictFlag,
  delete: toggle("also delete this deployment's objects that the specs no longer hold"),
  wait: toggle("show the builds' logs, and wait until functions and routes are ready"),
  watch: toggle('apply again whenever a spec or the code changes'),
  'dry-run': toggle('show what would change, and change nothing', { aliases: ['dry'] }),
  validation: text('false', 'false lets specs name packages and functions that they do not hold'),
  commitlabel: toggle('label each object "commit", with the Git commit of its file'),
  'force-namespace': toggle('put everything in the namespace of -n, whatever the files say', { aliases: ['force'] }),
};

type ApplyValues = Partial<Values<typeof applyFlags>>;

async function findStale({ target, specs }: Run, flags: ApplyValues): Promise<Owned[]> {
  const owned = await findDeletable(target, specs, { everywhere: !flags['force-namespace'] });
  const stale = owned.filter((one) => !specs.declared.has(identityOf(one)) && !specs.encrypted.has(identityOf(one)));
  const [empty] = specs.emptyFiles;
  if (!empty || stale.length === 0) return stale;
  // That is what a failed `generate > file` or a save that was cut short leaves.
  const problem = `${empty} is empty, and --delete would remove ${counted(stale.length, 'object')} that it may have held.`;
  throw new PlatformError('INVALID_SPECS', problem, { hint: 'Restore the file, or remove it. Nothing was changed.' });
}

export async function applyOnce(target: Target, flags: ApplyValues, watching?: Round): Promise<void> {
  const { terminal, namespace } = target;
  const findings = new Findings();
  const specs = await readSpecs(flags, { namespace, isForced: flags['force-namespace'] }, findings);
  checkReferences(specs, { isStrict: flags.validation?.toLowerCase() !== 'false', hasPlatform: true }, findings);
  const watched = [...specs.archives.values()].flatMap(({ root, include }) =>
    include.map((pattern) => fixedPartOf(root, pattern)),
  );
  for (const path of new Set(watched)) await watching?.change.add(path);
  const applied = await withScratchFile(async (scratch) => {
    const packed = await packArchives(specs, scratch, findings);
    if (!specs.deployment) findings.report(terminal);
    pinArchives(specs, packed);
    if (flags.commitlabel) await labelWithCommit(specs, terminal);
    const run = { target, specs, deployment: deploymentOf(specs), packed, allowConflicts: flags.allowconflicts };
    const steps = await planSteps(run, findings).finally(() => findings.report(terminal));
    const stale = flags.delete ? await findStale(run, flags) : [];
    if (flags['dry-run']) return printPlan(target, steps, stale);
    await applyPlan(run, steps, stale);
    return run;
  });
  if (applied && flags.wait) await awaitSpecs(applied, watching?.signal);
}

export const apply = command({
  name: 'apply',
  summary: 'Make the platform match the specs',
  details: 'It validates first, and writes only what differs. One that is cut short is finished by the next.',
  examples: [
    'spec apply --wait',
    'spec apply --delete --dry-run',
    'spec apply --watch --wait',
    'spec apply -n staging --force-namespace --commitlabel',
  ],
  flags: applyFlags,
  async run(session, flags) {
    if (flags['dry-run']) {
      // Fission's dry run ends too, and a script that passes both flags counts on that.
      if (flags.watch)
        session.terminal.warn('--dry-run turns --watch off, so this runs once. To watch, leave out --dry-run.');
      return applyOnce(await session.target(), flags);
    }
    const target = await session.platformToChange();
    if (!flags.watch) return applyOnce(target, flags);
    await onEverySave(session, target, {
      watch: (change) => change.add(directoryOf(flags)),
      run: (current, round) => applyOnce(current, flags, round),
    });
  },
});
