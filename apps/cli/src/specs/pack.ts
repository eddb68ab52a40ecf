import { readdir } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { quote } from '@isomer/api';
import { packFiles, type Source } from '@isomer/archive';
import { describeError, PlatformError } from '@isomer/service/errors';
import { statOf } from '../input/files.ts';
import { describeFile, type LocalCode } from '../resources/archives.ts';
import { type Findings, suggestion } from './findings.ts';
import { distinct, exclusionOf, includeOf, matchPattern } from './globs.ts';
import type { ArchiveSpec, Specs } from './model.ts';

/** Code by the name of its ArchiveUploadSpec. */
export type Packed = ReadonlyMap<string, LocalCode>;

async function describeNoMatch(root: string, pattern: string): Promise<string> {
  const neighbours = await readdir(dirname(resolve(root, pattern))).catch(() => []);
  return `Nothing matches ${quote(pattern)} in ${resolve(root)}.${suggestion(basename(pattern), neighbours)}`;
}

async function matchAll({ root, include, document }: ArchiveSpec, findings: Findings): Promise<Source[]> {
  const matches = await Promise.all(include.map((pattern) => matchPattern(root, pattern)));
  const severity = matches.some((found) => found.length > 0) ? 'warning' : 'error';
  for (const [index, pattern] of include.entries()) {
    if (matches[index]?.length) continue;
    findings[severity](document.placeOf(['include', index]), await describeNoMatch(root, pattern));
  }
  return distinct(matches.flat());
}

/** One file is used as it is, zip or not. */
export async function packArchive(archive: ArchiveSpec, scratch: string, findings: Findings) {
  const { name, root, include, exclude } = archive;
  const matched = await matchAll(archive, findings);
  if (matched.length === 0 && include.length > 0) return undefined;
  const isExcluded = exclusionOf(root, exclude);
  const sources: Source[] = [];
  let folders = 0;
  for (const source of matched) {
    // Editors leave links that lead nowhere beside the file that they have open.
    if (basename(source.path).startsWith('.#')) continue;
    const isFolder = (await statOf(source.path)).isDirectory();
    if (isExcluded(source.path, isFolder)) continue;
    sources.push(source);
    if (isFolder) folders++;
  }
  const [only] = sources;
  if (!only) {
    throw new PlatformError('EMPTY_FOLDER', `Archive ${quote(name)} has no files.`, {
      hint: 'Check its include and exclude.',
    });
  }
  if (sources.length === 1 && folders === 0 && !only.name.includes('/')) return describeFile(only.path);
  await packFiles(sources, scratch, { include: includeOf(sources, isExcluded) });
  return describeFile(scratch);
}

/** Makes every archive, in files whose names start with `scratch`. */
export async function packArchives({ archives }: Specs, scratch: string, findings: Findings): Promise<Packed> {
  const packed = new Map<string, LocalCode>();
  for (const archive of archives.values()) {
    try {
      const code = await packArchive(archive, `${scratch}-${packed.size}`, findings);
      if (code) packed.set(archive.name, code);
    } catch (error) {
      if (!(error instanceof PlatformError)) throw error;
      findings.error(archive.document.placeOf(['include']), describeError(error).replaceAll('\n', ' '));
    }
  }
  return packed;
}
