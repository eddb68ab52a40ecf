import type { IncomingHttpHeaders } from 'node:http';
import { stickyKeyOf } from '../queue/affinity.ts';
import type { Target } from './function-table.ts';

const FNV_OFFSET = 0xcbf29ce484222325n;
const FNV_PRIME = 0x100000001b3n;

/** The key's 64-bit FNV-1a modulo 100, as in Fission, so that a key stays on its side when it moves here. */
export function lotOf(key: Uint8Array): number {
  let hash = FNV_OFFSET;
  for (const byte of key) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * FNV_PRIME);
  return Number(hash % 100n);
}

/** What an alias or a version's name stands for at one moment. */
export class Release {
  readonly name: string;
  readonly primary: Target;
  readonly secondary: Target | undefined;
  /** The primary's share, in percent. */
  readonly weight: number;

  constructor(name: string, primary: Target, secondary?: Target, weight = 100) {
    this.name = name;
    this.primary = primary;
    this.secondary = secondary;
    this.weight = weight;
  }

  get targets(): Target[] {
    return this.secondary ? [this.primary, this.secondary] : [this.primary];
  }

  /** From 0 to 99, for a call that has the function's sticky key. */
  lotFor(headers: IncomingHttpHeaders, query: string): number | undefined {
    const { resource } = this.primary;
    const key = stickyKeyOf(resource, headers, query);
    // Node gives a header one character for each byte.
    const encoding = resource.spec.state?.sticky?.source === 'header' ? 'latin1' : 'utf8';
    return key ? lotOf(Buffer.from(key, encoding)) : undefined;
  }

  pick(lot = Math.floor(Math.random() * 100)): Target {
    return lot < this.weight ? this.primary : (this.secondary ?? this.primary);
  }

  isSameAs(other: Release | undefined): boolean {
    return this.primary === other?.primary && this.secondary === other.secondary && this.weight === other.weight;
  }
}
