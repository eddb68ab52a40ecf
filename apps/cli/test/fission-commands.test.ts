import { readFile } from 'node:fs/promises';
import { expect, test } from '@jest/globals';
import { REFERENCE_FILE, renderReference } from '../scripts/reference.ts';
import { commands } from '../src/commands/index.ts';
import { flagSpelled, positionAfter } from '../src/completion/position.ts';
import { globalFlags } from '../src/global-flags.ts';
import { FISSION_COMMANDS, FISSION_GLOBAL_FLAGS } from './fission-commands.ts';
import { isomer } from './support.ts';

const wordsOf = (text) => text.split(/\s+/).filter(Boolean);

const lines = Object.entries(FISSION_COMMANDS).flatMap(([groups, verbs]) =>
  Object.entries(verbs).flatMap(([names, flags]) =>
    groups.split('/').flatMap((group) => names.split('/').map((name) => [wordsOf(`${group} ${name}`), wordsOf(flags)])),
  ),
);

test("each of Fission's commands takes all its flags, or is refused with an alternative", async () => {
  const faults = [];
  for (const [words, flags] of lines) {
    const position = await positionAfter(words, commands, globalFlags);
    if (position.path.length < words.length) {
      const { stderr } = await isomer(words);
      if (!/^error: There is no command .*`/s.test(stderr)) faults.push(`${words.join(' ')}: ${stderr}`);
      continue;
    }
    for (const name of [...flags, ...wordsOf(FISSION_GLOBAL_FLAGS)]) {
      const spelling = name.length === 1 ? `-${name}` : `--${name}`;
      if (!flagSpelled(position.flags, spelling)) faults.push(`${words.join(' ')} ${spelling}`);
    }
  }
  expect(faults).toEqual([]);
});

test('the reference is as `node apps/cli/scripts/generate.ts` writes it', async () => {
  expect(await readFile(REFERENCE_FILE, 'utf8')).toBe(await renderReference());
});
