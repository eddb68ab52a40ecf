// `--dry` and `--spec`: a command's objects as YAML, in place of a change to the platform.
import { type FissionFunction, functions, type KubeObject, packages, type Resource } from '@isomer/api';
import { anyGiven, text, toggle, type Values } from '../framework/flags.ts';
import { serialize } from '../output/formats.ts';
import type { Session } from '../session.ts';
import type { Target } from '../target/target.ts';
import { applyCode, codeFlags, isUrl } from './code-flags.ts';
import { setPackage } from './function-flags.ts';
import { assignGiven, atMostOneOf, usageError } from './shared-flags.ts';
import { mustFind, validated } from './store.ts';

export const specFlags = {
  spec: toggle('write the YAML to the spec directory, and change nothing on the platform'),
  specdir: text('folder', 'with --spec: the spec directory (default: specs)'),
};

export const manifestFlags = { dry: toggle('print the YAML and change nothing'), ...specFlags };

type CodeValues = Values<typeof codeFlags>;
type ManifestValues = Partial<Values<typeof manifestFlags> & CodeValues>;

/** The files on this machine that a package's archives are made of. */
export type LocalInputs = Partial<Record<'source' | 'deployment', { patterns: string[]; isFolderRoot?: boolean }>>;

/** Only a command with --spec pays for loading the reader. */
async function openSpecs(session: Session, flags: ManifestValues) {
  return (await import('../specs/save.ts')).SpecWriter.open(session, flags);
}

export function wantsSpec({ spec, specdir }: ManifestValues): boolean {
  if (specdir !== undefined && !spec) throw usageError('--specdir applies to --spec.', 'Give --spec too.');
  return spec ?? false;
}

export async function targetUnlessManifests(session: Session, flags: ManifestValues): Promise<Target | undefined> {
  return wantsSpec(flags) || flags.dry ? undefined : session.targetToChange();
}

function localInputs({ code, deployarchive, sourcearchive }: ManifestValues): LocalInputs {
  const local = (patterns: string[] | undefined) => (!patterns || patterns.some(isUrl) ? undefined : { patterns });
  const deployment = local(code ? [code] : deployarchive);
  return { source: local(sourcearchive), deployment: deployment && { ...deployment, isFolderRoot: Boolean(code) } };
}

/** The flags for `applyCode`. A spec only names local files, which each apply then packs, and fetches no URL. */
export function codeToRead(flags: CodeValues & ManifestValues): CodeValues {
  if (!flags.spec) return flags;
  atMostOneOf(flags, 'code', 'deployarchive', 'oci');
  const { source, deployment } = localInputs(flags);
  if ((source && flags.srcchecksum) || (deployment && flags.deploychecksum)) {
    throw usageError('A spec holds no checksum of local files, since they change.', 'Leave the checksum out.');
  }
  return {
    ...flags,
    insecure: true,
    ...(source && { sourcearchive: undefined }),
    ...(deployment && { code: undefined, deployarchive: undefined }),
  };
}

/** With --spec, the object as the specs have it. */
export async function findInSpecs<T extends KubeObject>(
  session: Session,
  flags: ManifestValues,
  resource: Resource<T>,
  name: string | undefined,
): Promise<T | undefined> {
  return flags.spec && name ? (await openSpecs(session, flags)).find(resource, name) : undefined;
}

export async function emitManifests(session: Session, flags: ManifestValues, objects: readonly KubeObject[]) {
  if (flags.spec) return (await openSpecs(session, flags)).save(objects, localInputs(flags), { isDry: flags.dry });
  const documents = await Promise.all(objects.map((object) => serialize(object, 'yaml')));
  session.terminal.write(documents.join('---\n'));
}

type UpdateValues = ManifestValues & { name: string; env?: string | undefined; pkgname?: string | undefined };

/** Changes a function in its spec file. One that the specs lack is copied there from the platform, with its package. */
export async function updateFunctionSpec(
  session: Session,
  flags: UpdateValues,
  change: (fn: FissionFunction) => FissionFunction,
): Promise<void> {
  const specs = await openSpecs(session, flags);
  async function load<T extends KubeObject>(resource: Resource<T>, name: string): Promise<T> {
    const declared = specs.find(resource, name);
    return declared ?? mustFind({ ...(await session.target()), namespace: specs.namespace }, resource, name);
  }
  const fn = await load(functions, flags.name);
  const packageName = flags.pkgname ?? fn.spec.package.packageref?.name;
  const pkg = packageName ? await load(packages, packageName) : undefined;
  if (pkg && flags.pkgname) setPackage(fn, pkg);
  assignGiven(fn.spec.environment, { name: flags.env });
  const objects: KubeObject[] = [validated(functions, change(fn))];
  const changesCode = anyGiven(codeFlags, flags as CodeValues);
  if (changesCode && !pkg) throw usageError('The function has no package.', 'Give --pkgname.');
  if (pkg && (changesCode || !specs.find(packages, pkg.metadata.name))) {
    assignGiven(pkg.spec.environment, { name: flags.env });
    // What a build made, or is to replace, is no part of a spec.
    if (flags.sourcearchive || (pkg.spec.source && pkg.status?.buildstatus === 'succeeded')) delete pkg.spec.deployment;
    objects.unshift(validated(packages, await applyCode(pkg, codeToRead(flags as CodeValues), undefined)));
  }
  await specs.save(objects, localInputs(flags), { mayChange: true });
}
