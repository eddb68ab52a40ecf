import { readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { quote, unsafe } from './errors.ts';

/** As in Linux. */
const MAX_HOPS = 40;

/**
 * Throws unless every one of `links` leads to a place under `root`, without ever leaving it on the way. The text of a
 * target proves nothing: `a/..` is outside if `a` is itself a link to the root. So each step is taken as the system
 * would take it, and on the real files, since the disk may ignore letter case.
 */
export async function checkLinks(root: string, links: Iterable<string>): Promise<void> {
  const destinations = new Map<string, string[]>();

  async function step(from: string[], part: string, origin: string, hops: number): Promise<string[]> {
    if (part === '' || part === '.') return from;
    if (part === '..') {
      if (from.length === 0) throw unsafe(`the link ${quote(origin)} leads outside its root`);
      return from.slice(0, -1);
    }
    const path = join(root, ...from, part);
    const known = destinations.get(path);
    if (known) return known;
    const target = await readlink(path).catch(() => undefined);
    if (target === undefined) return [...from, part];
    if (target.startsWith('/')) throw unsafe(`the link ${quote(origin)} leads outside its root`);
    if (hops >= MAX_HOPS) throw unsafe(`the link ${quote(origin)} goes round in a circle`);
    let place = from;
    for (const next of target.split('/')) place = await step(place, next, origin, hops + 1);
    destinations.set(path, place);
    return place;
  }

  for (const link of links) {
    const parts = link.split('/');
    await step(parts.slice(0, -1), parts.at(-1) ?? '', link, 0);
  }
}
