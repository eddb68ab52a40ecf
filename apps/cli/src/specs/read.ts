import { join } from 'node:path';
import { isRecord, type OpenApiSchema, quote } from '@isomer/api';
import { describeError, PlatformError } from '@isomer/service/errors';
import { conform } from './conform.ts';
import { parseDocuments, type SpecDocument } from './documents.ts';
import { directoryOf, listSpecFiles, readSpecFile, type SpecLocation } from './files.ts';
import { describePlace, Findings, nearest } from './findings.ts';
import { SPEC_KINDS, specKindOf } from './kinds.ts';
import { type Deployment, identityOf, type Specs } from './model.ts';
import type { Fields } from './paths.ts';
import { type Placement, readObject } from './read-object.ts';

export const DEPLOYMENT_KIND = 'DeploymentConfig';
export const ARCHIVE_KIND = 'ArchiveUploadSpec';
export const DEPLOYMENT_FILE = 'fission-deployment-config.yaml';

const KIND_NAMES = [DEPLOYMENT_KIND, ARCHIVE_KIND, ...SPEC_KINDS.map(({ resource }) => resource.kind)];

const TEXT = { type: 'string' };
const TEXTS = { type: 'array', items: TEXT };
const localKind = (properties: Record<string, OpenApiSchema>): OpenApiSchema => ({
  type: 'object',
  properties: { apiVersion: TEXT, kind: TEXT, name: TEXT, ...properties },
});
const DEPLOYMENT_SHAPE = localKind({ uid: TEXT });
const ARCHIVE_SHAPE = localKind({ rootdir: TEXT, include: TEXTS, exclude: TEXTS });

const isText = (value: unknown): value is string => typeof value === 'string' && value !== '';

function readDeployment(specs: Specs, document: SpecDocument, findings: Findings): void {
  const { name, uid } = conform(DEPLOYMENT_SHAPE, document.value as Fields, document, findings);
  if (!isText(uid)) {
    findings.error(document.placeOf(['uid']), `The ${DEPLOYMENT_KIND} has no uid. Set it to a UUID, and keep that.`);
  } else if (specs.deployment && specs.deployment.uid !== uid) {
    const message = `Another ${DEPLOYMENT_KIND} has another uid. Keep one, or give each its own spec directory.`;
    findings.error(document.placeOf(['uid']), message);
  } else specs.deployment = { name: isText(name) ? name : '', uid };
}

function readArchive(specs: Specs, document: SpecDocument, findings: Findings): void {
  const given = conform(ARCHIVE_SHAPE, document.value as Fields, document, findings);
  const complain = (field: string, message: string) => findings.error(document.placeOf([field]), message);
  const patterns = (field: 'include' | 'exclude') => {
    const all = [given[field] ?? []].flat();
    if (!all.every(isText)) complain(field, `${field} must be a list of paths or globs.`);
    return all.filter(isText);
  };
  const { name, rootdir } = given;
  const [include, exclude] = [patterns('include'), patterns('exclude')];
  const earlier = isText(name) && specs.archives.get(name);
  if (!isText(name)) complain('name', `The ${ARCHIVE_KIND} has no name. Give it the one that follows archive://.`);
  else if (earlier) {
    complain('name', `Archive ${quote(name)} is also at ${describePlace(earlier.document.placeOf())}. Keep one.`);
  } else {
    // As in Fission, a rootdir that is given starts from the working directory.
    const root = isText(rootdir) ? rootdir : join(specs.directory, '..');
    specs.archives.set(name, { name, root, include, exclude, document });
  }
}

function reportUnknown({ value, placeOf }: SpecDocument, findings: Findings): void {
  const { kind, apiVersion } = isRecord(value) ? value : ({} as Fields);
  const isFissions = String(apiVersion).startsWith('fission.io/');
  const near = isText(kind) && (isFissions || !apiVersion || apiVersion === 'v1') && nearest(kind, KIND_NAMES);
  // Skipping a misspelt object would have --delete remove it.
  if (near) findings.error(placeOf(['kind']), `There is no kind ${quote(kind)}. Did you mean "${near}"?`);
  else if (isText(kind)) findings.warning(placeOf(['kind']), `Specs have no kind ${quote(kind)}, so this is skipped.`);
  else if (isFissions) findings.error(placeOf(), 'This object has no kind. Add one, such as "kind: Function".');
  else findings.warning(placeOf(), 'This document has no kind, so it is skipped.');
}

function readDocument(specs: Specs, document: SpecDocument, placement: Placement, findings: Findings): void {
  const { value } = document;
  if (!isRecord(value)) return reportUnknown(document, findings);
  value.kind ??= Object.entries(value).find(([key]) => key.toLowerCase() === 'kind')?.[1];
  if (value.kind === DEPLOYMENT_KIND) return readDeployment(specs, document, findings);
  if (value.kind === ARCHIVE_KIND) return readArchive(specs, document, findings);
  const kind = specKindOf(value.kind);
  if (!kind) return reportUnknown(document, findings);
  if (value.sops) {
    // --delete must not remove what its decrypted form made.
    const { spec } = readObject(kind, document, placement, new Findings());
    specs.encrypted.add(identityOf(spec));
    return findings.warning(document.placeOf(['sops']), 'This is encrypted with SOPS, so it is skipped.');
  }
  const { spec, isValid } = readObject(kind, document, placement, findings);
  const earlier = spec.object.metadata.name && specs.declared.get(identityOf(spec));
  if (earlier) {
    const message = `${identityOf(spec)} is also at ${describePlace(earlier.document.placeOf())}. Keep one.`;
    return findings.error(document.placeOf(['metadata', 'name']), message);
  }
  specs.declared.set(identityOf(spec), spec);
  if (isValid) specs.objects.push(spec);
}

async function documentsIn(specs: Specs, file: string, findings: Findings): Promise<SpecDocument[]> {
  try {
    const text = await readSpecFile(file);
    if (!text.trim()) {
      specs.emptyFiles.push(file);
      findings.warning({ file, line: 1, column: 1 }, 'This file is empty.');
    }
    return parseDocuments(text, file, findings);
  } catch (error) {
    if (!(error instanceof PlatformError)) throw error;
    const rest = describeError(error).replace(`${file}:`, ':');
    const [, line = '1', message = rest] = /^:(\d+): (.*)/s.exec(rest) ?? [];
    findings.error({ file, line: Number(line), column: 1 }, message.replaceAll('\n', ' '));
    return [];
  }
}

/** Reads a spec directory, and checks each document by itself. It needs no platform. */
export async function readSpecs(location: SpecLocation, placement: Placement, findings: Findings): Promise<Specs> {
  const directory = directoryOf(location);
  const specs: Specs = {
    directory,
    deployment: undefined,
    objects: [],
    declared: new Map(),
    archives: new Map(),
    encrypted: new Set(),
    emptyFiles: [],
  };
  for (const file of await listSpecFiles(location)) {
    for (const document of await documentsIn(specs, file, findings)) readDocument(specs, document, placement, findings);
  }
  specs.objects.sort((a, b) => SPEC_KINDS.indexOf(a.kind) - SPEC_KINDS.indexOf(b.kind));
  const file = join(directory, DEPLOYMENT_FILE);
  if (!specs.deployment && !findings.errors.some((error) => error.file === file)) {
    findings.error({ file, line: 1, column: 1 }, `There is no ${DEPLOYMENT_KIND}. Add it with \`isomer spec init\`.`);
  }
  return specs;
}

export function deploymentOf({ deployment, directory }: Specs): Deployment {
  if (deployment) return deployment;
  throw new PlatformError('NO_SPECS', `${directory} has no valid ${DEPLOYMENT_KIND}.`, {
    hint: 'Run `isomer spec validate` to see why, or name the spec directory with --specdir.',
  });
}
