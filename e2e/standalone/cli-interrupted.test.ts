import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { replying, User } from './cli-support.ts';

const user = new User();
let platform: Awaited<ReturnType<User['up']>>;
beforeAll(async () => {
  user.write({ 'hello.js': replying("'hello'") });
  platform = await user.up();
});
afterAll(() => user.leave());

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'] as const)(
  '%s ends a deploy and leaves no copy of the code',
  async (signal) => {
    const [TMPDIR, envFile] = [join(user.folder, `tmp-${signal}`), join(user.folder, `${signal}.env`)];
    mkdirSync(TMPDIR);
    // The deploy reads its env file after copying the code, and a pipe holds it there.
    execFileSync('mkfifo', [envFile]);
    const { child, ended } = user.start(['deploy', 'hello.js', '--env-file', envFile], { variables: { TMPDIR } });
    const writer = await open(envFile, 'w');
    expect(readdirSync(TMPDIR)).toHaveLength(1);

    child.kill(signal);
    await ended;
    await writer.close();
    expect([child.signalCode, readdirSync(TMPDIR)]).toEqual([signal, []]);
  },
);

test('a deploy with nowhere to put its copy names the variable to set', async () => {
  const result = await user.run('deploy hello.js', { variables: { TMPDIR: join(user.folder, 'absent') } });
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('Set TMPDIR') });
});

test('a deploy whose platform is killed says so, and how to go on', async () => {
  const loading = join(user.folder, 'loading');
  user.write({
    'stuck.mjs': `(await import('node:fs')).writeFileSync(${JSON.stringify(loading)}, ''); await new Promise(() => {});`,
  });
  const { ended } = user.start('deploy stuck.mjs');
  await eventually(() => expect(existsSync(loading)).toBe(true), 30_000);
  platform.child.kill('SIGKILL');
  expect(await ended).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('has stopped. Start it with `isomer up`, and run the command again.'),
  });
});
