import { readFileSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { decodeText } from '../src/input/text.ts';
import { parseDocuments } from '../src/specs/documents.ts';
import { Findings } from '../src/specs/findings.ts';
import { archive, environment, fn, object, pkg, project, read, route, yamlOf } from './spec-support.ts';
import { isomer } from './support.ts';

async function validate(files) {
  const specdir = project(files);
  const { code, stdout, stderr } = await isomer(`spec validate --offline --specdir ${specdir}`);
  return { code, stdout, lines: stderr.replaceAll(`${specdir}/`, '').split('\n').filter(Boolean) };
}

test("a trigger's workflow is looked for among the Workflows, and applied before it", async () => {
  const order = object('Workflow', 'order', { startAt: 'done', states: { done: { type: 'Succeed' } } });
  const files = { 'specs/a.yaml': yamlOf(route('a', { type: 'workflow', name: 'order' }), order) };
  expect((await validate(files)).code).toBe(0);
  expect((await read(project(files))).stored.map(({ kind }) => kind)).toEqual(['Workflow', 'HTTPTrigger']);
  const wrong = yamlOf(
    order,
    route('a', { type: 'workflow', name: 'other' }),
    route('b', { type: 'name', name: 'order' }),
  );
  expect((await validate({ 'specs/a.yaml': wrong })).lines.join()).toMatch(
    /names Workflow "other".*names Function "order"/,
  );
});

test('every problem is reported at once, each where it is, with near names', async () => {
  const { code, lines } = await validate({
    'hello.js': 'code',
    'specs/a.yaml': yamlOf(environment, archive('code', 'helo.js'), pkg('code'), fn('hello', 'cod', { concurency: 1 })),
    'specs/b.yaml': 'kind: Function\nmetadata:\n  name: a\n name: b\n---\nkind: Functon\n---\nkind: Deployment\n',
    'specs/c.yaml': yamlOf(
      route('a', { type: 'name', name: 'hallo' }),
      object('TimeTrigger', 'tick', { cron: '61 * * * *', functionref: { type: 'name', name: 'hello' } }),
      fn('slow', 'code', { functionTimeout: 'long' }),
      route('b', { type: 'name', name: 'slow' }),
      environment,
    ),
    'specs/d.yaml': Buffer.from('# fine\n# caf\xe9\n', 'latin1'),
  });
  expect(code).toBe(1);
  expect(lines).toEqual(
    [
      /^a.yaml:13:5: error: Nothing matches "helo.js" in .* Did you mean "hello.js"\?$/,
      /^a.yaml:35:7: error: Function default\/hello names Package "cod", .* Did you mean "code"\?$/,
      /^a.yaml:36:3: warning: spec.concurency is not a known field, .* Did you mean "concurrency"\?$/,
      /^b.yaml:4:1: error: This is not valid YAML/,
      /^b.yaml:6:1: error: There is no kind "Functon". Did you mean "Function"\?$/,
      /^b.yaml:8:1: warning: Specs have no kind "Deployment"/,
      /^c.yaml:9:5: error: HTTPTrigger default\/a names Function "hallo", .* Did you mean "hello"\?$/,
      /^c.yaml:16:3: error: TimeTrigger "tick": spec.cron is no schedule/,
      /^c.yaml:31:3: error: Function "slow": spec.functionTimeout must be a whole number/,
      /^c.yaml:46:3: error: Environment default\/node is also at a.yaml:1:1/,
      /^d.yaml:2:1: error: this is not UTF-8/,
      /^error: The specs have 9 errors/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test('a value that YAML swallows is pointed out, and not quoted', async () => {
  const values = '  a: #hunter2\n  b: &hunter3\n  c: ""\n';
  const { code, lines } = await validate({
    'specs/a.yaml': `kind: Secret\nmetadata: {name: db}\nstringData:\n${values}`,
    'specs/b.yaml': 'kind: ConfigMap\nmetadata: {name: theme}\ndata:\n  color: #fff\n',
  });
  expect(code).toBe(0);
  expect(lines.filter((line) => line.includes('warning:'))).toEqual(
    [/^a.yaml:4:3: .*stringData.a has no value/, /^a.yaml:5:3: .*stringData.b/, /^b.yaml:4:3: .*data.color/].map(
      (pattern) => expect.stringMatching(pattern),
    ),
  );
  expect(lines.join()).not.toContain('hunter');
});

test("what Fission's CLI forgives is read as it reads it", async () => {
  const { stored, findings } = await read(
    project({
      'specs/OLD.YAML': `
apiVersion: fission.io/v1
kind: Package
metadata: {creationTimestamp: null, name: code, resourceVersion: "7", uid: x}
spec:
  deployment: {checksum: {}}
  environment: {name: node, namespace: ""}
  source: {checksum: {}, type: url, url: "https://example.com/a.zip"}
status: {buildstatus: pending, lastUpdateTimestamp: null}
------
kind: Environment
metadata: {name: node, labels: {release: 1.10}}
spec:
  Version: 2
  keeparchive: yes
  allowedFunctionsPerContainer: ""
  resources: {limits: {cpu: 0.5}}
  runtime:
    image: node-env
    container: {env: [{name: PORT, value: 80}]}
    podspec: {volumes: [{name: v, configMap: {name: c, defaultMode: 0644}}]}
---
kind: List
items:
- kind: ConfigMap
  metadata: &named {name: c}
  data:
    front: |
      ---
      title: x
      ---
    empty:
- kind: FunctionAlias
  metadata: {<<: *named}
  spec: {functionName: f, version: f-v1}
`,
    }),
  );
  expect(findings).toMatchObject([{ severity: 'warning', message: expect.stringContaining('data.empty') }]);
  const [config, env, code, alias] = stored;
  expect(config.data).toEqual({ front: '---\ntitle: x\n---\n', empty: '' });
  expect(env.metadata.labels).toEqual({ release: '1.10' });
  expect(env.spec).toMatchObject({ version: 2, keeparchive: true, resources: { limits: { cpu: '0.5' } } });
  expect(env.spec.runtime.podspec.volumes[0].configMap.defaultMode).toBe(0o644);
  expect(env.spec.runtime.container).toEqual({ name: '', env: [{ name: 'PORT', value: '80' }] });
  expect(code.metadata).toEqual({ name: 'code', namespace: 'default' });
  expect(Object.keys(code.spec)).toEqual(['environment', 'source']);
  expect(code.spec.environment.namespace).toBe('default');
  expect(code.status).toBeUndefined();
  expect(alias.metadata.name).toBe('c');
});

test('ignored, stray and twice linked files are not read', async () => {
  const files = { 'specs/.specignore': '\ufeffdrafts/\r\n', 'specs/drafts/a.yaml': '[', 'specs/._a.yaml': '\0' };
  const specdir = project({ ...files, 'specs/deep/env.yml': yamlOf(environment) });
  symlinkSync('..', join(specdir, 'deep/loop'));
  symlinkSync('deep/env.yml', join(specdir, 'link.yaml'));
  expect(await read(specdir)).toMatchObject({ findings: [], stored: [{ kind: 'Environment' }] });
});

const laughs = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join('\n');
const secret = (value) => `kind: Secret\nmetadata: {name: s}\nstringData:\n  key: ${value}\n`;

test.each([
  ['aliases of aliases', `a0: &a0 x\n${laughs}`, 'too large'],
  ['many aliases of a long text', `a: &a ${'x'.repeat(100_000)}\nb: [${Array(200).fill('*a')}]`, 'too large'],
  ['an alias of itself', 'a: &a [*a]', 'too large'],
  ['deep nesting', `a: ${'['.repeat(3000)}${']'.repeat(3000)}`, 'a.yaml:1:'],
  ['a huge file', `#${'x'.repeat(5 * 2 ** 20)}`, 'larger than the limit'],
  ['two objects with no separator', yamlOf(environment) + yamlOf(environment), 'Put a line of ---'],
  ['a Markdown fence', '```yaml\nkind: Package\n```\n', 'Markdown fence'],
  ['a no-break space', 'kind:\u00a0Package\nmetadata: {}\n', 'no-break space'],
  ['a kind in full-width letters', 'kind: Ｐａｃｋａｇｅ', 'Did you mean "Package"?'],
  ['a password that looks like an alias', secret('*hunter2'), 'a.yaml:4:8'],
  ['one that looks like a tag', secret('!hunter2'), 'a.yaml:4:8'],
  ['one that looks like a block', secret('|hunter2'), 'a.yaml:4:'],
  ["the platform's Secret", 'kind: Secret\nmetadata: {name: fission-internal-auth}', 'reserved'],
])('%s: refused, and no value is quoted', async (_, text, message) => {
  const { code, lines } = await validate({ 'specs/a.yaml': text });
  expect([code, lines.join()]).toEqual([1, expect.stringContaining(message)]);
  expect(lines.join()).not.toContain('hunter2');
});

const ENCODINGS = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text}`),
  (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
];

test('documents and their places survive any encoding, line ending and separator', async () => {
  const lines = fc.array(fc.oneof(fc.constantFrom('---', '...', '# a', 'é: 😀'), fc.string()), { maxLength: 4 });
  const document = fc.record({ data: lines.map((all) => all.join('\n')), kind: fc.constant('X') });
  const gap = fc.constantFrom(
    '---\n',
    '--- # next\n',
    '---\n---\n',
    '---\n# nothing\n\n---\n',
    '...\n---\n',
    '-----\n',
  );
  const parts = fc.array(fc.tuple(gap, document), { maxLength: 4 });
  const property = fc.property(
    parts,
    fc.constantFrom('\n', '\r\n'),
    fc.constantFrom(...ENCODINGS),
    (all, end, save) => {
      const text = all.map(([before, value]) => before + yamlOf(value)).join('');
      const findings = new Findings();
      const found = parseDocuments(decodeText(save(text.replaceAll('\n', end)), 'a'), 'a', findings);
      expect(findings.all).toEqual([]);
      expect(found.map(({ value }) => value)).toEqual(all.map(([, value]) => value));
      const kindLines = text.split('\n').flatMap((line, index) => (line === 'kind: X' ? [index + 1] : []));
      expect(found.map(({ placeOf }) => placeOf(['kind']).line)).toEqual(kindLines);
    },
  );
  await fc.assert(property);
});

test('a damaged file gives findings inside it, and never a crash', async () => {
  const good = yamlOf(environment, archive('a', 'b'), pkg('a'), fn('a', 'a'), route('a', { type: 'name', name: 'a' }));
  const junk = fc.constantFrom(
    '',
    '[]',
    '{}',
    'null',
    '7',
    '[[1]]',
    '*a',
    '&a',
    '"',
    '{a: [}',
    '{__proto__: 1}',
    '\n-',
  );
  const edits = fc.array(fc.tuple(fc.nat(good.split('\n').length - 1), junk), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(edits, async (all) => {
    const text = good.split('\n');
    for (const [at, value] of all) text[at] = text[at].replace(/:.*/, `: ${value}`);
    const { lines } = await validate({ b: 'code', 'specs/a.yaml': text.join('\n') });
    for (const line of lines) expect(line).toMatch(/^a.yaml:\d+:\d+: |^error: The specs have/);
  });
  await fc.assert(property, { numRuns: 40 });
});

test('--spec writes a directory that is valid, and updates keep what people wrote', async () => {
  const specdir = join(project({ 'app/index.js': 'a', 'app/.env': 'A=1', 'b.js': 'b' }), '../deploy');
  const root = relative('.', join(specdir, '..'));
  const run = async (line) => {
    const result = await isomer(`${line} --specdir ${specdir}`);
    expect([line, result.code, result.code ? result.stderr : '']).toEqual([line, 0, '']);
    return result;
  };
  await run('spec init --name shop');
  for (const line of [
    'env create node --image node-env',
    `pkg create code --env node --code ${root}/app`,
    'fn create a --pkg code --secret db',
    `fn create b --env node --code ${root}/b.js --url /b`,
    'fn run-container web --image web',
    'route create a --function a --url /a',
    'tt create tick --function a --cron @daily',
    'mqt create orders --function a --topic orders --mqtype statestore',
    'watch create pods --function a',
  ]) {
    await run(`${line} --spec`);
  }
  expect(await run('spec validate --offline')).toMatchObject({
    stdout: expect.stringContaining('11 objects'),
    stderr: '',
  });
  const specs = await read(specdir);
  expect(specs.objects.every(({ isFloating }) => isFloating)).toBe(true);
  expect(specs.archives.get('code-deployment')).toMatchObject({ include: ['app/*'], exclude: ['.env*'] });
  for (const line of ['env create node --image other --spec', 'spec init']) {
    expect(await isomer(`${line} --specdir ${specdir}`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('already'),
    });
  }

  await run(`fn update a --deploy ${root}/b.js --spec`);
  await run('fn update-container web --image web:2 --spec');
  const updated = await read(specdir);
  expect(updated.archives.get('code-deployment').include).toEqual(['b.js']);
  expect(updated.stored.find(({ metadata }) => metadata.name === 'web').spec.podspec.containers[0].image).toBe('web:2');

  const text = `# Ours\nkind: Function\nmetadata:\n  name: a # short\n  labels:\n    v: 1.10\nspec:\n  InvokeStrategy:\n    ExecutionStrategy: {}\n  secrets:\n  functiontimeout: 5\n  env:\n  - name: A\n---\nkind: ConfigMap\nmetadata:\n  name: c\n`;
  const byHand = project({ 'specs/a.yaml': text.replaceAll('\n', '\r\n') });
  await isomer(`fn update a --ft 9 --spec --specdir ${byHand}`);
  expect(readFileSync(join(byHand, 'a.yaml'), 'utf8')).toBe(text.replace('5', '9').replaceAll('\n', '\r\n'));
});
