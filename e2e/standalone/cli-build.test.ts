import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { fakeMachine, fakeNode } from '../workspace/fake-machine.ts';
import { writeFiles } from '../workspace/sandbox.ts';

test("a build shows its tools' output only when it fails", async () => {
  const { dev, machine } = fakeMachine({ node: fakeNode('24.1.0') });
  writeFiles(machine, { 'fail-turbo': '' });
  expect(await dev('build').ended).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/chatter from turbo\nisomer: The build failed/),
  });
  rmSync(join(machine, 'fail-turbo'));
  expect(await dev('build').ended).toMatchObject({ code: 0, stdout: '', stderr: 'isomer: Building.\n' });
});
