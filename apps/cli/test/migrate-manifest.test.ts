import { join } from 'node:path';
import { packDirectory, unpack } from '@isomer/archive';
import { parseSchedule } from '@isomer/cron';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { translateCron } from '../../openwhisk/src/feeds/cron.ts';
import { outsideReferences } from '../src/specs/check.ts';
import { attempt, migrated } from './migrate-support.ts';
import { read } from './spec-support.ts';
import { filesIn, folderWith } from './support.ts';

const valuesOf = ({ parameters }) => Object.fromEntries(parameters.map(({ key, value }) => [key, value]));
const project = (manifest, files = {}) => [
  '-m',
  folderWith({ 'manifest.yaml': manifest, 'a.js': 'function main() {}', ...files }),
];

const MANIFEST = `
project:
  namespace: acme
  inputs: { REGION: eu }
  packages:
    shop:
      version: 1.0
      actions:
        pay:
          function: a.js
          web: raw
          limits: { timeout: 2000, memorySize: 128 }
          inputs:
            zero: integer
            fallback: { type: string, default: x }
            needed: { type: string, required: true }
            variable: $TOKEN
            mixed: \${REGION}-$\${REGION}
            password: pa$word
            json: { type: json, value: '{"a":1}' }
            object: { deep: $TOKEN }
            bare: yes
            quoted: "yes"
        list: { code: "def main(a): return a", runtime: python }
        remote: { function: "https://example.com/a.js" }
        image: { docker: some/image }
      sequences:
        all: { actions: "pay, shop/list" }
      dependencies:
        mine: { location: /acme/shop, inputs: { a: 1 } }
        library: { location: github.com/some/repository }
      triggers:
        often: { feed: /whisk.system/alarms/interval, inputs: { minutes: 5 } }
        past: { feed: /whisk.system/alarms/once, inputs: { date: "2001-01-01T00:00:00Z" } }
      rules:
        each: { trigger: often, action: all }
      apis:
        v1: { club: { "books/{id}": { list: { method: get } } } }
`;
const DEPLOYMENT = 'packages:\n  shop:\n    actions:\n      pay:\n        inputs: { needed: given }\n      pya: {}\n';

test.each([
  ['as it is', MANIFEST],
  ['from Windows', `\ufeff${MANIFEST.replaceAll('\n', '\r\n')}`],
])('a manifest %s gives what wskdeploy would have made', async (_, manifest) => {
  const args = project(manifest, { 'deployment.yml': DEPLOYMENT });
  const { entities, specs, report } = await migrated(args, undefined, { TOKEN: 't' });
  expect(valuesOf(entities['shop/pay'])).toEqual({
    ...{ zero: 0, fallback: 'x', needed: 'given', variable: 't', mixed: `eu-\${REGION}`, password: 'pa$word' },
    ...{ json: { a: 1 }, object: { deep: 't' }, bare: true, quoted: 'yes' },
  });
  expect(valuesOf(entities.shop)).toEqual({ REGION: 'eu' });
  expect(entities).toMatchObject({
    shop: { version: '1.0.0' },
    'shop/pay': {
      limits: { timeout: 2000, memory: 128 },
      annotations: expect.arrayContaining([{ key: 'raw-http', value: true }]),
    },
    'shop/all': { components: ['shop/pay', 'shop/list'] },
    mine: { binding: 'shop' },
    each: { trigger: 'often', action: 'shop/all' },
  });
  expect(specs('TimeTrigger')).toMatchObject([{ spec: { cron: '@every 5m' } }]);
  expect(specs('HTTPTrigger').find(({ spec }) => spec.relativeurl)).toMatchObject({
    metadata: { annotations: { 'isomer.dev/prepend-path': '/.json' } },
    spec: { relativeurl: '/acme/club/books/{id}', methods: ['GET', 'OPTIONS'] },
  });
  for (const said of [
    /remote: .*URL/,
    /list: An API names it, so it becomes a web action/,
    /pya: Only the deployment/,
    /image: .*Docker/,
    /library: .*repository/,
    /past: date must be in the future/,
  ]) {
    expect(report).toMatch(said);
  }
});

test('a folder is zipped with its include and exclude, and stays out of Git if it has credentials', async () => {
  const manifest = `packages: { default: { actions: { a: { function: src, runtime: "nodejs:default", exclude: [src/test], include: [[lib/*.js, vendor/], [a.js]] } } } }`;
  const { files, output } = await migrated(
    project(manifest, { 'src/index.js': '', 'src/.env': '', 'src/test/t.js': '', 'lib/b.js': '' }),
  );
  const [zip] = Object.keys(files).filter((path) => path.endsWith('.zip'));
  expect(zip).toMatch(/^secrets\/code\/guest\//);
  const unpacked = join(folderWith(), 'code');
  await unpack(join(output, zip), unpacked);
  expect(filesIn(unpacked)).toEqual(['.env', 'a.js', 'index.js', 'vendor/b.js']);
});

test.each([
  ['config/.env', /^secrets\/code\//],
  ['node_modules/a/.npmrc', /^code\//],
])('a ready zip with %s goes to %s', async (name, place) => {
  const args = project('packages: { p: { actions: { a: { function: a.zip, runtime: nodejs } } } }');
  await packDirectory(folderWith({ 'index.js': '', [name]: '' }), {}, join(args[1], 'a.zip'));
  expect(Object.keys((await migrated(args)).files).find((path) => path.endsWith('.zip'))).toMatch(place);
});

test("an earlier run's output, with its secrets, is no part of the folder that it lies in", async () => {
  const args = project('packages: { p: { actions: { a: { function: ., runtime: nodejs } } } }');
  const { output, files } = await migrated(args, join(args[1], 'out'));
  expect((await migrated(args, output)).files).toEqual(files);
});

const guardedBy = (secret) =>
  `packages:\n  p:\n    actions:\n      a: { function: a.js, web: true, annotations: { require-whisk-auth: ${secret} } }`;

test('an action that is to have a key is noted if the source has none', async () => {
  const manifest = 'packages: { p: { actions: { a: { function: a.js, annotations: { provide-api-key: true } } } } }';
  expect((await migrated(project(manifest))).report).toContain('p/a: It gets no __OW_API_KEY');
});

test('an apply does not look for what an action can do without', async () => {
  const { output } = await migrated(project('packages: { p: { actions: { a: { function: a.js } } } }'));
  const wanted = outsideReferences(await read(join(output, 'specs')));
  expect(wanted.map(({ resource }) => resource.kind)).toEqual(['Environment', 'Environment']);
});

test('an API whose action has a secret is noted, since no gateway adds that', async () => {
  const { report } = await migrated(
    project(`${guardedBy('x')}\n    apis: { v: { b: { c: { a: { method: get } } } } }`),
  );
  expect(report).toContain('API GET /b/c: Its callers have to send X-Require-Whisk-Auth');
});

test.each([
  [guardedBy('$UNSET'), /manifest.yaml:4:7: require-whisk-auth of "a" is empty/],
  [guardedBy(''), /manifest.yaml:4:7: require-whisk-auth of "a" is empty/],
  [
    'packages:\n  p:\n    actions:\n      a:\n        funtion: a.js',
    /manifest.yaml:5:9: wskdeploy has no key "funtion"/,
  ],
  ['packages:\n  p:\n    actions:\n      a:\n        function: b.js', /manifest.yaml:5:9: .*b.js does not exist/],
  ['packages:\n  p:\n    actions: [a]', /manifest.yaml:3:5: actions: expected a mapping/],
  ['packages:\n  p: [\n', /manifest.yaml:\d+:\d+: error: This is not valid YAML/],
  ['packages:\n  p:\n    version:\u00a0a: b', /manifest.yaml:3:5: this line has a no-break space/],
  ['', /has no packages/],
  [MANIFEST, /manifest.yaml:16:13: input "needed" is required/],
])('a mistake is reported at its line: %#', async (manifest, message) => {
  const output = folderWith();
  expect(await attempt(project(manifest), output)).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
  expect(filesIn(output)).toEqual([]);
});

test.each([
  ['0 0 1 */3 *', '0 0 1 jan,apr,jul,oct *'],
  ['*/20 * * * * *', '*/20 * * * * *'],
  ['0 8 1-31 * 5-7', '0 8 * * sun,fri,sat'],
  ['0 0 1 12 *', undefined],
  ['@daily', undefined],
])('the alarm %s is %s', (given, translated) => expect(translateCron(given)).toBe(translated));

test('an alarm fires in the month that OpenWhisk means, however often it is translated', async () => {
  const property = fc.property(fc.nat(11), fc.nat(23), (month, hour) => {
    const cron = translateCron(`0 ${hour} 2 ${month} *`);
    expect(translateCron(cron)).toBe(cron);
    expect(parseSchedule(cron, { anchor: 0 }).next(0)).toBe(Date.UTC(1970, month, 2, hour));
  });
  await fc.assert(property, { numRuns: 30 });
});
