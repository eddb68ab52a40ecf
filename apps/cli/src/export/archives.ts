import { chmod, mkdir, rename } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { ANNOTATIONS, type Package } from '@isomer/api';
import { isZip } from '@isomer/archive';
import { storageOf } from '@isomer/platform-client/services';
import { archiveIdOf } from '@isomer/protocol/storage';
import { errorCode, PlatformError } from '@isomer/service/errors';
import type { Target } from '../target/target.ts';

interface Use {
  package: string;
  part: 'source' | 'deployment';
}

export interface ExportedArchive {
  id: string;
  /** Inside the export. */
  file: string;
  sha256: string;
  size: number;
  usedBy: Use[];
}

function usesIn(packages: readonly Package[]) {
  return packages.flatMap(({ metadata, spec }) =>
    (['source', 'deployment'] as const).flatMap((part) => {
      const id = archiveIdOf(spec[part]?.url ?? '');
      const filename = metadata.annotations?.[ANNOTATIONS.filename] ?? '';
      return id ? { id, filename, use: { package: metadata.name, part } } : [];
    }),
  );
}

/** The extension tells the runtime a script's language. It is the tenant's text, and becomes part of a path here. */
const scriptExtension = (filename = '') => /^\.[a-z0-9]{1,8}$/.exec(extname(filename))?.[0] ?? '';

/** Copies all that storage keeps for the namespace, and all that its packages name there. */
export async function exportArchives(target: Target, packages: readonly Package[], folder: string) {
  const { namespace } = target;
  const storage = await storageOf(target);
  const usesOf = Map.groupBy(usesIn(packages), ({ id }) => id);
  const exported: ExportedArchive[] = [];
  const arriving = join(folder, 'archives', 'arriving');
  for (const id of new Set([...usesOf.keys(), ...(await storage.list(namespace))])) {
    const uses = usesOf.get(id) ?? [];
    await mkdir(join(folder, 'archives'), { recursive: true });
    const copy = await storage.download(id, arriving, { namespace }).catch((cause: unknown) => {
      if (errorCode(cause) !== 'ARCHIVE_NOT_FOUND') throw cause;
      // One that no package names may have been pruned since it was listed.
      if (!uses[0]) return undefined;
      const message = `Storage no longer has the archive of package "${uses[0].use.package}".`;
      throw new PlatformError('ARCHIVE_NOT_FOUND', message, { hint: 'Update or delete that package.', cause });
    });
    if (!copy) continue;
    const file = `archives/${copy.sha256}${(await isZip(arriving)) ? '.zip' : scriptExtension(uses[0]?.filename)}`;
    await chmod(arriving, 0o600);
    await rename(arriving, join(folder, file));
    exported.push({ id, file, ...copy, usedBy: uses.map(({ use }) => use) });
  }
  return exported;
}
