// From the command line to what OpenWhisk holds.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import * as openwhisk from '@isomer/openwhisk/migrate';
import { systemClock } from '@isomer/service';
import { repeated, text, toggle, type Values } from '../framework/flags.ts';
import { readEnvFile } from '../input/env-file.ts';
import { readUserFile, statOf } from '../input/files.ts';
import { decodeText, readTextFile } from '../input/text.ts';
import { usageError } from '../resources/shared-flags.ts';
import type { Session } from '../session.ts';
import { parseDocuments } from '../specs/documents.ts';
import { readSpecFile } from '../specs/files.ts';
import { describePlace, Findings } from '../specs/findings.ts';
import { isOutput } from './output.ts';

/** A longer text does not fit in a string. */
const MAX_EXPORT_BYTES = 500 * 2 ** 20;

export const sourceFlags = {
  apihost: text('host', 'a running OpenWhisk (default, with no other source: $WHISK_APIHOST, else that of .wskprops)'),
  auth: repeated(text('uuid:key', "a namespace's key (default: $WHISK_AUTH, else that of .wskprops)", { short: 'u' })),
  wskprops: text('file', 'has APIHOST and AUTH (default: $WSK_CONFIG_FILE, else ~/.wskprops)'),
  'read-feeds': toggle('ask the alarm and Kafka feeds for their settings, which invokes them with READ'),
  manifest: text('file', 'a wskdeploy manifest, or its folder', { short: 'm' }),
  deployment: text('file', "the manifest's deployment file (default: deployment.yaml beside it)"),
  'whisk-namespace': text(
    'name',
    "the manifest's OpenWhisk namespace (default: the one that it names, else -n, else guest)",
  ),
  couchdb: repeated(text('url|file', 'the subjects or the whisks database, or an export of it')),
  only: repeated(text('name', 'an OpenWhisk namespace to migrate, leaving the others')),
  cacert: text('file', "the authority that signed the source's certificate, as PEM"),
  insecure: toggle('accept any certificate', { short: 'i' }),
};

type SourceValues = Values<typeof sourceFlags>;

const yamlIn = (folder: string, name: string) =>
  [`${name}.yaml`, `${name}.yml`].map((file) => join(folder, file)).find((file) => existsSync(file));

async function readYaml({ terminal }: Session, path: string): Promise<openwhisk.YamlFile> {
  const findings = new Findings();
  const [document, second] = parseDocuments(await readSpecFile(path), path, findings);
  if (second) findings.error(second.placeOf(), 'This is a second document, which wskdeploy does not read.');
  findings.report(terminal, `${path} has`);
  return {
    path,
    value: document?.value ?? {},
    where: (at) => (document ? describePlace(document.placeOf(at)) : path),
    isBare: (at) => document?.isBareAt(at) ?? false,
  };
}

async function readManifest(session: Session, given: string, flags: SourceValues, inventory: openwhisk.Inventory) {
  const path = (await statOf(given)).isDirectory() ? yamlIn(given, 'manifest') : given;
  if (!path) throw usageError(`${given} has no manifest.yaml.`, 'Name the file with --manifest.');
  const deployment = flags.deployment ?? yamlIn(dirname(path), 'deployment');
  if (deployment) session.terminal.progress(`Taking inputs from ${deployment}.`);
  const files = {
    manifest: await readYaml(session, path),
    deployment: deployment ? await readYaml(session, deployment) : undefined,
  };
  const names = { namespace: flags['whisk-namespace'], usualNamespace: session.globals.namespace ?? 'guest' };
  await openwhisk.readManifest({ ...files, ...names, isOutput, variables: session.host.variables }, inventory);
}

/** The keys of a .wskprops go only to its own host, unless the file is named. */
async function findApi({ host: { variables } }: Session, flags: SourceValues) {
  const usual = variables.WSK_CONFIG_FILE || join(variables.HOME || homedir(), '.wskprops');
  const file = flags.wskprops ?? (existsSync(usual) ? usual : undefined);
  const properties = file ? await readEnvFile(file) : new Map<string, string>();
  const [ownHost, ownKey] = [properties.get('APIHOST'), properties.get('AUTH')];
  const apihost = flags.apihost || (flags.wskprops && ownHost) || variables.WHISK_APIHOST || ownHost;
  if (!apihost) throw usageError('There is nothing to read.', 'Give --apihost, --wskprops, --manifest or --couchdb.');
  const key = (flags.wskprops && ownKey) || variables.WHISK_AUTH || (apihost === ownHost && ownKey);
  return { apihost, keys: flags.auth ?? (key ? [key] : []) };
}

async function readApi(
  session: Session,
  flags: SourceValues,
  connection: openwhisk.Connection,
  inventory: openwhisk.Inventory,
) {
  const { apihost, keys } = await findApi(session, flags);
  const source = { ...connection, apihost, readFeeds: flags['read-feeds'] };
  if (flags.couchdb && !flags.auth) {
    for (const { name, credentials } of [...inventory.namespaces.values()]) {
      const [key] = credentials.keys();
      if (!key) inventory.note(`namespace ${name}`, 'It has no working key, so the API was not asked for it.');
      else if (openwhisk.isWanted(name, flags.only)) {
        session.terminal.progress(`Reading namespace ${name}.`);
        await openwhisk.readRest(source, key, inventory, name);
      }
    }
  } else if (keys.length === 0) throw usageError('There is no key for that host.', 'Set WHISK_AUTH, or give --auth.');
  else for (const key of keys) await openwhisk.readRest(source, key.trim(), inventory);
  inventory.note('API gateway', 'Routes made with `wsk api create` are not read. Only the `apis` of a manifest are.');
}

/** Later sources win: databases, then the manifest, then the API. */
export async function readSources(session: Session, flags: SourceValues) {
  const { COUCHDB_USER, COUCHDB_PASSWORD = '' } = session.host.variables;
  const inventory = new openwhisk.Inventory();
  const ca = flags.cacert && (await readTextFile(flags.cacert));
  const connection = { clock: systemClock, ca, insecure: flags.insecure };
  if (flags.deployment && !flags.manifest) throw usageError('--deployment needs a manifest.', 'Add --manifest.');
  for (const source of flags.couchdb ?? []) {
    if (/^https?:\/\//i.test(source)) {
      await openwhisk.readCouchdb(source, COUCHDB_USER && `${COUCHDB_USER}:${COUCHDB_PASSWORD}`, connection, inventory);
    } else {
      await openwhisk.readCouchdbExport(
        source,
        decodeText(await readUserFile(source, MAX_EXPORT_BYTES), source),
        inventory,
      );
    }
  }
  if (flags.manifest) await readManifest(session, flags.manifest, flags, inventory);
  const usesApi = flags.apihost || flags.wskprops || !(flags.manifest || flags.couchdb);
  if (usesApi) await readApi(session, flags, connection, inventory);
  else if (flags.auth || flags['read-feeds'])
    throw usageError('--auth and --read-feeds need a host.', 'Add --apihost.');
  return inventory;
}
