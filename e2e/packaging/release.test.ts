// The release script packs for real. What would publish is replaced by programs that note their arguments.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { listImages, listLibraries } from '../../infra/artifacts.js';
import { checkout, launch, temporaryFolder, writeFiles } from '../workspace/sandbox.ts';

const { version } = JSON.parse(readFileSync(join(checkout, 'apps/cli/package.json'), 'utf8'));
const helm = execFileSync('sh', ['-c', 'command -v helm'], { encoding: 'utf8' }).trim();
const NOTE = '#!/bin/sh\necho "$(basename "$0") $*" >>"$CALLS"\n';

/** A copy of the checkout that has one more service and one more library, which nothing lists. */
const root = temporaryFolder();
beforeAll(() => {
  for (const path of [
    'apps',
    'packages',
    'infra',
    'scripts',
    'LICENSE',
    'package.json',
    'pnpm-workspace.yaml',
    'tsconfig.base.json',
  ]) {
    cpSync(join(checkout, path), join(root, path), {
      recursive: true,
      filter(source, destination) {
        // A CLI that runs meanwhile makes and renames files in its compile cache.
        if (!source.endsWith('node_modules')) return !/\/(test|compile-cache)$/.test(relative(checkout, source));
        symlinkSync(source, destination);
        return false;
      },
    });
  }
  symlinkSync(join(checkout, 'node_modules'), join(root, 'node_modules'));
  writeFiles(root, {
    'apps/later/package.json': JSON.stringify({ name: '@isomer/later', private: true }),
    'apps/later/src/main.ts': 'console.log("later");',
    'packages/extra/package.json': JSON.stringify({ name: '@isomer/extra', version }),
  });
});

async function release(...args) {
  const bin = temporaryFolder();
  writeFiles(bin, {
    calls: '',
    docker: NOTE,
    helm: `${NOTE}[ "$1" = push ] || exec '${helm}' "$@"`,
    // An earlier attempt got as far as one library.
    npm: `${NOTE}[ "$1" != view ] || { [ "$2" = @isomer/hmac-auth@${version} ] && echo ${version}; }`,
  });
  // Otherwise the script may put Node's own folder first, and with it the real npm.
  symlinkSync(process.execPath, join(bin, 'node'));
  const env = {
    ...process.env,
    PATH: `${bin}:${process.env.PATH}`,
    CALLS: join(bin, 'calls'),
    // The copy shares the checkout's node_modules.
    pnpm_config_verify_deps_before_run: 'false',
  };
  const outcome = await launch(join(root, 'scripts/release'), args, { cwd: root, env }).ended;
  const calls = readFileSync(env.CALLS, 'utf8').split('\n');
  return { ...outcome, callsTo: (command) => calls.filter((call) => call.startsWith(command)) };
}

test('a release publishes every image, the chart, and each library that is not yet published', async () => {
  const { code, stderr, callsTo } = await release('registry.invalid/Team', `v${version}`);
  expect({ code, stderr }).toMatchObject({ code: 0 });

  const images = listImages(root).map(({ name }) => name);
  expect(images).toEqual(expect.arrayContaining(['executor', 'fetcher', 'later', 'node-env', 'router', 'storage']));
  expect(images).not.toContain('cli');
  expect(callsTo('docker').map((call) => /--tag (\S+).* --push /.exec(call)?.[1])).toEqual(
    images.map((name) => `registry.invalid/team/isomer-${name}:${version}`),
  );
  expect(execFileSync(process.execPath, [join(root, 'dist/images/later/isomer/main.mjs')], { encoding: 'utf8' })).toBe(
    'later\n',
  );

  const chart = join(root, `dist/release/isomer-${version}.tgz`);
  expect(callsTo('helm push')).toEqual([`helm push ${chart} oci://registry.invalid/team/charts`]);
  const show = (part) => parse(execFileSync(helm, ['show', part, chart], { encoding: 'utf8' }));
  expect(show('values').repository).toBe('registry.invalid/team');
  expect(show('chart')).toMatchObject({ version, appVersion: version });

  const libraries = listLibraries(root).map(({ name }) => name);
  expect(libraries).toEqual(expect.arrayContaining(['extra', 'hmac-auth', 'http-mux']));
  const archives = callsTo('npm publish').map((call) => call.split(' ')[2]);
  expect(archives).toEqual(
    libraries
      .filter((name) => name !== 'hmac-auth')
      .map((name) => join(root, `dist/release/isomer-${name}-${version}.tgz`)),
  );
  expect(archives.filter((archive) => !existsSync(archive))).toEqual([]);
  expect(readdirSync(join(root, 'dist/release'))).toContain(`isomer-cli-${version}.tgz`);
}, 300_000);

test.each([
  ['registry.invalid/team', '99.0.0', `apps/cli/package.json has version ${version}. Set it to 99.0.0`],
  ['oci://registry.invalid/my team', version, 'is not a repository'],
])('%s at %s is refused before anything is published', async (repository, wanted, reason) => {
  const { code, stderr, callsTo } = await release(repository, wanted);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(reason) });
  expect([...callsTo('docker'), ...callsTo('helm'), ...callsTo('npm')]).toEqual([]);
});
