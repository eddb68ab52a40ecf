import { globSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join } from 'node:path';
import { parseSync } from '@swc/core';

/** The apps that put others together. */
const COMPOSERS = ['apps/standalone', 'apps/cli'];
/** Bundled whole, so all of its dependencies are development dependencies. */
const BUNDLED = 'apps/cli';
/** Other teams use these alone. */
const LIBRARIES = [
  'packages/hmac-auth',
  'packages/http-mux',
  'packages/retry-transport',
  'packages/k8s-conditions',
  'packages/statestore',
];
/** Apps get these from @isomer/service. */
const WRAPPED = ['pino', 'prom-client'];

export interface Member {
  folder: string;
  name: string;
  dependencies: string[];
  imports: { file: string; specifier: string }[];
}

/** Static and dynamic imports, re-exports and type imports; not what only looks like one in a comment or a string. */
function specifiersIn(source: string): string[] {
  const found: string[] = [];
  JSON.stringify(parseSync(source, { syntax: 'typescript', target: 'esnext' }), (_, node) => {
    if (node?.source?.type === 'StringLiteral') found.push(node.source.value);
    if (node?.type === 'TsImportType') found.push(node.argument.value);
    if (node?.callee?.type === 'Import') {
      const { value, quasis } = node.arguments[0].expression;
      if (value ?? quasis) found.push(value ?? quasis[0].raw);
    }
    return typeof node === 'bigint' ? undefined : node;
  });
  return found;
}

export function readWorkspace(root: string): Member[] {
  return globSync('{apps,packages}/*/package.json', { cwd: root }).map((manifestFile) => {
    const folder = dirname(manifestFile);
    const manifest = JSON.parse(readFileSync(join(root, manifestFile), 'utf8'));
    const { dependencies, peerDependencies, optionalDependencies, devDependencies } = manifest;
    const declared = { ...dependencies, ...peerDependencies, ...optionalDependencies };
    const imports = globSync(`${folder}/src/**/*.{ts,js}`, { cwd: root }).flatMap((file) =>
      specifiersIn(readFileSync(join(root, file), 'utf8')).map((specifier) => ({ file, specifier })),
    );
    const shipped = Object.keys(folder === BUNDLED ? { ...declared, ...devDependencies } : declared);
    return { folder, name: manifest.name, dependencies: shipped, imports };
  });
}

function objectionTo(user: Member, name: string, workspace: readonly Member[]): string | undefined {
  const used = workspace.find((member) => member.name === name);
  if (used && LIBRARIES.includes(user.folder)) return 'a library must work without the rest of the workspace';
  if (used?.folder.startsWith('apps/') && !COMPOSERS.includes(user.folder)) return 'only a composer may use an app';
  if (user.folder.startsWith('apps/') && WRAPPED.includes(name)) return 'an app gets that from @isomer/service';
  return undefined;
}

function objectionToImport(user: Member, file: string, specifier: string, workspace: readonly Member[]) {
  if (isBuiltin(specifier)) return undefined;
  if (specifier.startsWith('.')) {
    return join(dirname(file), specifier).startsWith(`${user.folder}/`) ? undefined : 'a path must stay in its package';
  }
  const name = specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
  const undeclared = user.dependencies.includes(name) ? undefined : 'it is not a dependency in package.json';
  return objectionTo(user, name, workspace) ?? undeclared;
}

/** Every breach in what ships. Tests are exempt: they may start a real neighbour rather than a fake one. */
export function violations(workspace: readonly Member[]): string[] {
  return workspace
    .flatMap((user) => [
      ...user.dependencies.map((name) => [`${user.folder}/package.json`, name, objectionTo(user, name, workspace)]),
      ...user.imports.map(({ file, specifier }) => [
        file,
        specifier,
        objectionToImport(user, file, specifier, workspace),
      ]),
    ])
    .filter(([, , objection]) => objection)
    .map(([file, name, objection]) => `${file} uses ${name}: ${objection}`);
}
