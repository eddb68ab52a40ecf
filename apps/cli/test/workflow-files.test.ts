import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { dry, folderWith, isomer } from './support.ts';

const STEPS = `startAt: pay
states:
  pay:
    type: Task
    function: {name: pay}
    next: decide
  decide:
    type: Choice
    choices:
      - {variable: $.total, numericGreaterThan: 0.50, next: done}
  done: {type: Succeed}
`;
const MANIFEST = `kind: Workflow\nmetadata: {name: order, namespace: shop}\nspec:\n${STEPS.replace(/^(?=.)/gm, '  ')}`;
const fileWith = (content) => join(folderWith({ 'w.yaml': content }), 'w.yaml');

test.each([
  ['only its spec', STEPS],
  ['a BOM and CRLF', `\ufeff${MANIFEST.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${MANIFEST}`, 'utf16le')],
  ['empty documents', `---\n# Orders\n---\n${MANIFEST}---\n`],
])('a file with %s gives the same workflow', async (_, content) => {
  const { metadata, spec } = (await dry(`wf create --name other -f ${fileWith(content)}`)).Workflow;
  expect(metadata.name).toBe('other');
  expect(spec).toEqual((await dry(`wf create -f ${fileWith(MANIFEST)}`)).Workflow.spec);
  expect(spec.states.decide.choices[0].numericGreaterThan).toBe('0.50');
});

test.each([
  [STEPS.replace('next: decide', 'next: decid'), /w.yaml:6:5: error: .*states.pay.next must name a state/],
  [STEPS.replace('next: decide', 'next: done'), /w.yaml:7:3: error: .*states.decide cannot be reached/],
  [MANIFEST.replace('$.total', '"$.total["'), /w.yaml:13:12: error: .*states.decide.choices\[0\].variable needs/],
  [
    STEPS.replace('    next', '    cacth: []\n    next'),
    /w.yaml:6:5: error: .*states.pay.cacth .*Did you mean "catch"/,
  ],
  [`${STEPS}---\n${STEPS}`, /w.yaml:13:1: error: A second document/],
  ['kind: Function\n', /w.yaml:1:1: error: The kind is "Function"/],
  ['# Nothing yet\n', /w.yaml:1:1: error: There is no workflow here/],
  ['states: [\n', /w.yaml:2:1: error: This is not valid YAML/],
])('fault %# is shown with its file, line and state', async (content, message) => {
  const outcome = await isomer(`wf validate --offline -f ${fileWith(content)}`);
  expect(outcome).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
});

test('validation needs no platform and no name, but creation needs a name', async () => {
  const file = fileWith(STEPS);
  const stderr = expect.stringContaining('was not checked');
  expect(await isomer(`wf validate ${file}`)).toEqual({ code: 0, stdout: `workflow ${file}: valid\n`, stderr });
  expect((await isomer(`wf create -f ${file}`)).stderr).toContain('Give --name');
});

test("--spec keeps the file's namespace, and specs get the same checks", async () => {
  const specs = folderWith({ 'config.yaml': 'kind: DeploymentConfig\nuid: u\n' });
  expect((await isomer(`wf create -f ${fileWith(MANIFEST)} --spec --specdir ${specs}`)).code).toBe(0);
  expect(readFileSync(join(specs, 'workflow-order.yaml'), 'utf8')).toContain('namespace: shop');
  const stderr = expect.stringContaining('Workflow shop/order names Function "pay"');
  expect(await isomer(`spec validate --specdir ${specs}`)).toMatchObject({ code: 0, stderr });
  const looping = folderWith({ 'w.yaml': MANIFEST.replace('next: done}', 'next: decide}') });
  expect((await isomer(`spec validate --specdir ${looping}`)).stderr).toMatch(/w.yaml:10:5: error: .*loop of Choice/);
});

test('--open writes a page that runs and loads nothing, even where there is no browser', async () => {
  const file = fileWith(STEPS.replace('numericGreaterThan: 0.50', 'stringEquals: "<script>"'));
  const { code, stdout, stderr } = await isomer(`wf graph -f ${file} --open`, {
    TMPDIR: folderWith(),
    BROWSER: '/none',
  });
  expect([code, stderr]).toEqual([0, expect.stringContaining('Open that file yourself')]);
  const page = readFileSync(stdout.trim(), 'utf8');
  expect(page).toContain('>$.total = &#60;script&#62;</text>');
  expect(page).not.toMatch(/<script|https?:|NaN|undefined/);
});

test.each([
  ['wf run order --input {id:7}', 'Quote it for the shell'],
  ['wf run order --input {"id":9007199254740993}', 'too large to keep exactly'],
  ['wf run order --timeout 1m', 'applies to --follow'],
  ['wf runs answer a', 'Give --result or --error'],
  ['wf graph', 'Give --name or --file'],
])('%s is refused before it needs a platform', async (line, text) => {
  expect(await isomer(line)).toMatchObject({ code: 1, stderr: expect.stringContaining(text) });
});
