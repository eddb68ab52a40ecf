// From `archive://name` to code that the platform can read.
import { readFile } from 'node:fs/promises';
import { type Archive, type KubeObject, MAX_LITERAL_BYTES, packages } from '@isomer/api';
import { archiveOf, type LocalCode, setFilename, urlArchive } from '../resources/archives.ts';
import { listAll } from '../resources/store.ts';
import type { Target } from '../target/target.ts';
import { ARCHIVE_PARTS, archiveNameIn, isPackage, type Specs, specsOf } from './model.ts';
import type { Packed } from './pack.ts';

/** Makes each Package say what its archives hold, so that a change of a file is a change of the spec. */
export function pinArchives(specs: Specs, packed: Packed): void {
  for (const { object } of specsOf(specs, packages)) {
    for (const part of ARCHIVE_PARTS) {
      const url = object.spec[part]?.url ?? '';
      const code = packed.get(archiveNameIn(url) ?? '');
      if (!code) continue;
      object.spec[part] = urlArchive(url, code.sha256);
      if (code.filename && (part === 'deployment' || !object.spec.deployment)) setFilename(object, code.filename);
    }
  }
}

const holds = (archive: Archive | null | undefined, { sha256 }: LocalCode) =>
  Boolean(archive?.url) && archive?.checksum?.sum === sha256;

async function send(code: LocalCode, target: Target): Promise<Archive> {
  const others = code.size < MAX_LITERAL_BYTES ? [] : await listAll(target, packages);
  const uploaded = others.flatMap(({ spec }) => [spec.source, spec.deployment]).find((one) => holds(one, code));
  return archiveOf(code, target, uploaded);
}

/** Puts the code in the place of each `archive://`. Without a target, what would need an upload stays as it is. */
export async function fillArchives(next: KubeObject, current: KubeObject | undefined, packed: Packed, target?: Target) {
  if (!isPackage(next)) return;
  for (const part of ARCHIVE_PARTS) {
    const code = packed.get(archiveNameIn(next.spec[part]?.url) ?? '');
    if (!code) continue;
    const stored = current && isPackage(current) ? current.spec[part] : undefined;
    const literal = code.size < MAX_LITERAL_BYTES ? await readFile(code.file, 'base64') : undefined;
    if (holds(stored, code) || (literal && stored?.literal === literal)) next.spec[part] = stored;
    else if (target) next.spec[part] = await send(code, target);
    else if (literal) next.spec[part] = { type: 'literal', literal };
  }
}
