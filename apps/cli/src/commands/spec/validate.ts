import { describeError, errorCode, PlatformError } from '@isomer/service/errors';
import { command } from '../../framework/command.ts';
import { toggle } from '../../framework/flags.ts';
import { withScratchFile } from '../../input/scratch.ts';
import { counted } from '../../output/wording.ts';
import type { Session } from '../../session.ts';
import { checkReferences } from '../../specs/check.ts';
import { pinArchives } from '../../specs/code.ts';
import { Findings } from '../../specs/findings.ts';
import { packArchives } from '../../specs/pack.ts';
import { planSteps } from '../../specs/plan.ts';
import { readSpecs } from '../../specs/read.ts';
import { conflictFlag, locationFlags } from './flags.ts';

/** Validation is of use without a platform, so a platform that is missing or refuses is only mentioned. */
function doWithout({ terminal }: Session, error: unknown): undefined {
  if (!(error instanceof PlatformError) || errorCode(error) === 'USAGE') throw error;
  const reason = errorCode(error) === 'NOT_RUNNING' ? 'none is running.' : describeError(error);
  terminal.progress(`Not compared with a platform: ${reason}`);
  return undefined;
}

export const validate = command({
  name: 'validate',
  summary: 'Check the specs, and report every problem with its file and line',
  details: 'It needs no platform. If there is one, it also looks for name conflicts and for missing Secrets.',
  examples: ['spec validate', 'spec validate --offline --specdir deploy/specs'],
  flags: { ...locationFlags, ...conflictFlag, offline: toggle('do not ask a platform') },
  async run(session, flags) {
    const findings = new Findings();
    const target = flags.offline ? undefined : await session.target().catch((error) => doWithout(session, error));
    const namespace = session.namespaceOn(target);
    const specs = await readSpecs(flags, { namespace }, findings);
    const { deployment, objects, archives } = specs;
    checkReferences(specs, { isStrict: true, hasPlatform: Boolean(target && deployment) }, findings);
    await withScratchFile(async (scratch) => {
      const packed = await packArchives(specs, scratch, findings);
      if (!target || !deployment) return;
      pinArchives(specs, packed);
      const run = { target, specs, deployment, packed, allowConflicts: flags.allowconflicts };
      await planSteps(run, findings).catch((error) => doWithout(session, error));
    });
    findings.report(session.terminal);
    const content = `${counted(objects.length, 'object')} and ${counted(archives.size, 'archive')}`;
    session.terminal.result(`The specs are valid: ${content}.`);
  },
});
