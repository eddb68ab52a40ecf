import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { secretsIn, spellingsOf } from '@isomer/service/redact';
import { command, type Group } from '../framework/command.ts';
import { text, toggle } from '../framework/flags.ts';
import { withScratchFile } from '../input/scratch.ts';
import { counted } from '../output/wording.ts';
import { zipPrivately } from '../output/zip.ts';
import { checkName } from '../resources/names.ts';
import { usageError } from '../resources/shared-flags.ts';
import type { Session } from '../session.ts';
import { Bundle, unwritable } from '../support/bundle.ts';

const DEFAULT_FOLDER = 'fission-dump';
const MAX_WARNINGS = 5;

function pathFor(output: string, isZip: boolean): string {
  if (/\.zip$/i.test(output)) {
    if (!isZip) throw usageError(`--nozip makes a folder, not ${output}.`, 'Leave out --nozip, or name a folder.');
    if (existsSync(output)) throw usageError(`${output} exists.`, 'Remove it, or give another --output.');
    return output;
  }
  for (let second = Math.floor(Date.now() / 1000); ; second++) {
    const path = join(output, `${DEFAULT_FOLDER}_${second}${isZip ? '.zip' : ''}`);
    if (!existsSync(path)) return path;
  }
}

/** A shell has other programs' passwords too. Masking one such as `postgres` would shred the bundle, and give it away. */
const secretsOfShell = ({ host }: Session) => secretsIn(host.variables).filter((value) => !/^[a-z]{1,12}$/.test(value));

const dump = command({
  name: 'dump',
  summary: 'Collect versions, checks, resources, logs and metrics into a bundle without secrets',
  details:
    'It takes whatever you may read, in every namespace unless -n names one, and lists in summary.json what it could ' +
    'not. It works when the platform is down too. The bundle appears only once it is whole.',
  examples: ['support dump', 'support dump -n shop -o shop.zip', 'support dump --nozip'],
  flags: {
    output: text('path', `the folder to put it in, or a new .zip file (default: ${DEFAULT_FOLDER})`, { short: 'o' }),
    nozip: toggle('make a folder in place of a zip'),
  },
  async run(session, { output, nozip }) {
    const { terminal, chosenNamespace } = session;
    if (chosenNamespace) checkName(chosenNamespace);
    const { collect } = await import('../support/collect.ts');
    const path = pathFor(output || DEFAULT_FOLDER, !nozip);
    const destination = resolve(path);
    await mkdir(dirname(destination), { recursive: true }).catch((cause) => Promise.reject(unwritable(cause)));
    const { files, omissions } = await withScratchFile(async (folder) => {
      const bundle = new Bundle(folder, spellingsOf(secretsOfShell(session)));
      await collect(session, bundle);
      await rename(nozip ? folder : await zipPrivately(folder), destination);
      return bundle;
    }, destination);
    for (const { part, reason } of omissions.slice(0, MAX_WARNINGS)) terminal.warn(`Left out ${part}: ${reason}`);
    if (omissions.length > MAX_WARNINGS) terminal.warn(`summary.json lists ${omissions.length - MAX_WARNINGS} more.`);
    terminal.result(path);
    terminal.progress(`Collected ${counted(files.length, 'file')}. Secrets are masked; names and addresses are not.`);
  },
});

export const support: Group = { commands: [dump] };
