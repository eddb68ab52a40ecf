import { join } from 'node:path';
import { errorCode } from '@isomer/service/errors';
import { fs } from './builtins.ts';
import type { Answer } from './failure.ts';

/** A shared pod forgets its oldest claims past this. A repeat of one of those loads its function again. */
const MAX_CLAIMS = 1000;

interface Facts {
  /** The runtime's listening socket when it first loaded a function. */
  listener?: string;
  runtimeGone?: boolean;
  released?: boolean;
}

/** What the fetcher must still know after a restart of its own. The volume ends with the pod, so nothing is synced. */
export class Ledger {
  /** By id, oldest first. Null until the claim has been answered. */
  readonly #claims: Map<string, Answer | null>;
  readonly #facts: Facts;
  readonly #file: string;

  constructor(folder: string) {
    this.#file = join(folder, 'ledger.json');
    const { claims = [], ...facts } = this.#read();
    this.#claims = new Map(claims);
    this.#facts = facts;
  }

  get claims(): ReadonlyMap<string, Answer | null> {
    return this.#claims;
  }

  get facts(): Readonly<Facts> {
    return this.#facts;
  }

  recordClaim(id: string, answer: Answer | null, facts: Facts = {}): void {
    this.#claims.set(id, answer);
    for (const oldest of this.#claims.keys()) {
      if (this.#claims.size <= MAX_CLAIMS) break;
      this.#claims.delete(oldest);
    }
    this.record(facts);
  }

  record(facts: Facts): void {
    Object.assign(this.#facts, facts);
    this.#write();
  }

  #read(): Facts & { claims?: [string, Answer | null][] } {
    try {
      return JSON.parse(fs.readFileSync(this.#file, 'utf8'));
    } catch (error) {
      if (errorCode(error) === 'ENOENT') return {};
      throw error;
    }
  }

  #write(): void {
    fs.writeFileSync(`${this.#file}.new`, JSON.stringify({ ...this.#facts, claims: [...this.#claims] }));
    fs.renameSync(`${this.#file}.new`, this.#file);
  }
}
