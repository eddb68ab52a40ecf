import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { fromResources } from '../../openwhisk/src/entities/mapping.ts';
import { read } from './spec-support.ts';
import { filesIn, folderWith, isomer } from './support.ts';

export const contentsOf = (folder) =>
  Object.fromEntries(filesIn(folder).map((path) => [path, readFileSync(join(folder, path), 'latin1')]));

export const attempt = (args, output = folderWith(), variables = {}) =>
  isomer(['migrate', 'openwhisk', '-o', output, ...args], { HOME: output, ...variables });

/** Runs a migration that has to work, and reads it back as `spec apply` and the OpenWhisk service would. */
export async function migrated(args, output = folderWith(), variables = {}) {
  const result = await attempt(args, output, variables);
  if (result.code !== 0) throw new Error(result.stderr);
  const [open, hidden] = [await read(join(output, 'specs')), await read(join(output, 'secrets/specs'))];
  expect([...open.findings, ...hidden.findings]).toEqual([]);
  const secretOf = ({ metadata }) =>
    hidden.stored.find((secret) => secret.metadata.name === metadata.annotations?.['isomer.dev/openwhisk-secret']);
  const entities = open.stored.flatMap((head) => fromResources(head, secretOf(head)) ?? []);
  const files = contentsOf(output);
  const documentsOf = (path) => parseAllDocuments(files[path]).map((document) => document.toJS());
  return {
    ...{ ...result, output, files, report: files['report.md'].replaceAll('\\', '') },
    entities: Object.fromEntries(entities.map((entity) => [entity.name, entity])),
    namespaces: documentsOf('namespaces.yaml'),
    keys: documentsOf('secrets/keys.yaml'),
    specs: (kind) => [...open.stored, ...hidden.stored].filter((object) => object.kind === kind),
  };
}
