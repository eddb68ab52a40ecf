import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { StoreOptions } from '@isomer/statestore';
import { QUICK_START_FROM_SOURCE } from '../../../../e2e/support/quick-start.ts';
import type { Flaw } from '../conformance/flaws.ts';
import type { Operation } from './checker.ts';
import type { Report, Round } from './client.ts';
import { monotonicMs } from './workload.ts';
import { type Kind, openOnHistoryTime, WORKLOADS } from './workloads.ts';

/** `isInDoubt` once it has failed, or its client has died in it. */
export type Recorded = Operation<{ op: string }> & { client: string; isInDoubt?: boolean };
export interface History extends Round {
  operations: Recorded[];
}

const CLIENT = fileURLToPath(new URL('client.ts', import.meta.url));
const PROCESSES = 3;
const PROGRESS_MS = 30_000;
const DAY_MS = 86_400_000;

/** Runs client processes on one database, and keeps what they called and saw. */
export class Recorder implements AsyncDisposable {
  readonly #options: StoreOptions & { seed: number };
  readonly #clients: { name: string; child: ChildProcess; closed: Promise<unknown> }[] = [];
  readonly #histories = new Map<string, History>();
  #current: History | undefined;
  #started = 0;
  #crash: string | undefined;

  constructor(options: StoreOptions & { seed: number }) {
    this.#options = options;
    for (let count = 0; count < PROCESSES; count++) this.#startClient();
  }

  /** Sends every client to a new partition. */
  begin(kind: Kind, flaw?: Flaw): History {
    const round = { partition: `${kind}-${this.#histories.size}`, kind, flaw };
    this.#current = { ...round, operations: [] };
    this.#histories.set(round.partition, this.#current);
    for (const { child } of this.#clients) this.#tellRound(child);
    return this.#current;
  }

  /** Resolves once `count` calls that start from now on have been answered, some to each of two processes or more. */
  async progress(count: number): Promise<void> {
    const since = monotonicMs();
    await this.#until(() => {
      const answered = this.#calls().filter(({ calledAt, returnedAt }) => calledAt > since && returnedAt);
      return answered.length >= count && new Set(answered.map(({ client }) => client)).size > 1;
    });
  }

  /** Kills the oldest client while it seems to be in a write, and starts another. */
  async killOne(): Promise<void> {
    const isWriting = ({ client, isInDoubt }: Recorded) => client === this.#clients[0]?.name && !isInDoubt;
    await this.#until(() => this.#current && unansweredWrites(this.#current).some(isWriting));
    const victim = this.#clients.shift();
    victim?.child.kill('SIGKILL');
    await victim?.closed;
    this.#startClient();
  }

  /** Ends the clients, and adds to each history a last look at what is stored. */
  async finish(): Promise<History[]> {
    // Not killed, or their last calls could still hold locks.
    for (const { child } of this.#clients) child.stdin?.end();
    await Promise.all(this.#clients.map(({ closed }) => closed));
    if (this.#crash) throw new Error(this.#crash);
    await using store = openOnHistoryTime(this.#options, DAY_MS);
    for (const { partition, kind, operations } of this.#histories.values()) {
      for (const input of WORKLOADS[kind].finalCalls) {
        const calledAt = monotonicMs();
        const output = await WORKLOADS[kind].perform(store, partition, input);
        operations.push({ client: 'last', input, calledAt, output, returnedAt: monotonicMs() });
      }
    }
    return [...this.#histories.values()];
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const clients = this.#clients.splice(0);
    for (const { child } of clients) child.kill('SIGKILL');
    await Promise.all(clients.map(({ closed }) => closed));
  }

  #calls(): Recorded[] {
    return this.#current?.operations ?? [];
  }

  async #until(isTrue: () => unknown): Promise<void> {
    for (const deadline = Date.now() + PROGRESS_MS; !isTrue(); await sleep(2)) {
      if (this.#crash) throw new Error(this.#crash);
      if (Date.now() > deadline) throw new Error(`The clients are stuck in ${this.#current?.partition}.`);
    }
  }

  #tellRound(child: ChildProcess): void {
    if (this.#current) child.stdin?.write(`${JSON.stringify({ ...this.#current, operations: undefined })}\n`);
  }

  #startClient(): void {
    const name = `c${this.#started++}`;
    const child = spawn(
      process.execPath,
      [...QUICK_START_FROM_SOURCE, '--no-warnings', CLIENT, JSON.stringify({ ...this.#options, name })],
      {
        stdio: ['pipe', 'ignore', 'pipe', 'pipe'],
      },
    );
    let log = '';
    child.stderr?.on('data', (chunk) => {
      log = (log + chunk).slice(-4000);
    });
    child.stdin?.on('error', () => {}); // It has crashed, which is reported below.
    const open = new Map<number, Recorded>();
    const closed = once(child, 'close').then(([code, signal]) => {
      if (code !== 0 && signal !== 'SIGKILL') this.#crash = `Client ${name} crashed:\n${log}`;
      for (const operation of open.values()) operation.isInDoubt = true;
    });
    createInterface(child.stdio[3] as Readable).on('line', (line) => {
      const report: Report = JSON.parse(line);
      if ('input' in report) {
        const operation = { client: name, input: report.input, calledAt: report.at };
        open.set(report.call, operation);
        this.#histories.get(report.partition)?.operations.push(operation);
        return;
      }
      const outcome = 'failed' in report ? { isInDoubt: true } : { output: report.output, returnedAt: report.at };
      Object.assign(open.get(report.call) as Recorded, outcome);
      open.delete(report.call);
    });
    this.#clients.push({ name, child, closed });
    this.#tellRound(child);
  }
}

export function unansweredWrites({ kind, operations }: History): Recorded[] {
  return operations.filter(({ input, returnedAt }) => !returnedAt && !WORKLOADS[kind].reads.includes(input.op));
}
