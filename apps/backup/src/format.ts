// A backup is lines of JSON: a header, the objects as the API server gave them, and a last line that counts them.
import type { KubeObject, Stored } from '@isomer/api';
import { PlatformError } from '@isomer/service';
import { z } from 'zod';

const FORMAT = 'isomer-resources/1';

export type Saved = Stored<KubeObject> & { kind: string; status?: Record<string, unknown> };

export interface Backup {
  takenAt: string;
  /** The platform's namespace. */
  home: string;
  objects: Saved[];
}

const header = z.object({ format: z.literal(FORMAT), takenAt: z.string(), home: z.string() });
const saved = z.object({ kind: z.string(), metadata: z.object({ name: z.string(), uid: z.string() }) });
const trailer = z.object({ end: z.number() });

export async function* writeBackup(about: Omit<Backup, 'objects'>, objects: AsyncIterable<KubeObject>) {
  const line = (value: object) => `${JSON.stringify(value)}\n`;
  yield line({ format: FORMAT, ...about });
  let count = 0;
  for await (const object of objects) {
    count++;
    yield line(object);
  }
  yield line({ end: count });
}

/** `readline` would also split at U+2028, which JSON leaves as it is. */
async function* valuesIn(chunks: AsyncIterable<string>): AsyncGenerator<unknown> {
  const parse = (line: string) => {
    try {
      return JSON.parse(line);
    } catch {
      return undefined;
    }
  };
  let rest = '';
  for await (const chunk of chunks) {
    const [first = '', ...more] = chunk.split('\n');
    const lines = [rest + first, ...more];
    rest = lines.pop() ?? '';
    for (const line of lines) if (line.trim()) yield parse(line.trim());
  }
  if (rest.trim()) yield parse(rest.trim());
}

/** K8up may keep what a failed command had printed so far, so nothing is believed without the last line. */
export async function readBackup(chunks: AsyncIterable<string>): Promise<Backup> {
  const [first, ...objects] = await Array.fromAsync(valuesIn(chunks));
  const about = header.safeParse(first).data;
  if (!about) {
    throw new PlatformError('NOT_A_BACKUP', `The input is not a backup in the format ${FORMAT}.`, {
      hint: 'Give it the file whose name ends in -resources.ndjson.',
    });
  }
  const end = trailer.safeParse(objects.pop()).data?.end;
  if (end !== objects.length || !objects.every((object) => saved.safeParse(object).success)) {
    throw new PlatformError('BACKUP_DAMAGED', `The backup of ${about.takenAt} is cut short or damaged.`, {
      hint: 'Nothing of it was restored. Choose an earlier snapshot.',
    });
  }
  return { takenAt: about.takenAt, home: about.home, objects: objects as Saved[] };
}
