// The files of a migration.
import { createHash } from 'node:crypto';
import { secrets } from '@isomer/api';
import type { NamespacePlan, Unit } from '@isomer/openwhisk/migrate';
import { printableLine } from '../output/printable.ts';
import { toYaml } from '../output/yaml.ts';
import { ARCHIVE_KIND, DEPLOYMENT_FILE, DEPLOYMENT_KIND } from '../specs/read.ts';
import { PRIVATE } from './output.ts';

export const DEFAULT_FOLDER = 'from-openwhisk';
export const SPECS = 'specs';
export const SECRET_SPECS = `${PRIVATE}/specs`;
export const NAMESPACES_FILE = 'namespaces.yaml';
export const KEYS_FILE = `${PRIVATE}/keys.yaml`;
export const SEED_FILE = `${PRIVATE}/seed`;
export const REPORT_FILE = 'report.md';
/** In the spec directory, for --specignore. */
export const WITHOUT_FEEDS = '.without-feeds';

type File = [path: string, content: Buffer | string];

const documents = (all: readonly unknown[]) => all.map(toYaml).join('---\n');
const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

function* unitFiles(namespace: string, { type, title, name, objects, code }: Unit): Iterable<File> {
  const path = `${namespace}/${type}s/${name}.yaml`;
  const heading = `# ${type} ${printableLine(title)}\n`;
  const hidden = objects.filter(({ kind }) => kind === secrets.kind);
  const open: unknown[] = objects.filter((object) => !hidden.includes(object));
  if (code) {
    const file = `${code.isSecret ? `${PRIVATE}/` : ''}code/${namespace}/${name}.${code.extension}`;
    open.unshift({ kind: ARCHIVE_KIND, name: code.archive, include: [file] });
    yield [file, code.bytes];
  }
  yield [`${SPECS}/${path}`, heading + documents(open)];
  if (hidden.length > 0) yield [`${SECRET_SPECS}/${path}`, heading + documents(hidden)];
}

/** The Secrets are a deployment of their own, so that `spec apply --delete` from a clone that lacks them spares them. */
function* deploymentFiles(id: string): Iterable<File> {
  for (const [folder, name] of [
    [SPECS, 'openwhisk'],
    [SECRET_SPECS, 'openwhisk-secrets'],
  ] as const) {
    yield [
      `${folder}/${DEPLOYMENT_FILE}`,
      toYaml({ apiVersion: 'fission.io/v1', kind: DEPLOYMENT_KIND, name, uid: `${name}-${id}` }),
    ];
  }
}

/** Two projects of one namespace get two, so that neither's `--delete` takes the other's objects. */
export function deploymentIdOf(plans: readonly NamespacePlan[]): string {
  const names = plans.map(({ name, units }) => [name, units.map(({ title }) => title)]);
  return createHash('sha256').update(JSON.stringify(names)).digest('hex').slice(0, 16);
}

export function* layOut(plans: readonly NamespacePlan[], { id, seed }: { id: string; seed: string }): Iterable<File> {
  yield* deploymentFiles(id);
  yield [`${SPECS}/${WITHOUT_FEEDS}`, '/*/feeds/\n'];
  yield [SEED_FILE, `${seed}\n`];
  const described = plans.map(({ name, namespace, tenant, environments }) => ({
    name,
    namespace,
    tenant,
    environments,
  }));
  yield [NAMESPACES_FILE, `# For \`isomer migrate prepare\`.\n${documents(described)}`];
  yield [KEYS_FILE, documents(plans.map(({ name, keys }) => ({ name, keys })))];
  for (const { namespace, units, withheld } of plans) {
    for (const unit of units) yield* unitFiles(namespace, unit);
    if (Object.keys(withheld).length > 0) yield [`${PRIVATE}/annotations/${namespace}.json`, json(withheld)];
  }
}
