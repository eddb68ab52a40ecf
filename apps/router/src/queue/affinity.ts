import type { IncomingHttpHeaders } from 'node:http';
import { crc32 } from 'node:zlib';
import type { FissionFunction } from '@isomer/api';
import type { Instance } from './instance.ts';

/** Of a call to a function with `state.sticky`, if the call has that header or parameter. */
export function stickyKeyOf(
  { spec }: FissionFunction,
  headers: IncomingHttpHeaders,
  query: string,
): string | undefined {
  const sticky = spec.state?.sticky;
  if (!sticky) return undefined;
  const { source, name } = sticky;
  const key = source === 'header' ? headers[name.toLowerCase()] : new URLSearchParams(query).get(name);
  return key ? String(key) : undefined;
}

export function affinityOf(fn: FissionFunction, headers: IncomingHttpHeaders, query: string): number | undefined {
  const key = stickyKeyOf(fn, headers, query);
  return key ? crc32(key) : undefined;
}

/** MurmurHash3's finalizer: each bit of the input changes half of the output's. */
function mix(value: number): number {
  const first = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return (second ^ (second >>> 16)) >>> 0;
}

/** Rendezvous hashing among those with a free slot: when an instance comes or goes, only its own keys move. */
export function preferred(instances: readonly Instance[], affinity: number): Instance | undefined {
  let best: Instance | undefined;
  let bestScore = -1;
  for (const instance of instances) {
    const score = instance.hasFreeSlot ? mix(mix(affinity) ^ instance.lot) : -1;
    if (score <= bestScore) continue;
    best = instance;
    bestScore = score;
  }
  return best;
}
