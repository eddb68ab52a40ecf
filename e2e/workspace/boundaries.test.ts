import { expect, test } from '@jest/globals';
import { readWorkspace, violations } from './import-rules.ts';
import { checkout, temporaryFolder, writeFiles } from './sandbox.ts';

test('the workspace keeps to its import rules', () => {
  const workspace = readWorkspace(checkout);
  const router = workspace.find(({ folder }) => folder === 'apps/router');
  expect(router?.imports.map(({ specifier }) => specifier)).toContain('@isomer/http-mux');
  expect(violations(workspace)).toEqual([]);
});

function violationsWith(folder: string, source: string, dependencies: string[] = []) {
  const root = temporaryFolder();
  for (const member of ['apps/router', 'apps/executor', 'apps/standalone', 'packages/service', 'packages/http-mux']) {
    const declared = member === folder ? Object.fromEntries(dependencies.map((name) => [name, '*'])) : {};
    const manifest = { name: `@isomer/${member.split('/')[1]}`, dependencies: declared };
    writeFiles(root, { [`${member}/package.json`]: JSON.stringify(manifest) });
  }
  writeFiles(root, { [`${folder}/src/deep/file.ts`]: source });
  return violations(readWorkspace(root));
}

test.each([
  "import { start } from '@isomer/executor';",
  "import '@isomer/executor';",
  "import type { Pool } from '@isomer/executor';",
  "export * from '@isomer/executor';",
  "export { start } from '@isomer/executor';",
  "const late = async () => (await import('@isomer/executor')).start(1n);",
  'await import(`@isomer/executor`);',
  "type Pool = import('@isomer/executor').Pool;",
])('an app may not: %s', (source) => {
  expect(violationsWith('apps/router', source)).toEqual([
    'apps/router/src/deep/file.ts uses @isomer/executor: only a composer may use an app',
  ]);
});

test.each([
  ['apps/router', '@isomer/executor', 'only a composer may use an app'],
  ['packages/service', '@isomer/router', 'only a composer may use an app'],
  ['packages/http-mux', '@isomer/service', 'a library must work without the rest of the workspace'],
  ['apps/router', 'pino', 'an app gets that from @isomer/service'],
  ['apps/standalone', 'prom-client', 'an app gets that from @isomer/service'],
])('%s may neither depend on nor import %s', (folder, name, objection) => {
  expect(violationsWith(folder, `import '${name}/part';`, [name])).toEqual([
    `${folder}/package.json uses ${name}: ${objection}`,
    `${folder}/src/deep/file.ts uses ${name}/part: ${objection}`,
  ]);
});

test.each([
  ['../../../executor/src/index.ts', 'a path must stay in its package'],
  ['undici', 'it is not a dependency in package.json'],
])('an app may not reach %s by the back door', (specifier, objection) => {
  expect(violationsWith('apps/router', `import '${specifier}';`)).toEqual([expect.stringContaining(objection)]);
});

test('a composer may use apps, and what only looks like an import is none', () => {
  expect(violationsWith('apps/standalone', "import '@isomer/router';", ['@isomer/router'])).toEqual([]);
  const harmless = `// import 'pino';\nimport 'node:fs';\nimport '../near.ts';\nconst text = "import 'pino'";`;
  expect(violationsWith('apps/router', harmless)).toEqual([]);
});
