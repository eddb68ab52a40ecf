import type { Stored } from '@isomer/api';
import { type KubeClient, objectPath, withQuery } from '@isomer/controller';
import { type Pod, pods } from '@isomer/controller/cluster-kinds';
import { LISTENING_PREFIX } from '@isomer/protocol/runtime';
import { LineSplitter } from '../../logs/lines.ts';

/** Of one reading. Older lines would not fit into the log store anyway. */
const MAX_LINES = 5000;
const MAX_BYTES = 8 * 1024 * 1024;
const READ_MS = 3000;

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
  #seen = { position: 0n, lines: 0 };
  #reading: Promise<boolean> | undefined;
  #following: Promise<boolean> | undefined;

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

  /** After a crash. The container may or may not have been started again by now. */
  async catchUpWithEnded(): Promise<void> {
    await this.#following;
    if (!(await this.#read({ previous: true }, READ_MS))) await this.#read({}, READ_MS);
  }

  /** Until the container ends, or for `ms`. */
  async follow(ms: number): Promise<void> {
    this.#following ??= this.#read({ follow: true }, ms + READ_MS);
    await this.#following;
  }

  /** Never fails: output that cannot be had is no reason to keep a pod. */
  async #read(options: { previous?: true; follow?: true }, timeoutMs: number): Promise<boolean> {
    const { metadata, spec } = this.#pod;
    const since = this.#seen.position && new Date(Number(this.#seen.position / 1_000_000n)).toISOString();
    const path = withQuery(`${objectPath(pods, metadata.namespace, metadata.name)}/log`, {
      ...options,
      container: spec?.containers[0]?.name,
      timestamps: true,
      sinceTime: since || undefined,
      tailLines: MAX_LINES,
      limitBytes: MAX_BYTES,
    });
    const splitter = new LineSplitter(this.#newLinesOnly());
    const signal = AbortSignal.timeout(Math.min(timeoutMs, 2 ** 31 - 1));
    try {
      for await (const chunk of this.#client.stream({ method: 'GET', kind: pods, path, accept: '*/*', signal }))
        splitter.write(Buffer.from(chunk));
      splitter.end();
      return true;
    } catch {
      return false;
    }
  }

  /** Standard output and error are stamped apart, so within one reading time can go back a little. */
  #newLinesOnly(): (line: string) => void {
    let here = { position: 0n, lines: 0 };
    let wasNew = false;
    return (line) => {
      const stamped = readStamped(line);
      if (!stamped) return;
      const { position, printedAt, text } = stamped;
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
