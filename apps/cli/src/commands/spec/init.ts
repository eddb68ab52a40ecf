import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { describeError, PlatformError } from '@isomer/service/errors';
import { command } from '../../framework/command.ts';
import { text } from '../../framework/flags.ts';
import { toYaml } from '../../output/yaml.ts';
import { toLabel } from '../../resources/names.ts';
import { directoryOf } from '../../specs/files.ts';
import { Findings } from '../../specs/findings.ts';
import { DEPLOYMENT_FILE, DEPLOYMENT_KIND, readSpecs } from '../../specs/read.ts';
import { directoryFlag } from './flags.ts';

const HEADER = '# The uid marks the objects that these specs own. With another, they would not know them again.\n';

const README = `The YAML files in this folder describe functions, their code and their triggers.

  isomer fn create --spec ...   adds to them, as do the other create commands
  isomer spec validate          checks them
  isomer spec apply --dry-run   shows what would change
  isomer spec apply --wait      makes the platform match them
  isomer spec destroy           deletes what they made
`;

export const init = command({
  name: 'init',
  summary: 'Start a spec directory',
  examples: ['spec init', 'spec init --name shop --specdir deploy/specs'],
  flags: {
    name: text('name', "the deployment's name (default: that of the folder above the spec directory)"),
    deployid: text('id', 'what marks the objects as its own (default: a UUID)', { aliases: ['id'] }),
    ...directoryFlag,
  },
  async run({ terminal }, flags) {
    const directory = directoryOf(flags);
    const file = join(directory, DEPLOYMENT_FILE);
    const read = () => readSpecs(flags, { namespace: 'default' }, new Findings());
    if (existsSync(file) || (existsSync(directory) && (await read()).deployment)) {
      throw new PlatformError('ALREADY_EXISTS', `${directory} is a spec directory already.`, {
        hint: 'Add to it with --spec, or choose another with --specdir.',
      });
    }
    const name = flags.name || toLabel(basename(resolve(directory, '..'))) || 'specs';
    const uid = flags.deployid || crypto.randomUUID();
    try {
      await mkdir(directory, { recursive: true });
      if (!existsSync(join(directory, 'README'))) await writeFile(join(directory, 'README'), README);
      await writeFile(file, HEADER + toYaml({ apiVersion: 'fission.io/v1', kind: DEPLOYMENT_KIND, name, uid }));
    } catch (cause) {
      const hint = 'Choose another folder with --specdir.';
      throw new PlatformError('UNWRITABLE', `Cannot write ${file} (${describeError(cause)}).`, { hint, cause });
    }
    terminal.result(`spec directory '${directory}' created`);
    terminal.progress('Add --spec to a create command to write its YAML there, then run `isomer spec apply`.');
  },
});
