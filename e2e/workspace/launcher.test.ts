import { existsSync, readdirSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '@isomer/service/testing';
import { describe, expect, test } from '@jest/globals';
import { fakeConda, fakeMachine, fakeNode } from './fake-machine.ts';
import { writeFiles } from './sandbox.ts';

const recent = { node: fakeNode('24.1.0') };
const outdated = { node: fakeNode('20.20.2') };

describe.each([
  ['./dev', 'dev', ['isomer']],
  ['the installed CLI', 'apps/cli/bin/isomer', []],
])('%s', (_, launcher, prefix) => {
  /** Started through a link, as npm installs it. */
  function on(programs: Record<string, string>) {
    const machine = fakeMachine(programs);
    const link = join(machine.bin, 'link');
    symlinkSync(join(machine.root, launcher), link);
    const isomer = (args: string[] = [], variables = {}) => machine.start(link, [...prefix, ...args], variables);
    return { ...machine, isomer };
  }

  test.each(['24.1.0', '100.0.0'])('uses Node %s from PATH, and fetches nothing', async (version) => {
    const { isomer, callsTo } = on({ node: fakeNode(version), micromamba: fakeConda('micromamba') });
    expect(JSON.parse((await isomer().ended).stdout).node).toBe(version);
    expect([...callsTo('micromamba'), ...callsTo('node')]).toEqual([]);
  });

  test.each([
    ['micromamba', outdated],
    ['mamba', {}],
    ['conda', { node: '#!/bin/sh\necho "No version is set" >&2; exit 126' }],
  ])('fetches Node 24 once with %s, and says so', async (tool, node) => {
    const { isomer, callsTo, machine, bin } = on({ ...node, [tool]: fakeConda(tool) });
    const first = await isomer().ended;
    expect(JSON.parse(first.stdout).node).toBe('24.99.0');
    expect(first.stderr).toContain(`Fetching Node.js 24 from conda-forge with ${tool}`);
    const folder = join(machine, 'home/.cache/isomer/node-24');
    expect(callsTo(tool)).toEqual([
      `${tool} create --yes --quiet --override-channels --channel conda-forge --prefix ${folder} nodejs=24`,
    ]);

    rmSync(join(bin, tool));
    expect(await isomer().ended).toMatchObject({ code: 0, stderr: '' });
  });

  test.each([
    ['starts from its snapshot', { snapshots: '' }, 1],
    ['does without a snapshot that cannot be made', {}, 0],
  ])('a fetched Node %s, and tries to make it once', async (_, files, count) => {
    const { isomer, callsTo, machine } = on({ ...outdated, conda: fakeConda('conda') });
    writeFiles(machine, files);
    for (let run = 0; run < 2; run++) {
      const { execArgv } = JSON.parse((await isomer().ended).stdout);
      expect(execArgv.filter((flag) => flag.startsWith('--snapshot-blob='))).toHaveLength(count);
    }
    expect(callsTo('node')).toEqual(['node snapshot']);
  });

  test('says in one line what to install when it can do neither', async () => {
    expect(await on(outdated).isomer().ended).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(/^isomer: Install Node\.js 24 .*micromamba, mamba or conda.*\n$/),
    });
  });

  test('fetches again after a fetch that failed or was killed', async () => {
    const { isomer, callsTo, machine } = on({ ...outdated, conda: fakeConda('conda') });
    writeFiles(machine, { 'fail-conda': '' });
    expect(await isomer().ended).toMatchObject({ code: 1, stderr: expect.stringContaining('could not fetch Node.js') });

    writeFiles(machine, { 'stall-conda': '' });
    const killed = isomer();
    await eventually(() => expect(callsTo('conda')).toHaveLength(2));
    writeFiles(machine, { 'home/.cache/isomer/node-24/bin/node': 'half of a program' });
    killed.killGroup();
    await killed.ended;

    for (const file of ['fail-conda', 'stall-conda']) rmSync(join(machine, file));
    expect(JSON.parse((await isomer().ended).stdout).node).toBe('24.99.0');
  });

  test('names the setting to change when it cannot write to its cache', async () => {
    const { isomer, machine } = on({ ...outdated, conda: fakeConda('conda') });
    const { code, stderr } = await isomer([], { ISOMER_CACHE_DIR: join(machine, 'calls/cache') }).ended;
    expect([code, stderr]).toEqual([1, expect.stringMatching(/Cannot write to .*Set ISOMER_CACHE_DIR/)]);
  });

  test('becomes the CLI, with the same pid, folder, arguments and exit code, and no warning', async () => {
    const { isomer, cwd } = on(recent);
    const args = ['fail', 'two words', '', '*', '$HOME'];
    const { child, ended } = isomer(args);
    const { code, stdout, stderr } = await ended;
    expect(JSON.parse(stdout)).toMatchObject({ args, cwd, pid: child.pid });
    expect(code).toBe(7);
    expect(stderr).not.toContain('Warning');
  });
});

describe('./dev', () => {
  test('installs and builds only after a change that calls for it', async () => {
    const { dev, callsTo, root } = fakeMachine(recent);
    async function countsAfter(change: () => void) {
      change();
      expect(await dev('build').ended).toMatchObject({ code: 0, stdout: '' });
      return { installs: callsTo('pnpm').length, builds: callsTo('turbo').length };
    }
    const write = (path: string, text: string) => () => {
      writeFiles(root, { [path]: text });
      utimesSync(join(root, path), 0, 0);
    };
    const remove = (path: string) => () => rmSync(join(root, path), { recursive: true });

    expect(await countsAfter(() => {})).toEqual({ installs: 1, builds: 1 });
    expect(await countsAfter(write('packages/one/test/a.test.ts', ''))).toEqual({ installs: 1, builds: 1 });
    expect(await countsAfter(write('packages/one/src/index.ts', 'two'))).toEqual({ installs: 1, builds: 2 });
    expect(await countsAfter(write('packages/one/src/new file.ts', ''))).toEqual({ installs: 1, builds: 3 });
    expect(await countsAfter(remove('packages/one/src/new file.ts'))).toEqual({ installs: 1, builds: 4 });
    expect(await countsAfter(remove('apps/cli/dist'))).toEqual({ installs: 1, builds: 5 });
    expect(await countsAfter(remove('node_modules'))).toEqual({ installs: 2, builds: 5 });
    expect(await countsAfter(write('pnpm-lock.yaml', 'newer'))).toEqual({ installs: 3, builds: 6 });
    expect(await countsAfter(write('apps/builder/recipes/node.sh', 'new'))).toEqual({ installs: 3, builds: 7 });
    expect(await countsAfter(write('apps/runtime-node/bundled-libraries.js', ''))).toEqual({ installs: 3, builds: 8 });
  });

  const locks = process.platform === 'linux' ? ['flock', 'perl'] : ['perl'];
  test.each(locks)('two commands on a fresh clone share one install and one build, with %s', async (lock) => {
    const { dev, callsTo, machine } = fakeMachine(recent, lock);
    writeFiles(machine, { 'stall-pnpm': '' });
    const both = [dev('isomer', 'a'), dev('isomer', 'b')];
    await eventually(() => expect(both.map(({ output }) => output.stderr).join()).toContain('Waiting for another'));
    rmSync(join(machine, 'stall-pnpm'));

    const results = await Promise.all(both.map(({ ended }) => ended));
    expect(results.map(({ stdout }) => JSON.parse(stdout).args)).toEqual([['a'], ['b']]);
    expect([callsTo('pnpm').length, callsTo('turbo').length]).toEqual([1, 1]);
  });

  test.each(['pnpm', 'turbo'])('a run of %s that was killed, or that failed, is done again', async (tool) => {
    const { dev, callsTo, machine } = fakeMachine(recent);
    writeFiles(machine, { [`stall-${tool}`]: '', [`fail-${tool}`]: '' });
    const killed = dev('isomer');
    await eventually(() => expect(callsTo(tool)).toHaveLength(1));
    killed.killGroup();
    await killed.ended;

    rmSync(join(machine, `stall-${tool}`));
    expect(await dev('isomer').ended).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('above') });
    rmSync(join(machine, `fail-${tool}`));
    expect(await dev('isomer').ended).toMatchObject({ code: 0 });
    expect(callsTo(tool)).toHaveLength(3);
  });

  test('a running platform keeps its own build through later ones, and gets its signals', async () => {
    const { dev, root } = fakeMachine(recent);
    const rebuild = (runtime: string) => {
      writeFiles(root, { 'apps/cli/src/runtime-node.js': runtime });
      return dev('build').ended;
    };
    const platform = dev('up', '--port', '0');
    await eventually(() => expect(platform.output.stdout).toContain('["up","--port","0"]'));
    await rebuild('second runtime');
    await rebuild('third runtime');

    platform.child.kill('SIGTERM');
    expect(await platform.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('first runtime') });
    await rebuild('fourth runtime');
    expect(readdirSync(join(root, '.toolchain/builds'))).toHaveLength(1);
  });

  test('a command that follows `./dev up &` at once waits for that platform, and no other does', async () => {
    const { dev, start, root, machine } = fakeMachine(recent);
    writeFiles(machine, { 'stall-pnpm': '' });
    const platform = dev('up');
    await eventually(() => expect(platform.output.stderr).toContain('Installing'));
    const forAnother = start(join(root, 'dev'), ['isomer', 'deploy'], { ISOMER_HOME: machine });
    rmSync(join(machine, 'stall-pnpm'));
    expect(await forAnother.ended).toMatchObject({ code: 0 });
    expect(existsSync(join(machine, 'elsewhere/refused'))).toBe(false);

    expect(await dev('isomer', 'status').ended).toMatchObject({ code: 0 });
    platform.killGroup();
  });

  test("test fetches kubectl if it is missing, and passes on jest's arguments", async () => {
    const { dev, callsTo, root, machine } = fakeMachine({ ...recent, conda: fakeConda('conda') });
    const jest = 'console.log(JSON.stringify([process.env.PATH.split(":")[0], ...process.argv.slice(2)]))';
    writeFiles(root, { 'node_modules/jest/bin/jest.js': jest });
    expect(JSON.parse((await dev('test', '-t', 'two words').ended).stdout)).toEqual([
      join(machine, 'home/.cache/isomer/kubectl/bin'),
      ...['-t', 'two words', '--selectProjects', 'unit', 'standalone'],
    ]);
    expect(callsTo('conda')).toEqual([expect.stringContaining('kubernetes-client')]);
  });

  test('bench says in one line what to install', async () => {
    expect(await fakeMachine(recent).dev('bench').ended).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^isomer: The benchmark needs nginx and wrk.*\n$/),
    });
  });

  test('help and mistakes need no Node, and change nothing', async () => {
    const { dev, root } = fakeMachine({});
    expect(await dev().ended).toMatchObject({ code: 0, stdout: expect.stringContaining('Usage: ./dev') });
    expect(await dev('deploy').ended).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('./dev isomer deploy'),
    });
    expect(existsSync(join(root, '.toolchain'))).toBe(false);
  });
});
