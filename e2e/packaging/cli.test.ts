import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { eventually } from '@isomer/service/testing';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { checkout, launch, temporaryFolder, writeFiles } from '../workspace/sandbox.ts';

const SLOW_MS = 600_000;

// The PATH from before ./dev added to it, so that the machine's own Node and npm are the ones on trial.
const PATH = process.env.ISOMER_USER_PATH ?? process.env.PATH;
// An empty cache makes this a first run: whatever the machine lacks is really fetched, and the CLI really built.
const userVariables = { ...process.env, PATH, NODE_OPTIONS: '', ISOMER_CACHE_DIR: temporaryFolder() };

async function run(program: string, args: string[], cwd: string, env = userVariables) {
  const { code, stdout, stderr } = await launch(program, args, { cwd, env }).ended;
  if (code !== 0) throw new Error(`${program} ${args.join(' ')} exited with ${code}:\n${stdout}${stderr}`);
  return stdout;
}

/** Returns the path of the installed command, and of its package. */
async function install(source: string, name: string, flags: string[]) {
  const folder = join(temporaryFolder(), 'with spaces');
  writeFiles(folder, { 'package.json': '{}' });
  await run('npm', ['install', '--no-audit', '--no-fund', '--prefix', folder, ...flags, source], folder);
  return flags.includes('--global')
    ? { isomer: join(folder, 'bin/isomer'), installed: join(folder, 'lib/node_modules', name) }
    : { isomer: join(folder, 'node_modules/.bin/isomer'), installed: join(folder, 'node_modules', name) };
}

async function expectToServe(isomer: string) {
  const cwd = temporaryFolder();
  const env = { ...userVariables, ISOMER_HOME: join(cwd, 'data'), KUBECONFIG: join(cwd, 'none') };
  cpSync(join(checkout, 'examples/hello.js'), join(cwd, 'hello.js'));

  expect(await run(isomer, ['--version'], cwd, env)).toMatch(/^\D*\d+\.\d+\.\d+\n$/);

  const platform = launch(isomer, ['up', '--port', '0'], { cwd, env });
  const endedEarly = platform.ended.then(({ stderr }) => Promise.reject(new Error(`isomer up ended:\n${stderr}`)));
  const status = await Promise.race([
    eventually(async () => JSON.parse(await run(isomer, ['status', '-o', 'json'], cwd, env)), 60_000),
    endedEarly,
  ]);
  expect(status.pid).toBe(platform.child.pid);

  const url = `${status.routerUrl}/hello`;
  expect(await run(isomer, ['deploy', 'hello.js'], cwd, env)).toContain(url);
  const response = await fetch(url);
  expect([response.status, await response.text()]).toEqual([200, 'Hello, world!\n']);

  platform.child.kill('SIGTERM');
  const { code, stderr } = await platform.ended;
  expect(code).toBe(0);
  expect(stderr).not.toMatch(/Warning/);
}

test(
  'the tarball installs with no dependencies, and serves a function',
  async () => {
    const tarball = (await run(join(checkout, 'dev'), ['pack', temporaryFolder()], checkout, process.env)).trim();
    const { isomer, installed } = await install(tarball, '@isomer/cli', ['--global', '--offline']);
    expect(readdirSync(installed).sort()).toEqual(['LICENSE', 'bin', 'dist', 'package.json']);
    const filesIn = (folder: string) =>
      readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => !name.includes('__pycache__'));
    expect(filesIn(join(installed, 'dist/runtime-python')).sort()).toEqual(
      [...filesIn(join(checkout, 'apps/runtime-python/src')), 'toolchain.sh'].sort(),
    );
    await expectToServe(isomer);
  },
  SLOW_MS,
);

describe('from a git URL', () => {
  let repository = '';

  // Made from the working tree, so that uncommitted changes are tested too.
  beforeAll(async () => {
    repository = join(temporaryFolder(), 'isomer');
    const listed = await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], checkout);
    for (const file of listed.split('\0').filter((file) => file && existsSync(join(checkout, file)))) {
      cpSync(join(checkout, file), join(repository, file));
    }
    const settings = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
    for (const args of [['init'], ['add', '--all'], ['commit', '--no-verify', '--message', 'Snapshot']]) {
      await run('git', [...settings, ...args], repository);
    }
  });

  test.each([[['--global']], [['--global', '--install-links']], [['--save']]])(
    'installed with %j, it builds from the locked versions and serves a function',
    async (flags) => {
      const { isomer, installed } = await install(`git+${pathToFileURL(repository)}`, 'isomer-workspace', flags);
      const lockfile = (folder: string) => readFileSync(join(folder, 'pnpm-lock.yaml'), 'utf8');
      expect(lockfile(installed)).toBe(lockfile(repository));

      await expectToServe(isomer);
      expect(existsSync(join(installed, 'node_modules'))).toBe(false);
    },
    SLOW_MS,
  );
});
