import { readlink } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { quote, tooLarge, unsafe } from './errors.ts';
import { MAX_PATH_BYTES } from './limits.ts';

/** As in Linux. */
const MAX_HOPS = 40;

/**
 * Throws unless every one of `links` leads to a place under `root`, without ever leaving it on the way. The text of a
 * target proves nothing: `a/..` is outside if `a` is itself a link to the root. So each step is taken as the system
 * would take it, and on the real files, since the disk may ignore letter case.
 */
export async function checkLinks(root: string, links: Iterable<string>, maxSteps: number): Promise<void> {
  const destinations = new Map<string, string>();
  let steps = 0;

  /** Places are relative to the root, which is ".". */
  async function step(from: string, part: string, origin: string, hops: number): Promise<string> {
    if (++steps > maxSteps) throw tooLarge(`its links take more than ${maxSteps} steps to follow`);
    if (part === '' || part === '.') return from;
    if (part === '..') {
      if (from === '.') throw unsafe(`the link ${quote(origin)} leads outside its root`);
      return posix.dirname(from);
    }
    const path = posix.join(from, part);
    if (Buffer.byteLength(path) > MAX_PATH_BYTES) throw unsafe(`the link ${quote(origin)} leads to a name too long`);
    const known = destinations.get(path);
    if (known) return known;
    const target = await readlink(join(root, path)).catch(() => undefined);
    if (target === undefined) return path;
    if (target.startsWith('/')) throw unsafe(`the link ${quote(origin)} leads outside its root`);
    if (hops >= MAX_HOPS) throw unsafe(`the link ${quote(origin)} goes round in a circle`);
    let place = from;
    for (const next of target.split('/')) place = await step(place, next, origin, hops + 1);
    destinations.set(path, place);
    return place;
  }

  for (const link of links) await step(posix.dirname(link), posix.basename(link), link, 0);
}
