import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { checkout, launch, temporaryFolder, writeFiles } from './sandbox.ts';

/** All that the launchers may assume a machine has, besides a way to lock a file. */
const BASICS = 'sh cat chmod cksum cp find grep mkdir mv readlink rm sed sleep sort tr'.split(' ');
const PNPM_VERSION = '12.0.0';

function realProgram(name: string) {
  const found = process.env.PATH?.split(delimiter)
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
  if (!found) throw new Error(`These tests need ${name} on PATH.`);
  return found;
}

/** A fake notes each call. It stalls while the machine has a file `stall-NAME`, and fails while it has `fail-NAME`. */
const fake = (name: string, body: string) => `#!/bin/sh
echo "${name} $*" >>"$MACHINE/calls"
echo "chatter from ${name}"
while [ -f "$MACHINE/stall-${name}" ]; do sleep 0.05; done
[ ! -f "$MACHINE/fail-${name}" ] || exit 1
${body}
`;

/** The real Node, under any version number. It makes snapshots, which is slow, only on a machine with that file. */
export const fakeNode = (version: string) => `#!/bin/sh
[ "$1" != --version ] || { echo v${version}; exit; }
[ "$2" != --build-snapshot ] || { echo "node snapshot" >>"$MACHINE/calls" && [ -f "$MACHINE/snapshots" ]; } || exit
FAKE_NODE=${version} exec '${process.execPath}' "$@"
`;

export const fakeConda = (name: string) =>
  fake(
    name,
    `while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2/bin" && cp "$MACHINE/spare/node" "$2/bin/node" && cp "$MACHINE/spare/node" "$2/bin/kubectl"`,
  );

const pnpm = fake('pnpm', 'mkdir -p node_modules/.bin && cp "$MACHINE/spare/turbo" node_modules/.bin/turbo').replace(
  '\n',
  `\n[ "$1" != --version ] || { echo ${PNPM_VERSION}; exit; }\n`,
);
const turbo = fake('turbo', 'rm -rf apps/cli/dist && cp -R apps/cli/src apps/cli/dist');

/**
 * Says how it was run. As `up`, it is slow to start: it counts as running only once `status` has failed. It stays until
 * SIGTERM, and then reads its runtime as a platform would.
 */
const cli = `import { existsSync, readFileSync, writeFileSync } from 'node:fs';
const args = process.argv.slice(2);
process.emitWarning('Unstable', 'ExperimentalWarning');
if (args[0] === 'up') {
  setInterval(() => existsSync('refused') && writeFileSync('running', ''), 20);
  process.on('SIGTERM', () => {
    console.log(readFileSync(import.meta.dirname + '/runtime-node.js', 'utf8'));
    process.exit(0);
  });
}
if (args[0] === 'status' && !existsSync('running')) {
  writeFileSync('refused', '');
  process.exit(1);
}
const { pid, execArgv } = process;
console.log(JSON.stringify({ args, cwd: process.cwd(), pid, execArgv, node: process.env.FAKE_NODE }));
process.exitCode = args[0] === 'fail' ? 7 : 0;
`;

/** The real launchers around a tiny project, with a PATH that holds only the basics and `programs`. */
export function fakeMachine(programs: Record<string, string>, lockProgram = 'perl') {
  const machine = join(temporaryFolder(), 'with some spaces');
  const [root, bin, cwd] = ['check out', 'bin', 'elsewhere'].map((name) => join(machine, name));
  for (const path of ['dev', 'scripts', 'apps/cli/bin']) {
    cpSync(join(checkout, path), join(root, path), { recursive: true });
  }
  writeFiles(machine, { calls: '', 'spare/node': fakeNode('24.99.0'), 'spare/turbo': turbo });
  writeFiles(bin, { pnpm, ...programs });
  for (const name of [...BASICS, lockProgram]) symlinkSync(realProgram(name), join(bin, name));
  writeFiles(root, {
    'package.json': JSON.stringify({ type: 'module', packageManager: `pnpm@${PNPM_VERSION}` }, null, 2),
    'pnpm-lock.yaml': '',
    'pnpm-workspace.yaml': '',
    'tsconfig.base.json': '{}',
    'e2e/package.json': '{}',
    'apps/cli/package.json': '{ "type": "module" }',
    'apps/cli/build.js': '',
    'apps/builder/recipes/node.sh': '',
    'apps/console/scripts/build-web.js': '',
    'apps/console/web/main.tsx': '',
    'apps/cli/src/main.js': cli,
    'apps/cli/src/runtime-node.js': 'first runtime',
    'apps/cli/dist/main.js': cli,
    'packages/one/package.json': '{}',
    'packages/one/src/index.ts': 'one',
  });
  mkdirSync(cwd);
  const env = { PATH: bin, HOME: join(machine, 'home'), MACHINE: machine };
  const start = (program: string, args: string[] = [], variables = {}) =>
    launch(program, args, { cwd, env: { ...env, ...variables } });
  const calls = () => readFileSync(join(machine, 'calls'), 'utf8').split('\n').filter(Boolean);
  const callsTo = (name: string) => calls().filter((call) => call.startsWith(`${name} `));
  return { machine, root, bin, cwd, start, callsTo, dev: (...args: string[]) => start(join(root, 'dev'), args) };
}
