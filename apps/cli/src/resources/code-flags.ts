import { existsSync } from 'node:fs';
import { glob } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import type { Archive, Package } from '@isomer/api';
import { packFiles } from '@isomer/archive';
import { storageOf } from '@isomer/platform-client/services';
import { PlatformError } from '@isomer/service/errors';
import { InvalidArgumentError } from 'commander';
import { type Flag, repeated, text, toggle, type Values } from '../framework/flags.ts';
import { statOf } from '../input/files.ts';
import { withScratchFile } from '../input/scratch.ts';
import type { Target } from '../target/target.ts';
import { archiveOf, describeFile, packFolder, scriptName, setFilename, urlArchive } from './archives.ts';
import { assignGiven, atMostOneOf, usageError } from './shared-flags.ts';

function checksum(help: string): Flag<string> {
  const parse = (value: string) => {
    if (!/^[0-9a-f]{64}$/i.test(value)) throw new InvalidArgumentError('Expected a SHA-256 sum: 64 hex digits.');
    return value.toLowerCase();
  };
  return { placeholder: 'sha256', help, parse };
}

export const codeFlags = {
  code: text('path|url', 'the code: one file, a folder or a URL'),
  deployarchive: repeated(text('path|glob|url', 'code that is ready to run', { aliases: ['deploy'] })),
  sourcearchive: repeated(text('path|glob|url', 'code that needs a build', { aliases: ['source', 'src'] })),
  deploychecksum: checksum('what the code must hash to'),
  srcchecksum: checksum('what the source must hash to'),
  insecure: toggle("record no checksum for a URL's content"),
  oci: text('image', 'an image that holds the code'),
  buildcmd: text('command', "the build command, in place of the environment's"),
};

type CodeValues = Values<typeof codeFlags>;

export function namesCode(flags: CodeValues): boolean {
  return Boolean(flags.code || flags.deployarchive || flags.sourcearchive || flags.oci);
}

export function newPackage(name: string, namespace: string, environment: string): Package {
  return { metadata: { name, namespace }, spec: { environment: { name: environment, namespace } } };
}

export const isUrl = (input: string) => /^https?:\/\//i.test(input);

async function expand(pattern: string): Promise<string[]> {
  if (existsSync(pattern)) return [pattern];
  // As in Fission, a star matches names that start with a dot too.
  const matches = await Array.fromAsync(glob([pattern, pattern.replace(/(^|\/)\*(?=[^/*]*$)/, '$1.*')]));
  if (matches.length === 0) throw usageError(`No file matches ${pattern}.`, 'Check the path.');
  return matches.sort();
}

/** One file is used as it is. Otherwise each match goes into a zip under its base name. */
async function gather(patterns: readonly string[], scratch: string) {
  const paths = [...new Set((await Promise.all(patterns.map(expand))).flat().map((path) => resolve(path)))];
  const [first] = paths;
  if (first && paths.length === 1 && (await statOf(first)).isFile()) return describeFile(first);
  await packFiles(
    paths.map((path) => ({ path, name: basename(path) })),
    scratch,
  );
  return describeFile(scratch);
}

interface Request {
  inputs: readonly string[];
  sum: string | undefined;
  insecure: boolean | undefined;
  current: Archive | null | undefined;
  /** `--code`: a folder's contents become the package's root. */
  folderIsRoot?: boolean;
}

async function checksumAt(url: string, target: Target | undefined): Promise<string> {
  if (!target) throw usageError('--dry does not fetch a URL to hash it.', 'Give its checksum, or --insecure.');
  const request = { url, namespace: target.namespace, refreshKey: crypto.randomUUID() };
  return (await (await storageOf(target)).importUrl(request)).sha256;
}

async function resolveArchive(request: Request, target: Target | undefined) {
  const { inputs, sum } = request;
  const [first = ''] = inputs;
  if (inputs.some(isUrl)) {
    if (inputs.length > 1 || !URL.canParse(first)) throw usageError('Give one whole URL, or else only local files.');
    const archive = urlArchive(first, sum ?? (request.insecure ? undefined : await checksumAt(first, target)));
    const filename = scriptName(new URL(first).pathname);
    return { archive, filename: /\.(?!zip$)\w+$/.test(filename) ? filename : undefined };
  }
  return withScratchFile(async (scratch) => {
    const isFolder = request.folderIsRoot && (await statOf(first)).isDirectory();
    const code = isFolder ? await packFolder(first, scratch) : await gather(inputs, scratch);
    if (sum && sum !== code.sha256) {
      throw new PlatformError(
        'CHECKSUM_MISMATCH',
        `The checksum of ${inputs.join(', ')} is ${code.sha256}, not ${sum}.`,
        {
          hint: 'Check the file, or correct the checksum.',
        },
      );
    }
    return { archive: await archiveOf(code, target, request.current), filename: code.filename };
  });
}

function withChecksum(archive: Archive | null | undefined, sum: string, flag: string): Archive {
  if (archive?.url) return urlArchive(archive.url, sum);
  throw usageError(`--${flag} has no archive to check.`, 'Give the archive too.');
}

/** Puts the code that the flags name into the package. With no target (`--dry`), nothing is uploaded or fetched. */
export async function applyCode(pkg: Package, flags: CodeValues, target: Target | undefined): Promise<Package> {
  atMostOneOf(flags, 'code', 'deployarchive', 'oci');
  const { spec } = pkg;
  const { insecure, srcchecksum, deploychecksum } = flags;
  if (flags.sourcearchive) {
    const request = { inputs: flags.sourcearchive, sum: srcchecksum, insecure, current: spec.source };
    const { archive, filename } = await resolveArchive(request, target);
    spec.source = archive;
    // The built-in builders pass a single file on, and its name tells the runtime its language.
    if (filename) setFilename(pkg, filename);
  } else if (srcchecksum) {
    spec.source = withChecksum(spec.source, srcchecksum, 'srcchecksum');
  }
  const inputs = flags.code ? [flags.code] : flags.deployarchive;
  if (inputs) {
    const request = { inputs, sum: deploychecksum, insecure, current: spec.deployment, folderIsRoot: !!flags.code };
    const { archive, filename } = await resolveArchive(request, target);
    spec.deployment = archive;
    setFilename(pkg, filename);
  } else if (flags.oci) {
    spec.deployment = { type: 'oci', oci: { image: flags.oci } };
    setFilename(pkg, undefined);
  } else if (deploychecksum) {
    spec.deployment = withChecksum(spec.deployment, deploychecksum, 'deploychecksum');
  }
  assignGiven(spec, { buildcmd: flags.buildcmd });
  return pkg;
}
