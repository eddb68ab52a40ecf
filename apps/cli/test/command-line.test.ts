import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, test } from '@jest/globals';
import { absent } from '../src/commands/absent.ts';
import { commands } from '../src/commands/index.ts';
import { parseCommandLine } from '../src/framework/parser.ts';
import { globalFlags } from '../src/global-flags.ts';
import { Terminal } from '../src/output/terminal.ts';
import { requestedKind } from '../src/target/choose.ts';
import { listOf, startMockCluster } from './mock-cluster.ts';
import { capture, folderWith, isomer } from './support.ts';

function parse(args, known = commands) {
  const terminal = new Terminal({ stdin: Readable.from([]), stdout: capture(), stderr: capture() });
  return parseCommandLine({ summary: '', version: '1', examples: [], globalFlags, commands: known }, args, terminal);
}

const valuesOf = async (line) => (await parse(line.split(' '))).values;

const actionsIn = (path, body) =>
  body.commands?.flatMap((child) => actionsIn([...path, child.name], child)) ?? [{ path, body }];

async function everyAction() {
  return (await Promise.all(commands.map(async ({ name, load }) => actionsIn([name], await load())))).flat();
}

test('every command has examples in its help, and each example is a valid command line', async () => {
  const actions = await everyAction();
  expect(actions.length).toBeGreaterThan(35);
  for (const { path, body } of actions) {
    const help = await isomer([...path, '--help']);
    expect(help).toMatchObject({ code: 0, stdout: expect.stringContaining(`Examples:\n  isomer ${body.examples[0]}`) });
    for (const example of body.examples) {
      const words = example.split(' < ')[0].match(/'[^']*'|"[^"]*"|\S+/g);
      const invocation = await parse(words.map((word) => word.replace(/^['"]|['"]$/g, '')));
      expect([example, typeof invocation]).toEqual([example, 'object']);
    }
  }
});

test('only the command that is named gets loaded', async () => {
  const loaded = [];
  const counting = commands.map((entry) => ({ ...entry, load: () => loaded.push(entry.name) && entry.load() }));
  await parse(['--help'], counting);
  await parse(['fn', 'list'], counting);
  expect(loaded).toEqual(['function']);
});

test.each([
  ['fn update --name a --rpp 5 --con=2 --ft 9', { requestsperpod: 5, concurrency: 2, fntimeout: 9 }],
  ['fn update --name a --yolo --streaming=false -f=0', { onceonly: true, streaming: false, force: false }],
  ['fn update --name a --streaming --streaming=False', { streaming: false }],
  [
    'fn update --name a -e A=b=c -e=B= --secret x,y --secret z',
    {
      'env-var': [
        { name: 'A', value: 'b=c' },
        { name: 'B', value: '' },
      ],
      secret: ['x', 'y', 'z'],
    },
  ],
  ['-n team fn list', { namespace: 'team' }],
  ['fn -n=team list -A', { namespace: 'team', 'all-namespaces': true }],
  ['fn list -nteam -ojson', { namespace: 'team', output: 'json' }],
  ['fn list --fns team --envns team', { fnNamespace: 'team' }],
  ['fn log --name a -fd', { follow: true, detail: true }],
  ['fn test --name a -b --fns=x -t 1m30s', { body: '--fns=x', timeout: 90_000 }],
  ['fn test --name a -b -v --method post', { body: '-v', method: 'POST' }],
  ['fn logs -f hello', { name: 'hello', follow: true }],
  ['route delete hello', { name: 'hello' }],
  ['pkg delete hello', { name: 'hello' }],
  ['secret create db --from-literal A=b=c', { name: 'db', 'from-literal': [['A', 'b=c']] }],
  ['ht update --name a --method get,Post --method GET', { method: ['GET', 'POST'] }],
])('%s', async (line, expected) => {
  expect(await valuesOf(line)).toMatchObject(expected);
});

test('a switch leaves the word after it alone, and -- ends the flags', async () => {
  expect((await parse(['deploy', '--watch', 'false'])).operands).toEqual(['false']);
  expect((await parse(['deploy', '--', '--watch'])).operands).toEqual(['--watch']);
});

test.each(['secret set db A=b C', 'secret set --name db A=b C', 'secret set A=b C --name=db'])(
  'the name is taken from the operands only if no flag gives it: %s',
  async (line) => {
    expect(await parse(line.split(' '))).toMatchObject({ values: { name: 'db' }, operands: ['A=b', 'C'] });
  },
);

test('no real command is listed as absent, and the commands that those hints name exist', async () => {
  const real = commands.flatMap(({ name, aliases = [] }) => [name, ...aliases]);
  expect(real.filter((name) => name in absent)).toEqual([]);
  const named = Object.values(absent).flatMap((hint) => [...hint.matchAll(/`isomer ([^`]+)`/g)]);
  expect(named.length).toBeGreaterThan(5);
  for (const [, line] of named) expect([line, typeof (await parse(line.split(' ')))]).toEqual([line, 'object']);
});

test.each([
  ['logs hello -f', 'Use `isomer fn logs NAME`.'],
  ['workflow history a', 'Use `isomer wf runs history RUN`.'],
  ['fn update --name a --streaming false', "unexpected argument 'false'"],
  ['fn delete a b', 'too many arguments'],
  ['secret set A=b', 'name comes first'],
  ['secret create generic db --from-literal A=b', 'Leave out "generic"'],
  ['deploy a.js --env A=b', 'Set a variable with -e'],
  ['fn update a --env A=b', 'Set a variable with -e'],
  ['deploy a.js --url /a --keepprefix', 'do not go together'],
  ['fn lsit', 'Did you mean list?'],
  ['fn get', "required option '--name <name>' not specified"],
  ['fn get --name', 'argument missing'],
  ['fn update --name a --ft 5s', '--fntimeout: Expected a whole number from 1'],
  ['fn update --name a --streaming=maybe', '--streaming: Expected true or false.'],
  ['fn list -o xml', 'Expected one of: json, yaml, wide.'],
  ['fn list --fns a --envns b', 'share one namespace'],
  ['fn create --name a --state-ttl 2d', '--state-ttl: Expected a duration'],
  ['fn test a --dedup-key k', 'Add --async.'],
  ['fn result', "required option '--id <id>' not specified"],
  ['fn dlq redrive', 'Give --id or --all.'],
  ['fn dlq redrive x --all', 'do not go together'],
  ['fn dlq purge --name=', 'not a valid name'],
  ['fn dlq purge a --queue mq-egress-statestore', '--name selects'],
  ['fn state get a --key ..', 'Give it a prefix.'],
  ['deploy a.js --private --invocation-mode async', 'do not go together'],
  ['fn wait --name a --for Ready', 'condition=Ready'],
  ['fn test --name a -H nocolon', 'Expected "Name: value"'],
  ['up --port 70000', 'from 0 to 65535'],
  ['fn list', 'no kubeconfig for a cluster. Start it with `isomer up`.'],
  ['fn list --target cluster', 'Pass --kubeconfig'],
  ['status -o json', 'Isomer is not running'],
  ['deploy missing.js', 'Cannot read missing.js: it does not exist.'],
])('%s fails and says why', async (line, message) => {
  const { code, stdout, stderr } = await isomer(line);
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test('a stack appears with -v 2', async () => {
  expect((await isomer('fn list -v 2')).stderr).toMatch(/^\s+at /m);
});

test('a value that fails to parse is not repeated', async () => {
  const { stderr } = await isomer('deploy a.js -e hunter2');
  expect(stderr).toBe('error: --env-var: Expected KEY=VALUE.\n');
});

test('hints and examples are spelled as the launcher asks', async () => {
  const variables = { ISOMER_COMMAND: './dev isomer' };
  expect((await isomer('status', variables)).stderr).toContain('`./dev isomer up`');
  expect((await isomer('--help', variables)).stdout).toContain('  ./dev isomer deploy hello.js');
});

test('the version is printed even with no platform', async () => {
  expect((await isomer('--version')).stdout).toBe('1.2.3\n');
  const { code, stdout, stderr } = await isomer('version -o json');
  expect([code, JSON.parse(stdout)]).toEqual([0, { client: '1.2.3' }]);
  expect(stderr).toContain('not running');
});

test.each([
  [{}, {}, undefined],
  [{}, { ISOMER_TARGET: 'Cluster' }, 'cluster'],
  [{ target: 'standalone' }, { ISOMER_TARGET: 'cluster' }, 'standalone'],
  [{ 'data-dir': 'x' }, { ISOMER_TARGET: 'cluster' }, 'standalone'],
  [{ 'kube-context': 'prod' }, { ISOMER_TARGET: 'standalone' }, 'cluster'],
  [{ kubeconfig: 'file' }, {}, 'cluster'],
])('flags %j and variables %j ask for %s', (flags, variables, kind) => {
  expect(requestedKind(flags, variables)).toBe(kind);
});

test('contradictory or unknown targets are refused', () => {
  expect(() => requestedKind({ target: 'standalone', kubeconfig: 'x' }, {})).toThrow('does not go with');
  expect(() => requestedKind({}, { ISOMER_TARGET: 'prod' })).toThrow('ISOMER_TARGET is "prod"');
});

test.each([
  [{ 'main.go': 'x' }, 'main.go', '.js .mjs .cjs .ts .mts .cts'],
  [{ 'fn.yaml': 'x' }, 'fn.yaml', 'kubectl apply'],
  [{ 'code.zip': 'x' }, 'code.zip', 'unzipped folder'],
  [{ '函数.js': 'x' }, '函数.js', '--name'],
])('deploying %j is refused', async (files, path, message) => {
  const { code, stderr } = await isomer(['deploy', join(folderWith(files), path)]);
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
});

test('--ignorenotfound covers the keys of a secret that does not exist', async () => {
  const cluster = await startMockCluster(({ path }) => (path.endsWith('/secrets') ? listOf([]) : undefined));
  try {
    expect(await cluster.run('secret rm db KEY --ignorenotfound')).toMatchObject({ code: 0, stdout: '' });
    expect(await cluster.run('secret rm db KEY')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('not found'),
    });
  } finally {
    await cluster.close();
  }
});
