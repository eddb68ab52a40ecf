import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { folderWith, SOURCE, serve, startRuntime } from './harness.ts';

const handler = (text) => `async () => ({ status: 200, body: ${text} })`;
const cjs = (text, name = '') => `module.exports${name && `.${name}`} = ${handler(`'${text}'`)};`;
const esm = (text) => `export default ${handler(`'${text}'`)};`;
const MODULE = { 'package.json': '{"type":"module"}' };

async function load(files, path = '', functionName = '') {
  const runtime = await startRuntime();
  const reply = await runtime.specialize(join(folderWith(files), path), { functionName });
  return { runtime, reply };
}

async function expectYes(files, path, functionName) {
  const { runtime, reply } = await load(files, path, functionName);
  expect(reply.text).toBe('');
  expect((await runtime.call()).text).toBe('yes');
  await runtime.stop();
  expect(runtime.output.stderr).toBe('');
}

describe('a directory', () => {
  test.each([
    ['its only script', '', { 'app.js': cjs('yes'), 'types.d.ts': '', '._app.js': '' }],
    ['main', '', { 'package.json': '\uFEFF{"main":"b.js"}', 'index.js': cjs('no'), 'b.js': cjs('yes') }],
    ['main in a folder', '', { 'package.json': '{"main":"./dist/app"}', 'dist/app.js': cjs('yes') }],
    ['index before main.js', '', { 'a.js': cjs('no'), 'main.js': cjs('no'), 'index.mjs': esm('yes') }],
    ['index.ts beside a config file', '', { 'eslint.config.js': '', 'index.ts': esm('yes') }],
    ['the first script', '', { 'b.js': cjs('no'), 'a.cjs': cjs('yes') }],
    ['a file', 'b', { 'index.js': cjs('no'), 'b.js': cjs('yes'), 'b.mjs': esm('no') }],
    ['an export in a folder', './lib/b.run', { 'lib/b.js': cjs('yes', 'run') }],
    ['only two parts', 'b.run.more', { 'b.js': cjs('yes', 'run') }],
    ['the export js', 'b.js', { 'b.js': `${cjs('no')}${cjs('yes', 'js')}` }],
    ['a file with its extension', 'b.js', { 'b.js': cjs('yes') }],
    ['a file with dots', 'user.api.run', { 'user.api.js': cjs('yes', 'run') }],
    ['a member of the default', 'b.run', { 'b.mjs': `export default { run: ${handler("'yes'")} }` }],
    ['a named ES export', 'b.run', { ...MODULE, 'b.js': `await 0; export const run = ${handler("'yes'")}` }],
    ['compiled CommonJS', '', { 'index.js': `exports.__esModule = true; ${cjs('yes', 'default')}` }],
    [
      'node_modules of both kinds',
      '',
      {
        'index.mjs': `import { a } from 'old'; import b from './b.js'; export default ${handler('a + b')}`,
        'b.js': `module.exports = require.cache && require('new').default;`,
        'node_modules/old/index.js': `exports.a = require.cache && require.extensions && require('./a.json');`,
        'node_modules/old/a.json': '"y"',
        'node_modules/new/package.json': '{"type":"module","exports":"./x.js"}',
        'node_modules/new/x.js': `export default 'es';`,
      },
    ],
    [
      'TypeScript that imports as TypeScript does',
      '',
      {
        'package.json': '{"type":"commonjs"}',
        'index.ts': `import { Y } from './y.js'; import { e } from './lib';
          export default ${handler("Y.Value + e + (await import('./s.ts')).s")}`,
        'y.ts': `export enum Y { Value = 'y' }`,
        'lib/index.ts': `class E { constructor(public text: string) {} } export const e = new E('e').text;`,
        's.ts': `export const s: string = 's';`,
      },
    ],
    [
      'TypeScript required from JavaScript',
      '',
      { 'index.js': `module.exports = require('./b.ts')`, 'b.ts': `enum A { B } ${cjs('yes')}` },
    ],
  ])('loads %s', (_, functionName, files) => expectYes(files, '', functionName));

  // Below a foreign package.json, Node 26 goes by that one. The executor puts an empty one in between.
  test('imports CommonJS of its own, with no package.json above it or an empty one', () => {
    const files = {
      'f/index.js': `import a from './a.js'; import b from './b.ts'; export default ${handler('a + b')}`,
      'f/a.js': `module.exports = require('node:path') && 'y';`,
      'f/b.ts': `enum B { Value = 'es' } module.exports = B.Value;`,
    };
    return Promise.all([{ 'package.json': '{}' }, {}].map((above) => expectYes({ ...above, ...files }, 'f')));
  });

  test('is the working directory, also when reached by a link', async () => {
    const runtime = await startRuntime();
    const link = join(folderWith(), 'link');
    const code = `const text = require('fs').readFileSync('a.txt'); module.exports = ${handler('text')}`;
    symlinkSync(folderWith({ 'index.js': code, 'a.txt': 'here' }), link);
    await runtime.specialize(link);
    expect((await runtime.call()).text).toBe('here');
  });

  test('LOAD_ESM=false prefers .cjs to .mjs', async () => {
    const files = { 'b.mjs': esm('mjs'), 'b.cjs': cjs('cjs') };
    const runtime = await serve(files, { functionName: 'b', variables: { LOAD_ESM: 'false' } });
    expect((await runtime.call()).text).toBe('cjs');
  });
});

describe('a single file, below a package.json that is not its own', () => {
  test.each([
    ['CommonJS', 'deployarchive', '', `\uFEFF#!/usr/bin/env node\r\n${cjs('yes')}\r\n`],
    ['an ES module', 'deployarchive', '', `await 0; ${esm('yes')}`],
    ['TypeScript with export', 'deployarchive', '', `const a: number = 1; ${esm('yes')}`],
    ['TypeScript with module.exports', 'deployarchive', '', `enum A { B } ${cjs('yes')}`],
    ['an export, whatever the file part', 'deployarchive', 'other.run', cjs('yes', 'run')],
    ['an export named alone', 'deployarchive', 'run', cjs('yes', 'run')],
    ['a .js file', 'hello.js', '', cjs('yes')],
    ['a .ts file', 'hello.ts', 'hello.ts', `type A = 1; ${esm('yes')}`],
  ])('loads %s', (_, name, functionName, code) =>
    expectYes({ ...MODULE, [`f/${name}`]: code }, `f/${name}`, functionName),
  );

  test('version 1 loads "user", here in the runtime run from source', async () => {
    const folder = folderWith({
      user: `module.exports = ({ request }) => ({ status: 200, body: [process.cwd(), request.accepts('json')] })`,
    });
    const runtime = await startRuntime({ entry: SOURCE, variables: { USERFUNCVOL: folder } });
    expect((await runtime.call('/specialize', { body: '', headers: { 'content-type': 'text/plain' } })).status).toBe(
      202,
    );
    expect((await runtime.call()).json).toEqual([folder, 'json']);
    expect(runtime.output.stderr).toBe('');
  });
});

describe('a load error', () => {
  const broken = '\n\nconst b = (;\n';
  test.each([
    [{ 'index.js': broken }, /^index\.js:3: SyntaxError: Unexpected token ';'$/],
    [{ 'index.js': `export default 1;${broken}` }, /^index\.js:3: SyntaxError: Unexpected token ';'$/],
    [{ 'index.ts': `let a: number;${broken}` }, /^index\.ts:3: SyntaxError: Expression expected$/],
    [{ 'index.js': `require('./lib/a')`, 'lib/a.js': broken }, /^lib\/a\.js:3: SyntaxError/],
    [{ 'index.js': `require('./a.mjs')`, 'a.mjs': broken }, /^a\.mjs:3: SyntaxError/],
    [
      { 'index.mjs': `import './a.mjs'`, 'a.mjs': '\nlet a;\nlet a;' },
      /^a\.mjs:3: SyntaxError: .*already been declared/,
    ],
    [{ 'index.ts': `import './a.ts'`, 'a.ts': broken }, /^a\.ts:3: SyntaxError/],
    [{ 'index.js': `\nthrow new Error('no key')` }, /^index\.js:2: Error: no key$/],
    [{ 'index.mjs': `await 0;\nJSON.parse('{')` }, /^index\.mjs:2: SyntaxError: .*JSON/],
    [{ 'index.ts': `enum A {\nB }\n\ninterface C {}\n\nthrow new Error('x');\nexport {}` }, /^index\.ts:6: Error: x$/],
    [
      { 'index.js': `\nrequire('dep')()`, 'node_modules/dep/index.js': 'module.exports = () => null.a' },
      /^index\.js:2: TypeError/,
    ],
    [{ 'index.js': `throw 'text'` }, /^index\.js: it threw 'text'/],
    [{ 'index.js': `\nrequire('@a/b/c')` }, /^index\.js:2: Cannot find module '@a\/b\/c'\. Run "npm install @a\/b"/],
    [{ 'index.mjs': `// 'dep'\nimport 'dep'` }, /^index\.mjs:2: Cannot find module 'dep'\. Run "npm install dep"/],
    [{ 'index.mjs': `\nimport './a'`, 'a.js': '' }, /^index\.mjs:2: Cannot find module '\.\/a'\. Check .*extension/],
    [
      { 'index.ts': `\nimport { A } from './a.ts'`, 'a.ts': 'export type A = 1; export {}' },
      /^index\.ts:2: .*"import type"/,
    ],
    [{ 'index.js': `\nrequire('./a.json')`, 'a.json': '{' }, /^index\.js:2: SyntaxError: a\.json: /],
    [
      { 'index.js': `exports.a = 1; ${cjs('', 'run')}` },
      /^index\.js has no .*default.* exports a, run\. .* index\.run\.$/,
    ],
    ...['index.js', 'index.mjs', 'index.ts'].map((name) => [
      { [name]: Buffer.from('\ufeff1', 'utf16le') },
      /^index\.\w+:1: The file is in UTF-16/,
    ]),
    [{ 'index.js': '' }, /^index\.js has no .* exports nothing\. Write module\.exports/],
    [{ 'app/index.js': '' }, /no script at its top level.* holds: app\.$/],
  ])('in %j', async (files, message) => {
    const { runtime, reply } = await load(files);
    expect(reply).toMatchObject({ status: 500, json: { message: expect.stringMatching(message) } });
    expect((await runtime.call()).headers['x-isomer-refused']).toBe('gone');
    await runtime.stop();
  });

  test.each([
    [`export default 1;${broken}`, /^code:3: SyntaxError/],
    [`let a: number;${broken}`, /^code:3: SyntaxError/],
    [`export const a: number = 1;\nthrow new Error('x')`, /^code:2: Error: x$/],
    [`console.log('ran');\nJSON.parse('{'); export {}`, /^code:2: SyntaxError/],
  ])('in the extensionless file %j', async (code, message) => {
    const { runtime, reply } = await load({ code }, 'code');
    expect(reply.json.message).toMatch(message);
    await runtime.stop();
    expect(runtime.lines().filter((line) => line === 'ran')).toHaveLength(code.includes('ran') ? 1 : 0);
  });

  test('a wrong entry point lists what there is, and another may then be tried', async () => {
    const runtime = await startRuntime();
    const folder = folderWith({ 'a.js': cjs('yes', 'run') });
    const messageOf = async (functionName) => (await runtime.specialize(folder, { functionName })).json?.message;
    expect(await messageOf('b.run')).toMatch(/"b\.run" names no file.* scripts are: a\.js\./);
    expect(await messageOf('a.toString')).toMatch(/no function named "toString"\. It exports run\./);
    expect(await messageOf('a.run')).toBeUndefined();
  });
});

test('a stack names the TypeScript line', async () => {
  const runtime = await serve({
    'index.ts': `enum A {\n  B,\n}\ninterface C {}\n\nexport default (): never => {\n  throw new Error('late');\n};`,
  });
  expect((await runtime.call()).status).toBe(500);
  await runtime.printed('index.ts:7:');
});
