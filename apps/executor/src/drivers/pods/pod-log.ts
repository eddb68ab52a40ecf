import type { Stored } from '@isomer/api';
import { type KubeClient, objectPath, withQuery } from '@isomer/controller';
import { type Pod, pods } from '@isomer/controller/cluster-kinds';
import { LISTENING_PREFIX } from '@isomer/protocol/runtime';
import { LineSplitter } from '../../logs/lines.ts';
import { startOf } from './pod-state.ts';

/** Of one reading. Older lines would not fit into the log store anyway. */
const MAX_LINES = 5000;
const MAX_BYTES = 8 * 1024 * 1024;
const READ_MS = 3000;
/** A crash's last words get no second chance, and its node may well be overloaded. */
const LAST_READ_MS = 10_000;
const MAX_MARKS = 32;
const NOTHING = { position: 0n, lines: 0 };

type LogQuery = { previous?: true; follow?: true; sinceTime: string | undefined };

const STAMPED = /^(\d{4}-\d\d-\d\dT[\d:]{8})(?:\.(\d{1,9}))?(Z|[-+]\d\d:\d\d) (.*)$/s;

export interface StampedLine {
  printedAt: number;
  /** Nanoseconds since the Unix epoch. */
  position: bigint;
  text: string;
}

/** A line as the kubelet sends it with `timestamps=true`. */
export function readStamped(line: string): StampedLine | undefined {
  const [, time, fraction = '', zone, text = ''] = STAMPED.exec(line) ?? [];
  const secondMs = Date.parse(`${time}${zone}`);
  if (Number.isNaN(secondMs)) return undefined;
  const position = BigInt(secondMs) * 1_000_000n + BigInt(fraction.padEnd(9, '0'));
  return { printedAt: Number(position / 1_000_000n), position, text };
}

/**
 * Reads what one pod's function prints, each line once. It is read when someone asks and when the pod ends: following
 * every pod would send all that functions print through the API server.
 */
export class PodLog {
  readonly #client: KubeClient;
  readonly #pod: Stored<Pod>;
  readonly #onLine: (text: string, printedAt: number) => void;
  /** The newest position that was passed on, and how many lines had it. */
  #seen = NOTHING;
  /** What that was before each of the last readings. */
  #seenBefore: (typeof NOTHING)[] = [];
  #reading: Promise<void> | undefined;
  #following: Promise<void> | undefined;

  constructor(client: KubeClient, pod: Stored<Pod>, onLine: (text: string, printedAt: number) => void) {
    this.#client = client;
    this.#pod = pod;
    this.#onLine = onLine;
  }

  async catchUp(): Promise<void> {
    this.#reading ??= this.#read({}, READ_MS).finally(() => {
      this.#reading = undefined;
    });
    await this.#reading;
  }

  /** A reading that is under way may have begun before the lines that are wanted were printed. */
  async catchUpAfresh(): Promise<void> {
    await this.#reading;
    await this.catchUp();
  }

  /** Starts no reading. */
  async finishReadings(): Promise<void> {
    await Promise.all([this.#following, this.#reading]);
  }

  /** After a crash. The container may have been started again, before any reading or between these two. */
  async catchUpWithEnded(): Promise<void> {
    await this.finishReadings();
    await this.#read({}, LAST_READ_MS);
    const lines: StampedLine[] = [];
    await this.#stream({ previous: true, sinceTime: startOf(this.#pod) }, LAST_READ_MS, (line) => lines.push(line));
    const end = lines.at(-1)?.position ?? 0n;
    // Whatever was read beyond that end is the next run's.
    this.#seen = [...this.#seenBefore, this.#seen].findLast(({ position }) => position <= end) ?? NOTHING;
    lines.forEach(this.#newLinesOnly());
  }

  /** Until the container ends, or for `ms`. */
  async follow(ms: number): Promise<void> {
    this.#following ??= this.#read({ follow: true }, ms + READ_MS);
    await this.#following;
  }

  #read(options: { follow?: true }, timeoutMs: number): Promise<void> {
    if (this.#seenBefore.at(-1) !== this.#seen) this.#seenBefore = [...this.#seenBefore, this.#seen].slice(-MAX_MARKS);
    const since = this.#seen.position && new Date(Number(this.#seen.position / 1_000_000n)).toISOString();
    return this.#stream({ ...options, sinceTime: since || undefined }, timeoutMs, this.#newLinesOnly());
  }

  /** Never fails: output that cannot be had is no reason to keep a pod. */
  async #stream(options: LogQuery, timeoutMs: number, onLine: (line: StampedLine) => void): Promise<void> {
    const { metadata, spec } = this.#pod;
    const path = withQuery(`${objectPath(pods, metadata.namespace, metadata.name)}/log`, {
      ...options,
      container: spec?.containers[0]?.name,
      timestamps: true,
      tailLines: MAX_LINES,
      limitBytes: MAX_BYTES,
    });
    const splitter = new LineSplitter((line) => {
      const stamped = readStamped(line);
      if (stamped) onLine(stamped);
    });
    const signal = AbortSignal.timeout(Math.min(timeoutMs, 2 ** 31 - 1));
    try {
      for await (const chunk of this.#client.stream({ method: 'GET', kind: pods, path, accept: '*/*', signal }))
        splitter.write(Buffer.from(chunk));
      splitter.end();
    } catch {
      // What came before the failure has been passed on.
    }
  }

  /** Standard output and error are stamped apart, so within one reading time can go back a little. */
  #newLinesOnly(): (line: StampedLine) => void {
    let here = NOTHING;
    let wasNew = false;
    return ({ position, printedAt, text }) => {
      if (position >= here.position) {
        here = { position, lines: position === here.position ? here.lines + 1 : 1 };
        const seen = this.#seen;
        wasNew = position > seen.position || (position === seen.position && here.lines > seen.lines);
        if (wasNew) this.#seen = here;
      }
      if (wasNew && !text.startsWith(LISTENING_PREFIX)) this.#onLine(text, printedAt);
    };
  }
}
