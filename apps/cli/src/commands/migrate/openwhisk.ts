import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { planMigration } from '@isomer/openwhisk/migrate';
import { PlatformError } from '@isomer/service/errors';
import { command } from '../../framework/command.ts';
import { repeated, text, toggle } from '../../framework/flags.ts';
import {
  DEFAULT_FOLDER,
  deploymentIdOf,
  layOut,
  REPORT_FILE,
  SEED_FILE,
  SPECS,
  WITHOUT_FEEDS,
} from '../../migrate/layout.ts';
import { writeOutput } from '../../migrate/output.ts';
import { describePlan, reportOf, sortRemarks } from '../../migrate/report.ts';
import { readSources, sourceFlags } from '../../migrate/sources.ts';
import { printableLine, shellWord } from '../../output/printable.ts';
import { counted } from '../../output/wording.ts';
import { checkName } from '../../resources/names.ts';
import { DEPLOYMENT_FILE } from '../../specs/read.ts';

const MAX_REMARKS_SHOWN = 200;

/** What an earlier run chose, and this one has to keep. */
async function earlier(file: string, pattern: RegExp): Promise<string | undefined> {
  return pattern.exec(await readFile(file, 'utf8').catch(() => ''))?.[1];
}

function nextSteps(folder: string, hasFeeds: boolean): string {
  const apply = `isomer spec apply --specdir ${shellWord(join(folder, SPECS))}`;
  const steps = hasFeeds
    ? [`\`${apply} --specignore ${WITHOUT_FEEDS}\``, `\`${apply}\`, when OpenWhisk's own feeds are stopped`]
    : [`\`${apply}\``];
  return ['Next:', `\`isomer migrate prepare ${shellWord(folder)}\``, ...steps].join('\n  ');
}

export const openwhisk = command({
  name: 'openwhisk',
  summary: 'Write specs for what an OpenWhisk or a wskdeploy manifest holds',
  details:
    'It needs no platform, and changes nothing at the source. With -n, it makes no tenant and uses that namespace.',
  examples: [
    'migrate openwhisk --read-feeds',
    'migrate openwhisk --manifest manifest.yaml -n default',
    'migrate openwhisk --couchdb http://db:5984/whisk_local_subjects --apihost ow.example.com --read-feeds',
  ],
  flags: {
    ...sourceFlags,
    output: text('folder', `where to write (default: ${DEFAULT_FOLDER})`, { short: 'o' }),
    'keep-annotation': repeated(text('key', 'an annotation that holds no secret, and may be written to the specs')),
    prune: toggle('remove what earlier runs wrote for namespaces or sources that this run does not read'),
    strict: toggle('exit with 1 if anything is left out'),
  },
  async run(session, flags) {
    const { terminal, globals } = session;
    const folder = flags.output || DEFAULT_FOLDER;
    const into = globals.namespace;
    if (into !== undefined) checkName(into);
    const inventory = await readSources(session, flags);
    const seed = (await earlier(join(folder, SEED_FILE), /^(\w{64})$/m)) ?? randomBytes(32).toString('hex');
    const options = { into, only: flags.only, keptAnnotations: flags['keep-annotation'], seed, now: Date.now() };
    const plans = await planMigration(inventory, options);
    const id = (await earlier(join(folder, SPECS, DEPLOYMENT_FILE), /^uid: openwhisk-(\w+)/m)) ?? deploymentIdOf(plans);
    const remarks = sortRemarks(inventory.remarks);
    const files = new Map([...layOut(plans, { id, seed }), [REPORT_FILE, reportOf(plans, remarks)]]);
    const sources = plans.flatMap(({ name, units }) => [
      `namespace ${name}`,
      ...(units.length > 0 ? [`the entities of ${name}`] : []),
    ]);
    if (flags.manifest)
      sources.push(`the manifest in ${relative(folder, flags.manifest.replace(/[^/]*\.ya?ml$/i, '')) || '.'}`);
    if (flags['read-feeds']) sources.push("the feeds' settings");
    const { changed, kept } = writeOutput(folder, { files, sources }, flags.prune);

    for (const { subject, text, isLeftOut } of remarks.slice(0, MAX_REMARKS_SHOWN)) {
      terminal.note(printableLine(`${isLeftOut ? 'left out' : 'note'}: ${subject}: ${text}`));
    }
    if (remarks.length > MAX_REMARKS_SHOWN) terminal.note(`And ${remarks.length - MAX_REMARKS_SHOWN} more.`);
    for (const path of kept) {
      terminal.warn(`You edited ${join(folder, path)}, so it lacks a change at the source. Remove it to get that.`);
    }
    for (const plan of plans) terminal.result(describePlan(plan));
    const leftOut = remarks.filter(({ isLeftOut }) => isLeftOut).length;
    const report = join(folder, REPORT_FILE);
    terminal.result(
      `${counted(changed, 'file')} changed in ${folder}. ${counted(leftOut, 'thing')} left out: see ${report}.`,
    );
    if (flags.strict && leftOut > 0) throw new PlatformError('LEFT_OUT', 'Not everything was carried over.');
    terminal.progress(
      nextSteps(
        folder,
        plans.some(({ units }) => units.some(({ type }) => type === 'feed')),
      ),
    );
  },
});
