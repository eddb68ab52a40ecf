// Compares our schemas with Fission's CRDs. Exits 1 on a difference that is not deliberate, and 2 on bad input.
import { readFile } from 'node:fs/promises';
import { parseAllDocuments } from 'yaml';
import { fissionResources } from '../src/index.ts';
import { type Crd, crdDifferences } from './crd-differences.ts';
import { reasonFor } from './deliberate-differences.ts';

const USAGE = `Usage: node packages/api/scripts/compare-crds.ts FILE
FILE holds Fission's CRDs as JSON or YAML, such as the output of "kubectl get crds -o json".`;

async function readCrds(file: string | undefined): Promise<Crd[]> {
  if (!file) throw new Error('No file was named.');
  const documents = parseAllDocuments(await readFile(file, 'utf8'));
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) throw new Error(`${file} is neither JSON nor YAML: ${error.message}`);
  const objects = documents.map((document) => document.toJS()).flatMap((value) => value?.items ?? value);
  const crds = objects.filter((object) => object?.spec?.group === 'fission.io');
  if (crds.length === 0) throw new Error(`${file} has no CRD of the group fission.io.`);
  return crds;
}

const crds = await readCrds(process.argv[2]).catch((error: Error) => {
  console.error(`${error.message}\n${USAGE}`);
  process.exit(2);
});
const byReason = Map.groupBy(crdDifferences(fissionResources, crds), reasonFor);
for (const [reason, { length }] of byReason) if (reason) console.log(`Deliberate (${length}): ${reason}`);

const unexpected = byReason.get(undefined) ?? [];
const show = (value: unknown) => JSON.stringify(value) ?? 'absent';
for (const { path, aspect, ours, theirs } of unexpected) {
  console.log(`${path}: ${aspect} is ${show(ours)} here and ${show(theirs)} in the file`);
}
console.log(`Compared ${crds.length} kinds. Unexpected differences: ${unexpected.length}.`);
process.exitCode = unexpected.length > 0 ? 1 : 0;
